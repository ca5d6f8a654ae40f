package store

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
)

// BackfillCluster is a cluster that has lived within history's reach.
type BackfillCluster struct {
	ID                       uuid.UUID
	Organization, Name, Seed string
	// Due means that it wants a step now, and Blocked that its last could not read.
	Due, Blocked bool
	UnreadHours  int64
}

// BackfillClusters returns them in the order in which they should be read.
func (s *Store) BackfillClusters(ctx context.Context, reach time.Time) ([]BackfillCluster, error) {
	rows, err := s.queries.HistoryListDue(ctx, reach)
	clusters := make([]BackfillCluster, len(rows))
	for i, row := range rows {
		clusters[i] = BackfillCluster{row.ID, row.OrganizationName, row.Name, row.Seed, row.Due, row.Blocked, row.UnreadHours}
	}
	return clusters, failed("list the clusters for history", err)
}

// defaultBackfill is how far back a command may yet read where none has said otherwise.
const defaultBackfill = 720 * time.Hour

// PutHistoryStatus notes that history is being kept, and how far behind it is.
func (s *Store) PutHistoryStatus(ctx context.Context, backfill time.Duration, backlog history.Backlog) error {
	return failed("store the status of history", s.queries.HistoryStatusUpdate(ctx, db.HistoryStatusUpdateParams{
		BackfillHours: int32(backfill / time.Hour),
		ReachHours:    int32(cmp.Or(backfill, defaultBackfill) / time.Hour),
		WaitingHours:  backlog.Waiting,
		BlockedHours:  backlog.Blocked,
	}))
}

// HistoryOwner is who decides how far back an installation reads, and so when its months are final.
type HistoryOwner struct {
	// Running means that a `collector run` keeps history.
	Running  bool
	Backfill time.Duration
}

// HistoryOwner is for a one-off command. Where no `collector run` keeps history, one with the default backfill may yet come.
func (s *Store) HistoryOwner(ctx context.Context, own time.Duration) (HistoryOwner, error) {
	keeper, err := s.Keeper(ctx)
	if err != nil {
		return HistoryOwner{}, err
	}
	hours, err := s.queries.HistoryBackfillGet(ctx)
	if keeper.Command == CommandRun && hours > 0 {
		return HistoryOwner{Running: true, Backfill: time.Duration(hours) * time.Hour}, nil
	}
	return HistoryOwner{Backfill: max(own, defaultBackfill)}, failed("read the status of history", err)
}

// FinalizeMonths is that of historystore, in a transaction of its own.
func (s *Store) FinalizeMonths(ctx context.Context, trial bool) error {
	return s.transact(ctx, func(tx pgx.Tx) error { return historystore.New(tx).FinalizeMonths(ctx, trial) })
}

// CatalogOverdue reports whether the catalog's heartbeat is.
func (s *Store) CatalogOverdue(ctx context.Context) (bool, error) {
	overdue, err := s.queries.CatalogIsOverdue(ctx)
	return overdue, failed("read the catalog's heartbeat", err)
}

// DeleteHistory deletes the hours before one time, and the days and outages before another, in short transactions.
// Months stay for good, because they are the only copy of a bill.
func (s *Store) DeleteHistory(ctx context.Context, hoursBefore, daysBefore time.Time) error {
	for unit, before := range map[history.Unit]time.Time{history.Hour: hoursBefore, history.Day: daysBefore} {
		for more := true; more; {
			err := s.transact(ctx, func(tx pgx.Tx) (err error) {
				more, err = historystore.New(tx).DeleteSome(ctx, unit, before)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	err := s.transact(ctx, func(tx pgx.Tx) error { return historystore.New(tx).DeleteOutages(ctx, daysBefore) })
	if err != nil {
		return err
	}
	return failed("delete old sleeps", s.queries.SleepDeleteBefore(ctx, hoursBefore))
}
