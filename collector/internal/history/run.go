package history

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
)

// Worker keeps history for as long as its replica leads. One replica does all of it, so that a seed's pace holds for them all.
type Worker struct {
	*Backfiller
	Leading func(context.Context) bool
	// Interval is the catalog's, before which no deletion mark shows.
	Interval time.Duration
	Logger   *slog.Logger
	Metrics  prometheus.Registerer
}

// Run is a service.Parts worker.
func (w Worker) Run(ctx context.Context) error {
	requests := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "fleetview_history_reads_total", Help: "Attempts to read a shoot's past, by outcome: read or failed.",
	}, []string{"outcome"})
	unread := prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Name: "fleetview_history_unread_hours",
		Help: "Hours of all clusters that are within HISTORY_BACKFILL and not read: waiting, or blocked by a shoot that is asleep or failing. Only the leader exports it.",
	}, []string{"state"})
	w.Metrics.MustRegister(requests, unread)
	read, failed := requests.WithLabelValues("read"), requests.WithLabelValues("failed")

	queues := newSeeds(func(ctx context.Context, cluster store.BackfillCluster) Result {
		result, err := w.backfillCluster(ctx, cluster.ID, scheduled)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			failed.Inc()
			w.Logger.Error("history could not be stored", "cluster_id", cluster.ID, "error", err)
			// The cluster is still due, and asking its shoot again at once would not help.
			pause(ctx, time.Minute)
			result.More = false
		case result.Kind != "":
			failed.Inc()
			w.Logger.Warn("a shoot's past could not be read", "cluster_id", cluster.ID, "kind", result.Kind, "error", result.Obstacle, "advice", result.Advice)
		case result.Requested:
			read.Inc()
		}
		return result
	})
	defer queues.workers.Wait()

	for pruned := (time.Time{}); ctx.Err() == nil; pause(ctx, w.Interval) {
		due, now, err := w.due(ctx, unread)
		queues.replace(ctx, due)
		if err == nil && now.Sub(pruned) > time.Hour {
			pruned, err = now, w.Store.PutRetention(ctx, w.Retention)
			queues.workers.Go(func() { w.report(ctx, "old history could not be deleted", w.prune(ctx, now, w.Retention)) })
		}
		w.report(ctx, "history could not be planned", err)
	}
	return nil
}

func (w Worker) report(ctx context.Context, message string, err error) {
	if err != nil && ctx.Err() == nil {
		w.Logger.Error(message, "error", err)
	}
}

// due returns the zero time if this replica should not work.
func (w Worker) due(ctx context.Context, unread *prometheus.GaugeVec) (_ []store.BackfillCluster, now time.Time, _ error) {
	if !w.Leading(ctx) {
		unread.Reset()
		return nil, now, nil
	}
	// An old catalog may lack a deletion, and the hours will wait.
	if overdue, err := w.Store.CatalogOverdue(ctx); overdue || err != nil {
		return nil, now, err
	}
	now, err := w.Store.Now(ctx)
	if err != nil {
		return nil, now, err
	}
	clusters, backlog, err := w.listClusters(ctx, now)
	if err == nil {
		unread.WithLabelValues("waiting").Set(float64(backlog.Waiting))
		unread.WithLabelValues("blocked").Set(float64(backlog.Blocked))
	}
	return slices.DeleteFunc(clusters, func(c store.BackfillCluster) bool { return !c.Due }), now, err
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
