package mockmetrics_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/kubename"
	"github.com/fleetview-dev/fleetview/internal/mockmetrics"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

func TestInventedUsageAgreesWithTheInventoryAndItsOwnHistory(t *testing.T) {
	pools := []fleet.Pool{{Name: "general", Worker: "general", AutoscaleMin: 2}, {Name: "gpu", Worker: "gpu", AutoscaleMin: 1}, {Name: "spare", Worker: "spare"}}
	namespaces := []kubename.Namespace{{Project: "shop", Name: "web"}, {Project: "shop", Name: "db"}, {Project: "blog", Name: "web"}}
	now := time.Now()
	usage := mockmetrics.Usage(pools, namespaces, now)

	assert.Equal(t, mockmetrics.Inventory(pools, namespaces).Pods, usage.Pods)
	require.Len(t, usage.Nodes, 3)
	var pods, cores float64
	for _, node := range usage.Nodes {
		pods, cores = pods+*node.Used.Pods, cores+*node.Used.Cores
	}
	assert.EqualValues(t, usage.Pods.Total, pods)
	assert.InDelta(t, *usage.Used.Cores, cores, 1e-9)
	assert.Less(t, cores, *usage.Capacity.Cores)

	over := shootmetrics.Range{Start: now.Add(-6 * time.Hour), End: now.Add(6 * time.Hour), Step: time.Hour}
	history := mockmetrics.History(pools, namespaces, over)
	require.Len(t, history, 7, "the future is not invented")
	assert.Equal(t, usage.Used, history[6].Resources)
	assert.NotEqual(t, []float64{*history[0].Cores, *history[1].Cores}, []float64{*history[1].Cores, *history[2].Cores})

	web := mockmetrics.NamespaceHistory(namespaces, []string{"tnt-shop--web"}, over)[6]
	assert.EqualValues(t, usage.Pods.ByNamespace["tnt-shop--web"], *web.Pods)
	assert.InDelta(t, usage.Namespaces.Cores["tnt-shop--web"], *web.Cores, 1e-9)
}
