//go:build e2e

// Package guest measures what our requests for the past cost a shoot's Prometheus, on a real one with its default flags.
package guest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

var shapes = []Shape{
	{Name: "3 nodes, 78 pods", Nodes: 3, Cores: 4, Pods: 78, Hours: 24},
	{Name: "... and 3 short pods a minute", Nodes: 3, Cores: 4, Pods: 78, ShortPods: 3, Hours: 24},
	{Name: "... and 20 a minute", Nodes: 3, Cores: 4, Pods: 78, ShortPods: 20, Hours: 24},
	{Name: "... and 200 a minute until 3 hours ago", Nodes: 3, Cores: 4, Pods: 78, ShortPods: 200, QuietFor: 3 * time.Hour, Hours: 8},
	{Name: "10 nodes, 360 pods, 10 short pods a minute", Nodes: 10, Cores: 4, Pods: 360, ShortPods: 10, Hours: 16},
	{Name: "Stock, 10 nodes, each replaced every hour", Nodes: 10, Cores: 16, NodesLive: time.Hour, Hours: 24},
	{Name: "100 nodes, 4,000 pods", Nodes: 100, Cores: 16, Pods: 4000, Hours: 2},
	{Name: "Stock, 300 nodes of 16 cores", Nodes: 300, Cores: 16, Hours: 3},
	{Name: "300 nodes, 11,800 pods", Nodes: 300, Cores: 16, Pods: 11_800, Hours: 1},
	{Name: "1,000 nodes, 26,000 pods", Nodes: 1000, Cores: 16, Pods: 26_000, Hours: 1},
}

// Run measures each shape.
func Run(ctx context.Context, log io.Writer) (_ map[string]float64, err error) {
	server, err := postgres.Start(ctx, postgres.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	results := map[string]float64{}
	raise := func(key string, value float64) { results[key] = max(results[key], value) }
	for i, shape := range shapes {
		database, err := server.NewDatabase(ctx, fmt.Sprint("guest_", i), fleet.Fundament)
		if err != nil {
			return nil, err
		}
		cost, err := Measure(ctx, database, shape)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", shape.Name, err)
		}
		fmt.Fprintf(log, "%s\n  snapshot %v\n  history of %d h %v\n  history of the last hour %v\n  a cluster's time series %v\n  a project's %v\n",
			shape.Name, cost.Snapshot, shape.Hours, cost.History, cost.LastHour, cost.ClusterSeries, cost.ProjectSeries)

		history := max(cost.History.HeapMiB, cost.LastHour.HeapMiB)
		series := max(cost.ClusterSeries.HeapMiB, cost.ProjectSeries.HeapMiB)
		if shape.Nodes > 300 {
			raise("history_over_snapshot_heap", history/cost.Snapshot.HeapMiB)
			raise("time_series_over_snapshot_heap", series/cost.Snapshot.HeapMiB)
			continue
		}
		raise("history_prometheus_added_mib", history)
		raise("time_series_prometheus_added_mib", series)
		if shape.Nodes <= 100 {
			raise("history_requests_per_shoot_hour", float64(cost.LastHour.Requests))
		}
	}
	return results, nil
}
