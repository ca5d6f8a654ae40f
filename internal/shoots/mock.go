package shoots

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/kubename"
	"github.com/fleetview-dev/fleetview/internal/mockmetrics"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// Mock is the Reader that makes a cluster's numbers up from its contents.
type Mock struct{}

// Inventory implements Reader.
func (Mock) Inventory(ctx context.Context, cluster Cluster) (shootmetrics.Inventory, error) {
	pools, namespaces, err := rowsOf(ctx, cluster)
	return mockmetrics.Inventory(pools, namespaces), err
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

func rowsOf(ctx context.Context, cluster Cluster) (pools []fleet.Pool, namespaces []kubename.Namespace, err error) {
	contents, err := cluster.Contents(ctx)
	projects := contents.ProjectNames()
	for _, n := range contents.Namespaces {
		namespaces = append(namespaces, kubename.Namespace{ID: n.ID, Name: n.Name, ProjectID: n.ProjectID, Project: projects[n.ProjectID]})
	}
	return contents.Pools, namespaces, err
}
