// Package once runs one round in this process, and reports on it.
package once

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// Round is one round's setup.
type Round struct {
	Catalog    *catalog.Syncer
	Collector  *inventory.Collector
	Reconciler reconcile.Runner
	Workers    int
	// Heartbeat is the inventory's.
	Heartbeat fleet.Heartbeat

	// Cluster (an id or ORG/NAME) and Failing narrow the round, which then writes no heartbeat.
	Cluster string
	Failing bool
	// Progress is called after each cluster, by one goroutine at a time.
	Progress func(done, total int)
}

// Run syncs, reconciles and then collects. It fails only if the round could not run:
// what went wrong within it is in the report.
func (r Round) Run(ctx context.Context) (Report, error) {
	started := time.Now()
	report := Report{heartbeat: r.Heartbeat}
	_, err := r.Catalog.Sync(ctx)
	switch {
	case gardenconn.IsOtherGarden(err):
		return Report{}, err
	case errors.Is(err, catalog.ErrOtherScope):
		report.NotSynced = err.Error()
		report.nobodySyncs = errors.Is(err, catalog.ErrNobodySyncs)
	case err != nil:
		report.CatalogError = err.Error()
	}
	// Which clusters are scheduled depends on their Shoots, so this comes before the choice.
	if report.NotSynced == "" {
		report.Reconcile = newReconcileReport(r.Reconciler.Pass(ctx))
	}
	clusters, err := r.selection(ctx)
	if err != nil {
		return Report{}, err
	}
	report.Clusters = make([]ClusterReport, len(clusters))

	var progress sync.Mutex
	var group errgroup.Group
	group.SetLimit(r.Workers)
	done := 0
	for i, cluster := range clusters {
		group.Go(func() error {
			report.Clusters[i] = newClusterReport(cluster, r.Collector.Collect(ctx, cluster.ID, nil))
			progress.Lock()
			defer progress.Unlock()
			done++
			r.Progress(done, len(clusters))
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, errors.New("interrupted; the snapshots collected so far are stored")
	}

	if r.Cluster == "" && !r.Failing && report.NotSynced == "" {
		if err := r.beat(ctx); err != nil {
			return Report{}, err
		}
	}
	// The checks are judged by a sync, which has not seen these snapshots yet.
	if report.NotSynced == "" && report.CatalogError == "" {
		if _, err := r.Catalog.Sync(ctx); err != nil {
			report.CatalogError = err.Error()
		}
	}
	report.tally(time.Since(started))
	return report, nil
}

func (r Round) selection(ctx context.Context) ([]store.LiveCluster, error) {
	clusters, err := r.Collector.Store.LiveClusters(ctx)
	if err != nil {
		return nil, err
	}
	if r.Cluster != "" {
		cluster, err := inventory.Find(clusters, r.Cluster)
		if err != nil {
			return nil, err
		}
		if !cluster.Scheduled {
			return nil, fmt.Errorf("cluster %s is not collected: %s; `collector probe` looks at it without storing anything",
				inventory.Label(cluster), inventory.WhyUnscheduled(cluster))
		}
		clusters = []store.LiveCluster{cluster}
	}
	return slices.DeleteFunc(clusters, func(cluster store.LiveCluster) bool {
		return !cluster.Scheduled || (r.Failing && !cluster.Failing)
	}), nil
}

func (r Round) beat(ctx context.Context) error {
	now, err := r.Collector.Store.Now(ctx)
	if err == nil {
		_, err = r.Collector.Store.Beat(ctx, r.Heartbeat, now)
	}
	return err
}
