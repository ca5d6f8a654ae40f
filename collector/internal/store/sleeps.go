package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// HibernatedShoots has the generation of each Shoot that is asleep, by its cluster.
type HibernatedShoots map[uuid.UUID]int64

// HibernatedShoots returns those that were last seen, and when that was.
func (s *Store) HibernatedShoots(ctx context.Context) (_ HibernatedShoots, seen time.Time, _ error) {
	rows, err := s.queries.SleepListOpen(ctx)
	sleepers := make(HibernatedShoots, len(rows))
	for _, row := range rows {
		sleepers[row.ClusterID] = row.Generation
		seen = row.Seen
	}
	return sleepers, seen, failed("read who sleeps", err)
}

// PutHibernatedShoots ends some sleeps when they were last seen. It then notes some sleepers, and that all sleeps have lasted until now.
func (s *Store) PutHibernatedShoots(ctx context.Context, ended []uuid.UUID, changed HibernatedShoots, now time.Time) error {
	if err := s.queries.SleepEnd(ctx, ended); err != nil {
		return failed("store who has woken", err)
	}
	params := db.SleepUpsertParams{Now: now}
	for cluster, generation := range changed {
		params.Clusters = append(params.Clusters, cluster)
		params.Generations = append(params.Generations, generation)
	}
	return failed("store who sleeps", s.queries.SleepUpsert(ctx, params))
}

// Sleeps returns when a cluster was seen asleep.
func (s *Store) Sleeps(ctx context.Context, cluster uuid.UUID) ([]history.Span, error) {
	rows, err := s.queries.SleepListByCluster(ctx, cluster)
	sleeps := make([]history.Span, len(rows))
	for i, row := range rows {
		sleeps[i] = history.Span{Start: row.Began, End: row.Ended}
	}
	return sleeps, failed("read when the cluster slept", err)
}
