package shootmetrics

import (
	"context"
	"math"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
)

const (
	jobInnerProbe = "blackbox-exporter-k8s-service-check"
	// jobSeed is what the seed's own Prometheus says of the control plane.
	jobSeed = "kube-kubelet-seed"
	// probeSeries is more than the probeGroup opens.
	probeSeries = 50
)

// Probes reads what NodeTime takes along, for a shoot that is not asked for that.
func (p *Past) Probes(ctx context.Context, span history.Span) (Minutes, error) {
	wide := p.withMargins(span)
	r := Range{Start: wide.Start, End: wide.End, Step: time.Minute}
	reader := p.newProbeReader(wide)
	err := p.read(ctx, r, p.requests(r, []group{p.probeGroup(wide)}), minuteLimits, reader.decode)
	return Minutes{Since: span.Start, Probes: reader.probes()}, err
}

func (p *Past) withMargins(span history.Span) history.Span {
	if p.Margins.Empty() {
		return span
	}
	return span.Widened(history.SleepMargin).Within(p.Margins)
}

// probeGroup goes by the samples of one minute alone, so that no store's lookback can bridge a gap. Of two probes, the better counts.
func (p *Past) probeGroup(span history.Span) group {
	s := p.scope()
	best := func(selector, within string) string { return "max(last_over_time(" + selector + "[" + within + "]))" }
	probe := s.selector("probe_success", jobAPIServerProbe)
	// Two series of each overlap when a month ends, so they must not be added up.
	metered := func(name string) part {
		return part{name, best(s.selector("metering:"+name+":sum_by_namespace", jobSeed), "1m")}
	}
	g := groupOf(probeSeries,
		part{"probe", best(probe, "1m")},
		part{"probed_twice", "max(count_over_time(" + probe + "[1m]))>1"},
		part{"api_well", best(s.selector("up", jobAPIServer), "2m") + "==1 or " + best(s.selector("probe_success", jobInnerProbe), "2m") + "==1"},
		part{"scaled_down", best(s.selector("kube_deployment_spec_replicas", jobSeed, `deployment="kube-apiserver"`), "1m") + "==0"},
		metered("cpu_requests"), metered("memory_requests"), metered("persistent_volume_claims"),
	)
	if !p.upBefore(span) {
		// The subquery ends at a whole hour, which the span need not begin at.
		hourly := "max_over_time(" + probe + "[1h])"
		g.parts = append(g.parts, part{"once_up", "max(max_over_time(" + hourly + "[30d:1h]))==1 or max(" + hourly + ")==1"})
	}
	return g
}

func (p *Past) upBefore(span history.Span) bool {
	return !p.FirstUp.IsZero() && !p.FirstUp.After(span.Start)
}

// probeReader gathers the moments of a range. Each looks back on the minute that ends with it.
type probeReader struct {
	history.Probes
	twice []bool
}

func (p *Past) newProbeReader(span history.Span) *probeReader {
	probes := history.Probes{Span: span, Minutes: make([]history.ProbedMinute, span.Minutes()), SucceededBefore: p.upBefore(span)}
	return &probeReader{Probes: probes, twice: make([]bool, span.Minutes())}
}

func (r *probeReader) decode(end time.Time, a *answer) {
	value, probed := a.lenient("probe", 1)
	i := int(end.Sub(r.Start)/time.Minute) - 1
	if i < 0 {
		r.SucceededBefore = r.SucceededBefore || value == 1 || a.has("once_up")
	}
	if i < 0 || i >= len(r.Minutes) {
		return
	}
	minute := history.ProbedMinute{Well: a.has("api_well"), Requests: history.ControlPlane{
		Millicores:      a.meter("cpu_requests", maxMeteredCores, 1000),
		Mebibytes:       a.meter("memory_requests", maxMeteredBytes, 1.0/(1<<20)),
		VolumeMebibytes: a.meter("persistent_volume_claims", maxMeteredBytes, 1.0/(1<<20)),
	}}
	switch {
	case value == 1:
		minute.Probe = history.Up
	case probed && value == 0:
		minute.Probe = history.Down
	}
	r.Minutes[i] = minute
	r.twice[i] = a.has("probed_twice")
	r.ScaledDown = r.ScaledDown || a.has("scaled_down")
}

// probes fills a minute whose scrape has merely slipped into the one beside it.
func (r *probeReader) probes() *history.Probes {
	minutes := r.Minutes
	for i := 1; i < len(minutes)-1; i++ {
		if minutes[i].Probe == history.NotProbed && minutes[i-1].Probe == minutes[i+1].Probe && (r.twice[i-1] || r.twice[i+1]) {
			minutes[i].Probe = minutes[i-1].Probe
		}
	}
	return &r.Probes
}

// meter takes 0 for unknown, because Gardener's rule gives that when its input is missing.
func (a *answer) meter(name string, limit, scale float64) history.Meter {
	if value, _ := a.lenient(name, limit); value > 0 {
		return history.Meter{Minutes: 1, Sum: int64(math.Round(value * scale))}
	}
	return history.Meter{}
}

// lenient is only for a part that must not cost the nodes their minute. What cannot be true is not there.
func (a *answer) lenient(name string, limit float64) (float64, bool) {
	if samples := a.part(name); len(samples) == 1 && samples[0].value >= 0 && samples[0].value <= limit {
		return samples[0].value, true
	}
	return 0, false
}
