package queue

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const scrapeTimeout = 5 * time.Second

// metrics has no per-cluster labels: 5,000 clusters would be 5,000 series each.
type metrics struct {
	collections, reconciles *prometheus.CounterVec
	duration                prometheus.Histogram
}

func newMetrics(registerer prometheus.Registerer, snapshots *store.Store, logger *slog.Logger) *metrics {
	m := &metrics{
		collections: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetview_collections_total",
			Help: "Attempts to collect a cluster, by outcome: collected, hibernated, not_monitored, skipped, or the kind of failure.",
		}, []string{"outcome"}),
		reconciles: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetview_reconciles_total",
			Help: "Reconcile passes, by outcome: completed, failed, or unconfirmed if the list suddenly lacked most Shoots.",
		}, []string{"outcome"}),
		duration: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name:    "fleetview_collection_duration_seconds",
			Help:    "How long an attempt took, query and store together.",
			Buckets: prometheus.ExponentialBuckets(0.01, 2, 13),
		}),
	}
	// A counter that appears with its first event hides that event from rate().
	for _, outcome := range []inventory.Outcome{inventory.Collected, inventory.Hibernated, inventory.NotMonitored, inventory.Skipped} {
		m.collections.WithLabelValues(string(outcome))
	}
	for _, outcome := range []string{"completed", "failed", "unconfirmed"} {
		m.reconciles.WithLabelValues(outcome)
	}
	for _, kind := range fleet.FailureKinds() {
		m.collections.WithLabelValues(string(kind))
	}
	registerer.MustRegister(m.collections, m.reconciles, m.duration, oldestSnapshot{snapshots, logger})
	return m
}

func (m *metrics) observeCollection(result inventory.Result, took time.Duration) {
	outcome := string(result.Outcome)
	if result.Outcome == inventory.Failed {
		outcome = string(result.Kind)
	}
	m.collections.WithLabelValues(outcome).Inc()
	m.duration.Observe(took.Seconds())
}

var oldestSnapshotAge = prometheus.NewDesc("fleetview_oldest_snapshot_age_seconds",
	"Age of the oldest snapshot of a counted cluster. Absent when there is none, or the database is away.", nil, nil)

// oldestSnapshot asks the database at each scrape, so all replicas agree.
type oldestSnapshot struct {
	store  *store.Store
	logger *slog.Logger
}

func (oldestSnapshot) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- oldestSnapshotAge
}

func (o oldestSnapshot) Collect(samples chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	switch age, err := o.store.OldestSnapshotAge(ctx); {
	case err != nil:
		o.logger.Warn("reading the oldest snapshot failed", "error", err)
	case age != nil:
		samples <- prometheus.MustNewConstMetric(oldestSnapshotAge, prometheus.GaugeValue, *age)
	}
}
