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

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
)

// Round is one round's setup.
type Round struct {
	Collector *inventory.Collector
	// Reconciler is nil in mock mode.
	Reconciler *reconcile.Reconciler
	Workers    int
	// Interval is written into the heartbeat.
	Interval time.Duration

	// Cluster (an id or ORG/NAME) and Failing narrow the round, which then writes no heartbeat.
	Cluster string
	Failing bool
	// Progress is called after each cluster, by one goroutine at a time.
	Progress func(done, total int)
}

// Run reconciles and then collects. It fails only if the round could not run:
// what went wrong within it is in the report.
func (r Round) Run(ctx context.Context) (Report, error) {
	started := time.Now()
	clusters, err := r.selection(ctx)
	if err != nil {
		return Report{}, err
	}
	report := Report{Clusters: make([]ClusterReport, len(clusters))}
	if r.Reconciler != nil {
		report.Reconcile = newReconcileReport(r.Reconciler.Pass(ctx))
	}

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

	if r.Cluster == "" && !r.Failing {
		if err := r.beat(ctx); err != nil {
			return Report{}, fmt.Errorf("write the heartbeat: %w", err)
		}
	}
	report.tally(time.Since(started))
	return report, nil
}

func (r Round) selection(ctx context.Context) ([]store.ClusterListLiveRow, error) {
	clusters, err := r.Collector.Queries.ClusterListLive(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the clusters: %w", err)
	}
	if r.Cluster != "" {
		cluster, err := inventory.Find(clusters, r.Cluster)
		if err != nil {
			return nil, err
		}
		if cluster.ShootStatus != "ready" {
			return nil, fmt.Errorf("cluster %s is not ready (shoot_status is %q); `collector probe` looks at it without storing anything",
				inventory.Label(cluster), cluster.ShootStatus)
		}
		clusters = []store.ClusterListLiveRow{cluster}
	}
	return slices.DeleteFunc(clusters, func(cluster store.ClusterListLiveRow) bool {
		return cluster.ShootStatus != "ready" || (r.Failing && !cluster.Failing)
	}), nil
}

func (r Round) beat(ctx context.Context) error {
	now, err := r.Collector.Queries.Now(ctx)
	if err == nil {
		_, err = r.Collector.Queries.HeartbeatWrite(ctx, store.HeartbeatWriteParams{
			Name: "inventory", Beat: now, IntervalSeconds: r.Interval.Seconds(), Mock: r.Reconciler == nil,
		})
	}
	return err
}
