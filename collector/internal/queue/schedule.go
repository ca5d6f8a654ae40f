package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/fleetview-dev/fleetview/collector/internal/schedule"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// insertBatch lets workers start on a big round while the rest is still being queued.
const insertBatch = 500

// lowestPriority is River's; 1 is its highest.
const lowestPriority = 4

// scheduleArgs is not unique: a pass that died with its replica must not block the next.
type scheduleArgs struct{}

func (scheduleArgs) Kind() string { return "schedule" }

func (scheduleArgs) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: scheduleQueue} }

// scheduleWorker queues the clusters that are due, and writes the inventory heartbeat.
type scheduleWorker struct {
	river.WorkerDefaults[scheduleArgs]
	store     *store.Store
	heartbeat fleet.Heartbeat
	logger    *slog.Logger
	// restUntil needs no lock, since the queue has one worker.
	restUntil time.Time
}

// A pass reads every cluster and every job. In a large fleet it rests for restFactor times as long as that took, up to maxRest.
const (
	restFactor = 200
	maxRest    = 5 * time.Second
)

func (w *scheduleWorker) Work(ctx context.Context, _ *river.Job[scheduleArgs]) error {
	if time.Now().Before(w.restUntil) {
		return nil
	}
	if err := w.pass(ctx); err != nil && !shuttingDown(ctx) {
		w.logger.Error("a scheduling pass failed", "error", err)
	}
	return nil // the next pass is the retry
}

func (w *scheduleWorker) pass(ctx context.Context) error {
	// River's own cleaner runs twice a minute, by when short rounds have left thousands.
	if err := w.store.DeleteSpentJobs(ctx); err != nil {
		return err
	}
	started := time.Now()
	clusters, err := w.store.WaitingClusters(ctx)
	if err != nil {
		return err
	}
	w.restUntil = started.Add(min(restFactor*time.Since(started), maxRest, w.heartbeat.Interval/10))
	// Read after the clusters, so that an attempt lies in the future only if the clock has stepped back.
	now, err := w.store.Now(ctx)
	if err != nil {
		return err
	}
	if err := w.enqueue(ctx, dueJobs(clusters, now, w.heartbeat.Interval)); err != nil {
		return fmt.Errorf("queue the clusters that are due: %w", err)
	}
	heartbeat := w.heartbeat
	unrecorded, example, err := w.store.Unrecorded(ctx)
	if err != nil {
		return err
	}
	if unrecorded > 0 {
		heartbeat.Fault = fmt.Sprintf("the last attempt is not recorded for %d of the clusters; for one, %s", unrecorded, example)
	}
	_, err = w.store.Beat(ctx, heartbeat, now)
	return err
}

func (w *scheduleWorker) enqueue(ctx context.Context, jobs []river.InsertManyParams) error {
	for i, batch := range slices.Collect(slices.Chunk(jobs, insertBatch)) {
		if _, err := river.ClientFromContext[pgx.Tx](ctx).InsertMany(ctx, batch); err != nil {
			return err
		}
		// Autovacuum mostly sees this table empty. Planned for that, each of River's fetches reads the whole queue.
		if i == 0 && len(batch) == insertBatch {
			if err := w.store.AnalyzeJobs(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func dueJobs(clusters []store.Waiting, now time.Time, interval time.Duration) []river.InsertManyParams {
	var jobs []river.InsertManyParams
	for _, cluster := range clusters {
		var history schedule.History
		options := river.InsertOpts{Queue: queueAfter(cluster.Attempts), UniqueOpts: whileUnfinished}
		if cluster.Attempted != nil {
			history.Attempted = *cluster.Attempted
		}
		if cluster.LastErrorKind != "" && cluster.LastErrorAt != nil {
			if !cluster.LastErrorKind.Permanent() {
				history.Failures = int(cluster.Failures)
				history.Failed = *cluster.LastErrorAt
			}
			// A cluster that has only been slow, or has had a blip, goes before those that keep failing.
			options.Priority = min(1+int(cluster.Failures), lowestPriority)
		}
		if history.Attempted.After(now) || !schedule.Due(cluster.ID, history, interval).After(now) {
			args := collectArgs{ClusterID: cluster.ID, After: history.Attempted, Seed: cluster.Seed}
			jobs = append(jobs, river.InsertManyParams{Args: args, InsertOpts: new(options)})
		}
	}
	return jobs
}

func shuttingDown(ctx context.Context) bool { return errors.Is(ctx.Err(), context.Canceled) }
