package gardenconn_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

func TestAShootsFacts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"items": [{
			"metadata": {"uid": "u", "namespace": "n", "name": "web", "resourceVersion": "7", "labels": {"shoot.gardener.cloud/status": "unknown"}},
			"spec": {"purpose": "testing", "region": "eu", "hibernation": {"enabled": true}, "kubernetes": {"version": "1.33.1"}, "secretBindingName": "own",
				"provider": {"workers": [{"name": "a&b", "minimum": 1, "maximum": 3, "machine": {"type": "m=5 large", "image": {"name": "linux", "version": "1.2"}}}]}},
			"status": {"lastOperation": {"type": "Reconcile", "state": "Error"}, "conditions": [
				{"type": "A", "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"},
				{"type": "B", "status": "False", "lastTransitionTime": "2026-03-01T00:00:00Z"},
				{"type": "C", "status": "Unknown", "lastTransitionTime": "2026-02-01T02:00:00+02:00"}]}}]}`)
	}))
	defer server.Close()
	client, err := garden.NewClient(&rest.Config{Host: server.URL})
	require.NoError(t, err)
	shoots, err := gardenconn.ListShoots(t.Context(), client)
	require.NoError(t, err)

	february := time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	assert.Equal(t, []fleet.ShootFacts{{
		UID: "u", Namespace: "n", Name: "web", Revision: 7, KubernetesVersion: "1.33.1", Region: "eu", Purpose: "testing", Unmonitored: true, Hibernating: true,
		LabelSet: fleet.LabelSet{Labels: map[string]string{"shoot.gardener.cloud/status": "unknown"}}, HighAvailability: "none", Outlook: &fleet.Outlook{SSHAccess: true},
		Healthy: new(false), UnhealthySince: &february,
		Workers: []fleet.WorkerPool{{
			Name: "a&b", MachineType: "m=5 large", Minimum: 1, Maximum: 3, Image: "linux", ImageVersion: "1.2", Architecture: "amd64", CRI: "containerd",
		}},
		Report: &fleet.Report{
			Operation:  fleet.Operation{Type: "Reconcile", State: "Error", Failing: true},
			Conditions: []fleet.Condition{{Type: "B", Status: "False", Since: february.AddDate(0, 1, 0)}, {Type: "C", Status: "Unknown", Since: february}},
		},
	}}, shoots)
}
