// Package backfill reads each cluster's past from its Prometheus, hour by hour, and stores it.
//
// A cluster is read in steps. Each reads some hours of node time, which makes the bill, or of the
// details, which cost a Prometheus far more. What is left to read is stored with the hours, so a
// restart loses nothing. Two processes that take the same step only waste its requests.
package backfill

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// Backfiller keeps the history of all clusters.
type Backfiller struct {
	// Store should have connections of its own, so that no snapshot waits for one.
	Store    *store.Store
	Resolver *promresolver.Resolver
	// Backfill is how far back hours are read.
	Backfill time.Duration
	// Timeout bounds one request.
	Timeout time.Duration
}

// windowOf returns the finished hours that a backfill reaches.
func windowOf(now time.Time, backfill time.Duration) history.Span {
	return history.Span{Start: history.Hour.Floor(now.Add(-backfill)), End: history.Hour.Floor(now)}
}

// listClusters also says how far behind history is.
func (b *Backfiller) listClusters(ctx context.Context) (clusters []store.BackfillCluster, backlog history.Backlog, _ error) {
	now, err := b.Store.Now(ctx)
	if err != nil || b.Backfill == 0 {
		return nil, backlog, err
	}
	clusters, err = b.Store.BackfillClusters(ctx, windowOf(now, b.Backfill).Start)
	for _, cluster := range clusters {
		if cluster.Blocked {
			backlog.Blocked += cluster.UnreadHours
		} else {
			backlog.Waiting += cluster.UnreadHours
		}
	}
	return clusters, backlog, err
}
