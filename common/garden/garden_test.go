package garden_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/dev/landscape"
)

// client-go answers an expired page by asking for the whole list, and takes whatever comes back as complete.
func TestNoReaderTakesPartOfAListForTheWhole(t *testing.T) {
	l := landscape.New(t, &landscape.Shoot{Namespace: "garden-a", ClusterID: "a"}, &landscape.Shoot{Namespace: "garden-b", ClusterID: "b"})
	l.Garden.LimitPages(1)
	client := l.Client(t)
	for _, informer := range []cache.SharedIndexInformer{client.ShootInformer(), client.ProjectInformer()} {
		l.Garden.SetFault(landscape.GardenExpired)
		shoots, err := client.ListShoots(t.Context(), "")
		require.Error(t, err)
		assert.Empty(t, shoots)

		synced, err := garden.NewSyncWaiter(informer, slog.New(slog.DiscardHandler))
		require.NoError(t, err)
		var running sync.WaitGroup
		running.Go(func() { informer.RunWithContext(t.Context()) })
		t.Cleanup(running.Wait)
		require.Error(t, synced.Wait(t.Context()))

		l.Garden.SetFault(landscape.GardenWorks)
		require.Eventually(t, func() bool { return synced.Wait(t.Context()) == nil }, time.Minute, 10*time.Millisecond)
		assert.Len(t, informer.GetStore().List(), 2)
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
		"metadata": {"uid": "u", "namespace": "n", "name": "web", "labels": {"shoot.gardener.cloud/status": "unknown"}},
		"spec": {"purpose": "testing", "seedName": "next", "hibernation": {"enabled": true}, "kubernetes": {"version": "1.33.1"}},
		"status": {"seedName": "current", "hibernated": false, "lastOperation": {"type": "Reconcile", "state": "Error"}, "conditions": [
			{"status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"},
			{"type": "B", "status": "False", "lastTransitionTime": "2026-03-01T00:00:00Z"},
			{"type": "C", "status": "Unknown", "lastTransitionTime": "2026-02-01T00:00:00Z"}]}}]}`,
	}).ListShoots(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, shoots, 1)
	shoot, since := shoots[0], time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	shoot.UnhealthySince, shoot.FailingSince = shoot.UnhealthySince.UTC(), shoot.FailingSince.UTC()
	assert.EqualExportedValues(t, garden.Shoot{
		UID: "u", Namespace: "n", Name: "web", KubernetesVersion: "1.33.1", Seed: "current", Workerless: true, Testing: true, Updating: true,
		Hibernating: true, Health: garden.Unhealthy, UnhealthySince: since, FailingSince: since, FailingConditions: "B, C",
		Operation: garden.Operation{Type: "Reconcile", State: "Error", Failing: true},
	}, shoot)
}

func TestWhetherAShootHasOnceBeenCreated(t *testing.T) {
	for operation, creating := range map[string]bool{
		`null`: true, `{"type": "Create", "state": "Processing"}`: true, `{"type": "Create", "state": "Error"}`: true,
		`{"type": "Create", "state": "Failed"}`: true, `{"type": "Create", "state": "Succeeded"}`: false,
		`{"type": "Reconcile", "state": "Failed"}`: false, `{"type": "Migrate", "state": "Processing"}`: false,
	} {
		shoots, err := serving(t, map[string]string{"/apis/core.gardener.cloud/v1beta1/shoots": `{"items": [{
			"spec": {"provider": {"workers": [{"name": "a&b", "minimum": 1, "maximum": 3, "machine": {"type": "m=5 large"}}]}}, "status": {"lastOperation": ` + operation + `}}]}`,
		}).ListShoots(t.Context(), "")
		require.NoError(t, err)
		assert.Equal(t, creating, shoots[0].Creating, operation)
		assert.Equal(t, []garden.Worker{{Name: "a&b", MachineType: "m=5 large", Minimum: 1, Maximum: 3}}, shoots[0].Workers())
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
