package promresolver

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
)

type metrics struct {
	hits  prometheus.Counter
	reads *prometheus.CounterVec
}

func newMetrics(r *Resolver, registerer prometheus.Registerer) (*metrics, error) {
	m := &metrics{
		hits: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "fleetview_resolver_cache_hits_total",
			Help: "Requests that found their shoot's credentials, or their absence, in the cache.",
		}),
		reads: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetview_resolver_credential_reads_total",
			Help: "Reads of a shoot's secret and CA from the garden: first, expired or rejected.",
		}, []string{"reason"}),
	}
	if registerer == nil {
		return m, nil
	}
	gauge := func(name, help string, count func() int) error {
		return registerer.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help},
			func() float64 { return float64(count()) }))
	}
	return m, errors.Join(
		registerer.Register(m.hits),
		registerer.Register(m.reads),
		gauge("fleetview_resolver_cache_entries", "Shoots with an entry in the credential cache.", func() int {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			return len(r.credentials)
		}),
		gauge("fleetview_resolver_connected_shoots", "Shoots for which idle connections may be kept.", r.pool.transports.Len),
	)
}
