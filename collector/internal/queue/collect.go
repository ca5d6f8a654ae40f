package queue

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
)

// collectArgs is unique by cluster, so that no shoot is read twice at once.
type collectArgs struct {
	ClusterID uuid.UUID `json:"cluster_id" river:"unique"`
	// After is the attempt that the scheduling pass saw. If there has been another, the job is void.
	After time.Time `json:"after"`
}

func (collectArgs) Kind() string { return "collect" }

type collectWorker struct {
	river.WorkerDefaults[collectArgs]
	collector *inventory.Collector
	metrics   *metrics
	logger    *slog.Logger
}

// Work never fails: a failure is a result, which the snapshot records.
func (w *collectWorker) Work(ctx context.Context, job *river.Job[collectArgs]) error {
	started := time.Now()
	result := w.collector.Collect(ctx, job.Args.ClusterID, &job.Args.After)
	w.metrics.observeCollection(result, time.Since(started))
	if result.Outcome == inventory.Failed {
		w.logger.Warn("a collection failed", "cluster_id", job.Args.ClusterID, "kind", result.Kind, "error", result.Message, "advice", result.Advice)
	} else {
		w.logger.Debug("a collection ended", "cluster_id", job.Args.ClusterID, "outcome", result.Outcome)
	}
	return nil
}
