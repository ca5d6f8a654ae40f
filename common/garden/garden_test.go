package garden_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/dev/landscape"
)

var quiet = slog.New(slog.DiscardHandler)

// client-go answers an expired page by asking for the whole list, and takes whatever comes back as complete.
func TestNoReaderTakesPartOfAListForTheWhole(t *testing.T) {
	l := landscape.New(t, &landscape.Shoot{Namespace: "garden-a", ClusterID: "a"}, &landscape.Shoot{Namespace: "garden-b", ClusterID: "b"})
	l.Garden.LimitPages(1)
	client := l.Client(t)
	for _, resource := range []garden.Resource[string]{
		garden.Shoots(client, func(s garden.Shoot, _ *gardener.Shoot) string { return s.Namespace }),
		garden.Projects(client, func(p *gardener.Project) string { return *p.Spec.Namespace }),
	} {
		l.Garden.SetFault(landscape.GardenExpired)
		listed, err := resource.List(t.Context())
		require.Error(t, err)
		assert.Empty(t, listed)

		watch := resource.Watch(quiet)
		var running sync.WaitGroup
		running.Go(func() { watch.Run(t.Context()) })
		t.Cleanup(running.Wait)
		require.Error(t, watch.Wait(t.Context()))

		l.Garden.SetFault(landscape.GardenWorks)
		require.Eventually(t, func() bool { return watch.Wait(t.Context()) == nil }, time.Minute, 10*time.Millisecond)
		assert.ElementsMatch(t, []string{"garden-a", "garden-b"}, watch.All())
	}
}

// serving is a garden that answers each path with its body or "403", and others with 404.
func serving(t *testing.T, answers map[string]string) *garden.Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch body := answers[r.URL.Path]; body {
		case "":
			w.WriteHeader(http.StatusNotFound)
		case "403":
			w.WriteHeader(http.StatusForbidden)
		default:
			_, _ = io.WriteString(w, body)
		}
	}))
	t.Cleanup(server.Close)
	client, err := garden.NewClient(&rest.Config{Host: server.URL})
	require.NoError(t, err)
	return client
}

func TestShootFields(t *testing.T) {
	shoots, err := serving(t, map[string]string{"/apis/core.gardener.cloud/v1beta1/shoots": `{"items": [{
		"metadata": {"uid": "u", "namespace": "n", "name": "web"},
		"spec": {"purpose": "testing", "seedName": "next", "hibernation": {"enabled": true}, "kubernetes": {"version": "1.33.1"}},
		"status": {"seedName": "current", "hibernated": false, "lastOperation": {"type": "Reconcile", "state": "Error"}}}]}`,
	}).ListShoots(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, shoots, 1)
	assert.Equal(t, garden.Shoot{
		UID: "u", Namespace: "n", Name: "web", KubernetesVersion: "1.33.1", Seed: "current", Workerless: true, Testing: true, Hibernating: true, Failing: true,
	}, shoots[0])
}

func TestWhetherAShootHasOnceBeenCreated(t *testing.T) {
	for operation, creating := range map[string]bool{
		`null`: true, `{"type": "Create", "state": "Processing"}`: true, `{"type": "Create", "state": "Error"}`: true,
		`{"type": "Create", "state": "Failed"}`: true, `{"type": "Create", "state": "Succeeded"}`: false,
		`{"type": "Reconcile", "state": "Failed"}`: false, `{"type": "Migrate", "state": "Processing"}`: false,
	} {
		shoots, err := serving(t, map[string]string{"/apis/core.gardener.cloud/v1beta1/shoots": `{"items": [{"status": {"lastOperation": ` + operation + `}}]}`}).ListShoots(t.Context(), "")
		require.NoError(t, err)
		assert.Equal(t, creating, shoots[0].Creating, operation)
	}
}

var web = garden.Shoot{Namespace: "n", Name: "web"}

func TestAnIncompleteSecretIsNoMonitoring(t *testing.T) {
	for _, secret := range []string{
		``,
		`{"data": {"username": "YQ==", "password": "YQ=="}}`,
		`{"metadata": {"annotations": {"prometheus-url": "https://p.test"}}, "data": {"username": "YQ=="}}`,
	} {
		_, err := serving(t, map[string]string{"/api/v1/namespaces/n/secrets/web.monitoring": secret}).Monitoring(t.Context(), web)
		require.ErrorIs(t, err, garden.ErrNoMonitoring, secret)
	}
}

func TestCAFallsBackToTheDeprecatedSecret(t *testing.T) {
	const inConfigMap, inSecret = `{"data": {"ca.crt": "new"}}`, `{"data": {"ca.crt": "b2xk"}}`
	ca := func(configMap, secret string) (string, error) {
		bundle, err := serving(t, map[string]string{
			"/api/v1/namespaces/n/configmaps/web.ca-cluster": configMap, "/api/v1/namespaces/n/secrets/web.ca-cluster": secret,
		}).CA(t.Context(), web)
		return string(bundle), err
	}
	for _, c := range [][3]string{{inConfigMap, inSecret, "new"}, {"", inSecret, "old"}, {"", "403", ""}, {"", "", ""}} {
		bundle, err := ca(c[0], c[1])
		require.NoError(t, err)
		assert.Equal(t, c[2], bundle)
	}
	_, err := ca("403", inSecret)
	require.ErrorContains(t, err, "read configmap n/web.ca-cluster")
}
