package gardenconn

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
)

type projectMetrics struct {
	namespaces       prometheus.Gauge
	events, failures *prometheus.CounterVec
	backlog          *prometheus.GaugeVec
}

func newProjectMetrics(registerer prometheus.Registerer) (*projectMetrics, error) {
	m := &projectMetrics{
		namespaces: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "fleetview_projectwatch_namespaces", Help: "Garden namespaces that are ours.",
		}),
		events: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetview_projectwatch_events_total", Help: "Namespaces added, removed and resynced.",
		}, []string{"type"}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetview_projectwatch_delivery_failures_total", Help: "Attempts at an event that a subscriber failed.",
		}, []string{"subscriber"}),
		backlog: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "fleetview_projectwatch_pending_events", Help: "Events that a subscriber has yet to handle.",
		}, []string{"subscriber"}),
	}
	for _, eventType := range []EventType{Added, Removed, Resync} {
		m.events.WithLabelValues(string(eventType)) // so that the first of each shows as an increase
	}
	if registerer == nil {
		return m, nil
	}
	return m, errors.Join(
		registerer.Register(m.namespaces), registerer.Register(m.events), registerer.Register(m.failures), registerer.Register(m.backlog))
}
