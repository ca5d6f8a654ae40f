package catalog

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// checksPerInterval lets another replica step in soon when the one that has been syncing stops.
const checksPerInterval = 5

// restFactor is how many times its own length a sync would like to leave until the next, since it reads all that the source has.
const restFactor = 10

// period returns the time between the starts of syncs that take so long. It is the interval, unless the fleet is very
// large. Even then a sync is to end within two and a half intervals of the last one's start, since it is overdue after three.
func period(interval, took time.Duration) time.Duration {
	return max(interval, min(restFactor*took, 2*interval, interval*5/2-took))
}

// Worker returns what syncs until its context ends: at once, and then whenever
// the last sync of any process is a period old. A failed sync is logged and tried again, unless the garden is the wrong one.
func (s *Syncer) Worker(logger *slog.Logger, registerer prometheus.Registerer) func(context.Context) error {
	syncs := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "fleetview_catalog_syncs_total",
		Help: "Syncs of the catalog, by outcome: completed or failed.",
	}, []string{"outcome"})
	registerer.MustRegister(syncs)
	completed := syncs.WithLabelValues("completed")
	failed := syncs.WithLabelValues("failed")

	return func(ctx context.Context) error {
		var took time.Duration
		for r := (syncOptions{}); ctx.Err() == nil; r.minimumAge = period(s.Interval, took) {
			pause := s.Interval / checksPerInterval
			began := time.Now()
			summary, err := s.syncWith(ctx, r)
			if summary != nil {
				took = time.Since(began)
			}
			switch {
			case ctx.Err() != nil:
			case gardenconn.IsOtherGarden(err):
				return err
			case err != nil:
				failed.Inc()
				logger.Error("a sync failed, and changed nothing", "error", err)
				pause = s.Interval
			case summary != nil:
				completed.Inc()
				logger.Debug("synced", "organizations", summary.Organizations, "clusters", summary.Clusters, "changed", summary.Changed)
			}
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
		return nil
	}
}
