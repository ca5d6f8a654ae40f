package store

import (
	"context"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Waiting is a scheduled cluster that has no job in the queue.
type Waiting struct {
	ID uuid.UUID
	fleet.Attempts
}

// WaitingClusters returns them all.
func (s *Store) WaitingClusters(ctx context.Context) ([]Waiting, error) {
	rows, err := s.queries.ClusterListUnqueued(ctx)
	clusters := make([]Waiting, len(rows))
	for i, row := range rows {
		clusters[i] = Waiting{row.ID, fleet.Attempts{
			Attempted: row.Attempted, LastErrorKind: fleet.FailureKind(fleet.OrZero(row.LastErrorKind)),
			LastErrorAt: row.LastErrorAt, Failures: fleet.OrZero(row.Failures),
		}}
	}
	return clusters, failed("list the clusters", err)
}

// DeleteSpentJobs deletes the finished jobs, and the scheduling passes that have queued up behind a slow one.
func (s *Store) DeleteSpentJobs(ctx context.Context) error {
	return failed("delete finished jobs", s.queries.JobDeleteSpent(ctx))
}

// AnalyzeJobs refreshes the planner's statistics of the queue.
func (s *Store) AnalyzeJobs(ctx context.Context) error {
	return failed("analyze the queue", s.queries.JobAnalyze(ctx))
}

// Leads reports whether the replica holds River's leadership.
func (s *Store) Leads(ctx context.Context, replica string) (bool, error) {
	leads, err := s.queries.LeaderIs(ctx, replica)
	return leads, failed("read who leads", err)
}
