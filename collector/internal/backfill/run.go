package backfill

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/history"
)

const (
	// longestPause is between two passes. A cluster that has rested goes on with the next.
	longestPause        = 10 * time.Second
	passesPerFinalizing = 6
)

// Worker keeps history for as long as its replica leads. One replica does all of it, so that a seed's pace holds for them all.
type Worker struct {
	*Backfiller
	Leading func(context.Context) bool
	// Retention is how long days are kept.
	Retention time.Duration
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
	read := requests.WithLabelValues("read")
	failed := requests.WithLabelValues("failed")

	queues := newSeeds(func(ctx context.Context, cluster store.BackfillCluster) Result {
		result, err := w.takeStep(ctx, cluster.ID, nil)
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
		case result.Requests > 0:
			read.Inc()
		}
		return result
	})
	defer queues.workers.Wait()

	interval := min(w.Interval, longestPause)
	var finalized, pruned time.Time
	for ; ctx.Err() == nil; pause(ctx, interval) {
		due, working, err := w.due(ctx, unread)
		queues.replace(ctx, due)
		w.report(ctx, "history could not be planned", err)
		if working && w.Backfill > 0 && time.Since(finalized) > passesPerFinalizing*interval {
			finalized = time.Now()
			w.report(ctx, "months could not be made final", w.Store.FinalizeMonths(ctx, false))
		}
		if working && time.Since(pruned) > time.Hour {
			pruned = time.Now()
			queues.workers.Go(func() { w.report(ctx, "old history could not be deleted", w.prune(ctx)) })
		}
	}
	return nil
}

// prune deletes whole days of hours and whole months of days, so that what is left adds up.
func (w Worker) prune(ctx context.Context) error {
	now, err := w.Store.Now(ctx)
	if err != nil {
		return err
	}
	// A day is made from its hours, so they stay for as long as one of them may be read.
	hours := history.Day.Floor(now.Add(-max(history.HoursKept, w.Backfill+time.Hour)))
	return w.Store.DeleteHistory(ctx, hours, history.Month.Floor(now.Add(-w.Retention-time.Hour)))
}

func (w Worker) report(ctx context.Context, message string, err error) {
	if err != nil && ctx.Err() == nil {
		w.Logger.Error(message, "error", err)
	}
}

// due also reports whether this replica should work.
func (w Worker) due(ctx context.Context, unread *prometheus.GaugeVec) (_ []store.BackfillCluster, working bool, _ error) {
	if !w.Leading(ctx) {
		unread.Reset()
		return nil, false, nil
	}
	// An old catalog may lack a deletion, and the hours will wait.
	if overdue, err := w.Store.CatalogOverdue(ctx); overdue || err != nil {
		return nil, false, err
	}
	clusters, backlog, err := w.listClusters(ctx)
	if err == nil {
		err = w.Store.PutHistoryStatus(ctx, w.Backfill, backlog)
	}
	if err != nil {
		return nil, false, err
	}
	unread.WithLabelValues("waiting").Set(float64(backlog.Waiting))
	unread.WithLabelValues("blocked").Set(float64(backlog.Blocked))
	return slices.DeleteFunc(clusters, func(c store.BackfillCluster) bool { return !c.Due }), true, nil
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
