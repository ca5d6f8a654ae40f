package shoots

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/common/kubename"
	"github.com/fleetview-dev/fleetview/common/mockmetrics"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Mock is the Reader that makes a cluster's numbers up from its contents.
type Mock struct{}

// Inventory implements Reader.
func (Mock) Inventory(ctx context.Context, cluster Cluster) (shootmetrics.Inventory, error) {
	contents, err := cluster.Contents(ctx)
	found := mockmetrics.Inventory(rowsIn(contents))
	// mockmetrics names the workers as Fundament does, and not every source does.
	byWorker := make(map[string]shootmetrics.NodeCount, len(contents.Pools))
	for _, pool := range contents.Pools {
		byWorker[pool.Worker] = found.Pools[kubename.Worker(pool.Name)]
	}
	found.Pools = byWorker
	return found, err
}

// Usage implements Reader.
func (Mock) Usage(ctx context.Context, cluster Cluster) (shootmetrics.Usage, error) {
	pools, namespaces, err := rowsOf(ctx, cluster)
	return mockmetrics.Usage(pools, namespaces, time.Now()), err
}

// History implements Reader.
func (Mock) History(ctx context.Context, cluster Cluster, names []string, over shootmetrics.Range) ([]shootmetrics.Moment, error) {
	pools, namespaces, err := rowsOf(ctx, cluster)
	if len(names) == 0 {
		return mockmetrics.History(pools, namespaces, over), err
	}
	return mockmetrics.NamespaceHistory(namespaces, names, over), err
}

func rowsOf(ctx context.Context, cluster Cluster) (pools []mockmetrics.Pool, namespaces []kubename.Namespace, err error) {
	contents, err := cluster.Contents(ctx)
	pools, namespaces = rowsIn(contents)
	return pools, namespaces, err
}

func rowsIn(contents fleet.Contents) (pools []mockmetrics.Pool, namespaces []kubename.Namespace) {
	for _, pool := range contents.Pools {
		pools = append(pools, mockmetrics.Pool{Name: pool.Name, AutoscaleMin: pool.AutoscaleMin})
	}
	projects := contents.ProjectNames()
	for _, n := range contents.Namespaces {
		namespaces = append(namespaces, kubename.Namespace{ID: n.ID, Name: n.Name, ProjectID: n.ProjectID, Project: projects[n.ProjectID]})
	}
	return pools, namespaces
}
