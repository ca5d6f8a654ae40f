package shootmetrics

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/internal/history"
)

// A large shoot's details are sampled less often. CPU loses nothing by coarseStep, because a rate is a mean over a longer time.
const (
	coarseStep = 5 * time.Minute
	// sparseStep is for pods that are so many that each sample takes a request of its own.
	sparseStep = 15 * time.Minute
)

// Details reads the use, the pods and the requests of each minute. The span must be of whole minutes.
// Where a shoot is too large for a sample of each minute, one sample stands for several.
func (p *Past) Details(ctx context.Context, span history.Span) (Minutes, error) {
	s := p.scope()
	fitsAt := func(step, length time.Duration, z size) bool {
		return pointsThatFit(slices.Concat(s.meteredUseGroups(z), s.meteredPodGroups(z))...) >= int(length/step)
	}
	span, z, err := p.surveyHours(ctx, s.detailFamilies(), span, func(length time.Duration, z size) bool { return fitsAt(time.Minute, length, z) })
	if err != nil {
		return Minutes{}, err
	}

	useGroups := s.meteredUseGroups(z)
	podGroups := s.meteredPodGroups(z)
	use := sampling(span, time.Minute)
	if !fitsAt(time.Minute, span.End.Sub(span.Start), z) {
		use = sampling(span, coarseStep)
		useGroups = append(useGroups, s.memoryPeakGroup(z, use))
	}
	pods := use
	requests := p.requests(use, slices.Concat(useGroups, podGroups))
	if slices.ContainsFunc(podGroups, func(g group) bool { return pointsThatFit(g) < use.Points() }) {
		pods = sampling(span, sparseStep)
		requests = slices.Concat(p.requests(use, useGroups), p.requests(pods, podGroups))
	}

	details := make([]history.Details, span.Minutes())
	// standFor returns the minutes of the step that a sample lies in.
	standFor := func(at time.Time, step time.Duration) []history.Details {
		start := at.Add(-time.Minute).Truncate(step)
		index := func(t time.Time) int { return min(max(0, int(t.Sub(span.Start).Minutes())), len(details)) }
		return details[index(start):index(start.Add(step))]
	}
	err = p.read(ctx, use, requests, minuteLimits, func(at time.Time, a *answer) {
		sample := a.details()
		minutes := standFor(at, use.Step)
		for i := range minutes {
			minutes[i].Use = sample.Use
		}
		if !a.has("pods_sampled") {
			return
		}
		minutes = standFor(at, pods.Step)
		for i := range minutes {
			minutes[i].Pods = sample.Pods
			minutes[i].Requests = sample.Requests
		}
	})
	if err != nil {
		return Minutes{}, err
	}

	minutes := Minutes{Since: span.Start}
	for i, d := range details {
		minutes.Measured = append(minutes.Measured, history.Minute{Start: span.Start.Add(time.Duration(i) * time.Minute), Figures: history.Figures{Details: d}})
	}
	return minutes, nil
}

// sampling has one moment in each step of a span. Its place there moves on each hour, so that no CronJob is always missed.
func sampling(span history.Span, step time.Duration) Range {
	hours := span.Start.Unix() / 3600
	first := span.Start.Truncate(step).Add(time.Minute + time.Duration(hours)*time.Minute%step)
	if !first.After(span.Start) {
		first = first.Add(step)
	}
	return Range{Start: first, End: span.End, Step: step}
}

func (s scope) detailFamilies() families {
	f := s.nodeAndPodFamilies()
	f[cores] = s.eachCore()
	f[appRequests] = s.reservationSelector(appMetrics(requestsOnly))
	f[initSeries] = s.reservationSelector("init_container_(resource_requests|info)")
	return f
}

func (s scope) meteredUseGroups(z size) []group {
	return append([]group{s.kubeStateGroup(z), s.coverageGroup(z)}, s.useGroups(z)...)
}

func (s scope) meteredPodGroups(z size) []group {
	// The stock job's pods of kube-system stand in for those on the host's network, which are fewer.
	extension := groupOf(z[stockPods], append(s.extensionAgeParts(), part{"pods_sampled", "vector(1)"})...)
	// Requests heed staleness markers, so the phases need not.
	r := s.reservations(requestsOnly, unchanged, recent)
	pods := 3 * z[tenantPods]
	groups := append(s.podGroups(z), extension, groupOf(pods+2*z[tenantPods]+z[appRequests]+2*z[initSeries], r.sumBy(partLabel, r.reserved(), r.overhead())))
	if z[initSeries] > 0 {
		groups = append(groups, groupOf(pods+z[appRequests]+5*z[initSeries], r.sumBy(partLabel, r.initOrder())))
	}
	return groups
}

// memoryPeakGroup looks at each minute of the step that a sample lies in, so that a peak of one scrape counts.
func (s scope) memoryPeakGroup(z size, r Range) group {
	// Prometheus 2 would add the minute at the window's edge.
	peak := fmt.Sprintf("%s[%s:1m]", sum(s.nodeMemory()), model.Duration(r.Step-time.Second))
	if ahead := r.Start.Add(-time.Minute).Truncate(r.Step).Add(r.Step).Sub(r.Start); ahead > 0 {
		peak += fmt.Sprintf(" offset -%s", model.Duration(ahead))
	}
	return groupOf(3*z.nodes()*r.Step.Minutes(), part{"memory_peak", "max_over_time(" + peak + ")"})
}

func (a *answer) details() (d history.Details) {
	moment := a.clusterMoment()
	trusted := moment.Jobs.KubeState == JobUp
	if moment.Cores != nil && moment.MemoryBytes != nil {
		complete := trusted && !moment.Gaps.Cores.Partial() && !moment.Gaps.MemoryBytes.Partial()
		d.Use = history.GaugeOf(a.amounts("the use", *moment.Cores, *moment.MemoryBytes), complete)
	}
	peak, _ := a.only("memory_peak", maxMeteredBytes)
	d.Use.Peak.Mebibytes = max(d.Use.Peak.Mebibytes, a.amounts("the use", 0, peak).Mebibytes)
	if !trusted {
		return d
	}

	if moment.Pods != nil {
		d.Pods = history.PodGauge{Peak: int64(*moment.Pods), Source: moment.PodSource}
		if !moment.Gaps.Pods.Partial() {
			d.Pods.Minutes = 1
			d.Pods.Sum = d.Pods.Peak
		}
	}
	if moment.Jobs.TenantMetrics == JobUp {
		var reserved NamespaceUsage
		a.readReserved(&reserved)
		// A pod may ask for any amount. What is cut off makes the sum a lower bound.
		cores := reserved.CoresRequested[""]
		bytes := reserved.MemoryBytesRequested[""]
		complete := len(reserved.Doubts[InitOrder])+len(reserved.Doubts[PodResources]) == 0 && !a.oldExtension(moment.Jobs) && cores <= maxMeteredCores && bytes <= maxMeteredBytes
		d.Requests = history.GaugeOf(a.amounts("the requests", min(cores, maxMeteredCores), min(bytes, maxMeteredBytes)), complete)
	}
	return d
}
