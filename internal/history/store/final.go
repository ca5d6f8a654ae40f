package store

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// FinalizeMonths makes each organization's months final that are over, and have no hour left to read. The SQL function explains trial.
func (s Store) FinalizeMonths(ctx context.Context, trial bool) error {
	return failed("make months final", s.queries.MonthsFinalize(ctx, trial))
}

// reopen returns the time before which an update must leave the bill as it is. Where it may change a final month, that takes the cluster's present life.
func (s Store) reopen(ctx context.Context, u Update) (time.Time, error) {
	cluster := u.Life.ClusterID
	finalBefore, err := s.queries.FinalBeforeGet(ctx, cluster)
	if err != nil || u.ReopenSince.IsZero() || !u.ReopenSince.Before(finalBefore) {
		return finalBefore, failed("read which months are final", err)
	}
	if err := s.queries.FinalLifeCut(ctx, db.FinalLifeCutParams{ClusterID: cluster, Since: u.ReopenSince}); err != nil {
		return finalBefore, failed("reopen final months", err)
	}
	return u.ReopenSince, failed("reopen final months", s.queries.FinalLifeAdd(ctx, db.FinalLifeAddParams{ClusterID: cluster, Since: u.ReopenSince}))
}
