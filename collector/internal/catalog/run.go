package catalog

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// checksPerInterval lets another replica step in soon when the one that has been syncing stops.
const checksPerInterval = 5

// Worker returns what syncs until its context ends: at once, and then whenever
// the last sync of any process is an Interval old. A failed sync is logged and tried again.
func (s *Syncer) Worker(logger *slog.Logger, registerer prometheus.Registerer) func(context.Context) error {
	syncs := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "fleetview_catalog_syncs_total",
		Help: "Syncs of the catalog, by outcome: completed or failed.",
	}, []string{"outcome"})
	registerer.MustRegister(syncs)
	completed, failed := syncs.WithLabelValues("completed"), syncs.WithLabelValues("failed")

	return func(ctx context.Context) error {
		for r := (syncOptions{confirmLoss: true}); ctx.Err() == nil; {
			pause := s.Interval / checksPerInterval
			summary, err := s.syncWith(ctx, r)
			switch r = (syncOptions{minimumAge: s.Interval, confirmLoss: !errors.Is(err, errUnconfirmed)}); {
			case ctx.Err() != nil:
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
