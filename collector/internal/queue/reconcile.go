package queue

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
)

type reconcileArgs struct{}

func (reconcileArgs) Kind() string { return "reconcile" }

func (reconcileArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: reconcileQueue, UniqueOpts: whileUnfinished}
}

type reconcileWorker struct {
	river.WorkerDefaults[reconcileArgs]
	reconciler reconcile.Runner
	interval   time.Duration
	metrics    *metrics
	logger     *slog.Logger
}

func (w *reconcileWorker) Timeout(*river.Job[reconcileArgs]) time.Duration {
	return reconcile.Timeout(w.interval)
}

func (w *reconcileWorker) Work(ctx context.Context, _ *river.Job[reconcileArgs]) error {
	switch summary, err := w.reconciler.Pass(ctx); {
	case summary != nil && summary.Unconfirmed > 0:
		w.metrics.reconciles.WithLabelValues("unconfirmed").Inc()
		w.logger.Warn("the list lacks most Shoots, so nothing is recorded until the next pass confirms it", "shoots", summary.Shoots, "missing", summary.Unconfirmed)
	case summary != nil:
		w.metrics.reconciles.WithLabelValues("completed").Inc()
		w.logger.Info("reconciled", "shoots", summary.Shoots, "open_findings", summary.OpenFindings, "unjudged_differences", summary.Unjudged)
		if summary.Hint != "" {
			w.logger.Warn("the source may be the wrong one", "advice", summary.Hint)
		}
	case err != nil && !shuttingDown(ctx):
		w.metrics.reconciles.WithLabelValues("failed").Inc()
		w.logger.Error("a reconcile pass failed, and recorded nothing", "error", err)
	}
	return nil // the next pass is the retry
}
