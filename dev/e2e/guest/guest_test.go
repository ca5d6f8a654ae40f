//go:build e2e

// Package guest tests what our requests for the past add to the heap of a real Prometheus.
package guest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/bench/guest"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// Few of these pods are alive at once.
func TestShortLivedPodsStrainNoPrometheus(t *testing.T) {
	costs, err := guest.Measure(t.Context(), pgtest.New(t).Database, guest.Shape{Nodes: 3, Cores: 4, Pods: 78, ShortPods: 20, Hours: 5})
	require.NoError(t, err)
	for name, cost := range map[string]guest.Cost{"history": costs.History, "a cluster's time series": costs.ClusterSeries, "a project's": costs.ProjectSeries} {
		assert.Less(t, cost.HeapMiB, 150.0, name)
	}
	assert.Equal(t, int64(3), costs.LastHour.Requests)
	assert.Positive(t, costs.ClusterSeries.Points)
}
