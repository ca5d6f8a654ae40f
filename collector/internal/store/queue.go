package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Waiting is a scheduled cluster that has no job in the queue.
type Waiting struct {
	ID uuid.UUID
	// Seed is empty if it is not known.
	Seed string
	fleet.Attempts
}

// WaitingClusters returns them all.
func (s *Store) WaitingClusters(ctx context.Context) ([]Waiting, error) {
	rows, err := s.queries.ClusterListUnqueued(ctx)
	clusters := make([]Waiting, len(rows))
	for i, row := range rows {
		clusters[i] = Waiting{row.ID, fleet.OrZero(row.Seed), fleet.Attempts{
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

// DeleteLostJobs deletes the collections that have run for too long to have a worker, and the jobs that
// a clock that has stepped back left in the future. The next scheduling pass queues what is still due.
func (s *Store) DeleteLostJobs(ctx context.Context, longestRun, longestSnooze time.Duration) error {
	return failed("delete lost jobs", s.queries.JobDeleteLost(ctx, db.JobDeleteLostParams{RunSeconds: longestRun.Seconds(), SnoozeSeconds: longestSnooze.Seconds()}))
}

// Unrecorded counts the clusters whose last attempt could not be recorded, and returns the error of one.
func (s *Store) Unrecorded(ctx context.Context) (clusters int64, example string, err error) {
	row, err := s.queries.JobCountUnrecorded(ctx)
	return row.Clusters, row.Example, failed("count the unrecorded attempts", err)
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
