package queue

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/schedule"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// collectArgs is unique by cluster, so that no shoot is read twice at once.
type collectArgs struct {
	ClusterID uuid.UUID `json:"cluster_id" river:"unique"`
	// After is the attempt that the scheduling pass saw. If there has been another, the job is void.
	After time.Time `json:"after"`
	Seed  string    `json:"seed,omitempty"`
}

func (collectArgs) Kind() string { return "collect" }

type collectWorker struct {
	river.WorkerDefaults[collectArgs]
	database  *pgxpool.Pool
	collector *inventory.Collector
	pools     map[string]*workerPool
	clock     *clock
	interval  time.Duration
	metrics   *metrics
	logger    *slog.Logger
}

// Work never fails: a failure is a result, which the snapshot records. It only puts a job off.
func (w *collectWorker) Work(ctx context.Context, job *river.Job[collectArgs]) error {
	pool := w.pools[job.Queue]
	release, admitted := pool.admit(ctx, job.Args.Seed)
	if !admitted {
		// The longer a seed has been stuck, the less often its jobs come back to look.
		return river.JobSnooze(w.growingPause(job, time.Second, 5*time.Second))
	}
	defer release()

	started := time.Now()
	var result inventory.Result
	preempted := pool.run(ctx, func(ctx context.Context) { result = w.collector.Collect(ctx, job.Args.ClusterID, &job.Args.After) })
	if preempted && result.Outcome == inventory.Interrupted {
		if err := w.handToSlowQueue(ctx, job); err != nil {
			return w.backOff(ctx, job, err.Error())
		}
		return nil
	}

	if result.Outcome == inventory.Unseen {
		// Its watch or the catalog must catch up first.
		return river.JobSnooze(w.growingPause(job, schedule.FirstRetry, maxBackOff))
	}

	w.metrics.observeCollection(result, time.Since(started))
	if result.Outcome == inventory.Failed {
		w.logger.Warn("a collection failed", "cluster_id", job.Args.ClusterID, "kind", result.Kind, "error", result.Message, "advice", result.Advice)
	} else {
		w.logger.Debug("a collection ended", "cluster_id", job.Args.ClusterID, "outcome", result.Outcome)
	}
	if result.Unrecorded {
		return w.backOff(ctx, job, result.Message)
	}
	return nil
}

// handToSlowQueue ends the job and adds its successor at once, so that the cluster has exactly one job throughout.
func (w *collectWorker) handToSlowQueue(ctx context.Context, job *river.Job[collectArgs]) error {
	return pgx.BeginFunc(ctx, w.database, func(tx pgx.Tx) error {
		if _, err := river.JobCompleteTx[*riverpgxv5.Driver](ctx, tx, job); err != nil {
			return err
		}
		_, err := river.ClientFromContext[pgx.Tx](ctx).InsertTx(ctx, tx, job.Args, &river.InsertOpts{Queue: slowQueue, UniqueOpts: whileUnfinished})
		return err
	})
}

// growingPause is a quarter of the job's age, within limits.
func (w *collectWorker) growingPause(job *river.Job[collectArgs], least, most time.Duration) time.Duration {
	return min(max(w.clock.Now().Sub(job.CreatedAt)/4, least), most)
}

// unrecorded is what a job keeps in its metadata of the attempts that the snapshots know nothing of.
type unrecorded struct {
	Attempts int    `json:"attempts"`
	Error    string `json:"error"`
}

// maxBackOff is also how long a cluster may wait after the database is mended.
const maxBackOff = 5 * time.Minute

// backOff keeps the job in the queue. Without it, the next scheduling pass would find the cluster due again.
func (w *collectWorker) backOff(ctx context.Context, job *river.Job[collectArgs], cause string) error {
	var before struct{ Unrecorded unrecorded }
	if err := json.Unmarshal(job.Metadata, &before); err != nil {
		return err
	}
	now := unrecorded{Attempts: before.Unrecorded.Attempts + 1, Error: text.Line(cause, 500)}
	if err := river.MetadataSet(ctx, "unrecorded", now); err != nil {
		return err
	}
	return river.JobSnooze(schedule.RetryDelay(now.Attempts, min(max(w.interval, schedule.FirstRetry), maxBackOff)))
}
