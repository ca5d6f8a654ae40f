package store

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/historystore"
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

// HistoryProgress is what one step of history leaves for a cluster's next.
type HistoryProgress struct {
	Attempted time.Time
	// Due is nil if nothing is left to do.
	Due *time.Time
	// Life and Marked are as the step saw them. Marked means that the cluster is about to lose its Prometheus, by deletion or sleep.
	Life   fleet.Life
	Marked bool
	// TechnicalID finds its series in a central store after its Shoot has gone.
	TechnicalID string

	// Planned is the hours that have been put into Unread, which has the next to be read first.
	// Gaps are the recent ones that were read, and have unknown minutes.
	Planned      fleet.Span
	Unread, Gaps []time.Time
	// Stride is how many hours one request asks for, and 0 before the first answer.
	Stride, Failures int32
	// Obstacle is why the step could not read, or empty.
	Obstacle string
}

// LoadHistoryProgress returns the cluster's last step, which is zero if it has had none, and the facts for the next.
func (s *Store) LoadHistoryProgress(ctx context.Context, cluster uuid.UUID) (last, next HistoryProgress, _ error) {
	now, err := s.queries.HistoryGetCluster(ctx, cluster)
	if err != nil {
		return last, next, failed("read the cluster", err)
	}
	row, err := s.queries.HistoryTurnGet(ctx, cluster)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return last, next, failed("read the cluster's history progress", err)
	}
	life := func(born time.Time, ended *time.Time) fleet.Life {
		return fleet.Life{ClusterID: cluster, Born: born.UTC(), Ended: fleet.OrNil(fleet.OrZero(ended).UTC())}
	}
	last = HistoryProgress{
		Attempted: row.Attempted, Due: row.Due, Life: life(row.Born, row.Ended), Marked: row.Marked, TechnicalID: row.TechnicalID,
		Planned: fleet.Span{Start: row.PlannedStart.UTC(), End: row.PlannedEnd.UTC()}, Unread: inUTC(row.Unread), Gaps: inUTC(row.Gaps),
		Stride: row.Stride, Failures: row.Failures, Obstacle: row.Obstacle,
	}
	next = last
	next.Attempted, next.Life, next.Marked = now.Now.UTC(), life(now.Born, now.Ended), now.Marked
	return last, next, nil
}

// inUTC never returns nil, which would be stored as NULL.
func inUTC(times []time.Time) []time.Time {
	converted := make([]time.Time, len(times))
	for i, t := range times {
		converted[i] = t.UTC()
	}
	return converted
}

// SaveHistoryProgress stores a step together with what it has learnt.
func (s *Store) SaveHistoryProgress(ctx context.Context, t HistoryProgress, learnt historystore.Update) error {
	return s.transact(ctx, func(tx pgx.Tx) error {
		err := db.New(tx).HistoryTurnUpsert(ctx, db.HistoryTurnUpsertParams{
			ClusterID: t.Life.ClusterID, Attempted: t.Attempted, Due: t.Due, Born: t.Life.Born, Ended: t.Life.Ended, Marked: t.Marked,
			LastRead: fleet.OrNil(t.Life.LastRead), Settled: t.Life.Settled, TechnicalID: t.TechnicalID, PlannedStart: t.Planned.Start, PlannedEnd: t.Planned.End,
			Unread: inUTC(t.Unread), UnreadHours: int32(len(t.Unread)), Gaps: inUTC(t.Gaps), Stride: t.Stride, Failures: t.Failures, Obstacle: t.Obstacle,
		})
		if err != nil {
			return failed("store the cluster's history progress", err)
		}
		return historystore.New(tx).Put(ctx, learnt)
	})
}

// PutHistoryStatus notes that history is being kept, and how far behind it is.
func (s *Store) PutHistoryStatus(ctx context.Context, backfill time.Duration, backlog fleet.Backlog) error {
	return failed("store the status of history", s.queries.HistoryStatusUpdate(ctx, db.HistoryStatusUpdateParams{
		BackfillHours: int32(backfill / time.Hour), WaitingHours: backlog.Waiting, BlockedHours: backlog.Blocked,
	}))
}

// PutRetention notes for how long `collector run` keeps history.
func (s *Store) PutRetention(ctx context.Context, retention time.Duration) error {
	return failed("store HISTORY_RETENTION", s.queries.HistoryRetentionUpdate(ctx, int32(retention/time.Hour)))
}

// Retention returns what PutRetention has noted, or 0.
func (s *Store) Retention(ctx context.Context) (time.Duration, error) {
	hours, err := s.queries.HistoryRetentionGet(ctx)
	return time.Duration(hours) * time.Hour, failed("read the HISTORY_RETENTION of `collector run`", err)
}

// CatalogOverdue reports whether the catalog's heartbeat is.
func (s *Store) CatalogOverdue(ctx context.Context) (bool, error) {
	overdue, err := s.queries.CatalogIsOverdue(ctx)
	return overdue, failed("read the catalog's heartbeat", err)
}

// DeleteHistory deletes the hours before one time, and the days and months before another, in short transactions.
func (s *Store) DeleteHistory(ctx context.Context, hoursBefore, daysBefore time.Time) error {
	for unit, before := range map[fleet.Unit]time.Time{fleet.Hour: hoursBefore, fleet.Day: daysBefore, fleet.Month: daysBefore} {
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
	return failed("delete old sleeps", s.queries.SleepDeleteBefore(ctx, hoursBefore))
}
