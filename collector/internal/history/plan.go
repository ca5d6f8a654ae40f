package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/schedule"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const (
	// settle lets an hour's last samples reach a central store.
	settle = 2 * time.Minute
	// spread is the part of each hour over which the clusters have their steps.
	spread = 13 * time.Minute

	// A cluster's first request is short, since its size is not known yet.
	firstStride, longestStride = 3, 24
	// maxSamples bounds the largest matrix that a request makes the shoot's Prometheus hold, at 16 bytes each.
	maxSamples = 1_500_000

	// A store may get samples late. Each request goes back over the gaps of recentGaps, and one a day over those of oldestGap.
	recentGaps, oldestGap = 3 * time.Hour, 24 * time.Hour
)

// plan is a step whose hours are being chosen. Its methods are pure.
type plan struct{ store.HistoryProgress }

// extend adds the hours that have come within reach since the last step, and drops those that have left it.
func (p *plan) extend(last store.HistoryProgress, window fleet.Span) {
	wanted := window.Within(fleet.Hour.Covering(p.Life.Whole()))
	if ended := p.Life.Ended; ended != nil {
		wanted.End = fleet.Hour.Ceil(*ended)
	}
	if last.Life.Whole() != p.Life.Whole() {
		p.Planned = p.Planned.Within(fleet.Hour.Inside(last.Life.Whole().Within(p.Life.Whole())))
	}
	newer, older := wanted, fleet.Span{}
	if !p.Planned.Empty() {
		newer, older = wanted.Within(fleet.Span{Start: p.Planned.End, End: wanted.End}), wanted.Within(fleet.Span{End: p.Planned.Start})
	}
	if p.Planned.Start = wanted.Start; wanted.End.After(p.Planned.End) {
		p.Planned.End = wanted.End
	}
	// The running hour stays outside the plan, so that it is read again if the Shoot outlasts it.
	var lastRead fleet.Span
	if p.Marked && !last.Marked && p.Life.Ended == nil {
		lastRead = fleet.Span{Start: window.End, End: fleet.Hour.Ceil(p.Attempted)}
	}

	seen := map[time.Time]bool{}
	p.Unread = slices.DeleteFunc(slices.Concat(hoursIn(lastRead), hoursIn(newer), p.Unread, hoursIn(older)), func(hour time.Time) bool {
		drop := seen[hour] || hour.Before(window.Start) || fleet.Hour.Around(hour).Within(p.Life.Whole()).Empty()
		seen[hour] = true
		return drop
	})
	p.Gaps = slices.DeleteFunc(slices.Clone(p.Gaps), func(hour time.Time) bool {
		return hour.Before(window.Start) || hour.Before(window.End.Add(-oldestGap))
	})
}

// hoursIn returns their starts, newest first.
func hoursIn(s fleet.Span) (hours []time.Time) {
	for hour := s.End.Add(-time.Hour); !s.Empty() && !hour.Before(s.Start); hour = hour.Add(-time.Hour) {
		hours = append(hours, hour)
	}
	return hours
}

// retryGaps has the recent gaps read again, however many requests that takes.
func (p *plan) retryGaps() {
	p.Unread, p.Gaps = slices.Concat(p.Unread, slices.DeleteFunc(p.Gaps, func(gap time.Time) bool { return slices.ContainsFunc(p.Unread, gap.Equal) })), nil
}

// next returns the hours of the next request, which are empty if none is needed. Gaps are taken along, and cause no request of their own.
func (p *plan) next() fleet.Span {
	if len(p.Unread) == 0 {
		return fleet.Span{}
	}
	lookBack := recentGaps
	if schedule.Slot(p.Life.ClusterID, 24*time.Hour)/time.Hour == time.Duration(p.Attempted.Hour()) {
		lookBack = oldestGap
	}
	gaps := slices.DeleteFunc(slices.Clone(p.Gaps), func(hour time.Time) bool { return hour.Before(fleet.Hour.Floor(p.Attempted).Add(-lookBack)) })
	hours := slices.Concat(p.Unread, gaps)
	span := fleet.Hour.Around(hours[0])
	earliest := span.End.Add(-time.Duration(cmp.Or(p.Stride, firstStride)) * time.Hour)
	for _, hour := range hours {
		if hour.Before(span.Start) && !hour.Before(earliest) {
			span.Start = hour
		}
	}
	return span
}

// markStored takes hours out of the plan.
func (p *plan) markStored(hours []fleet.Period) {
	for _, hour := range hours {
		p.Unread, p.Gaps = slices.DeleteFunc(p.Unread, hour.Start.Equal), slices.DeleteFunc(p.Gaps, hour.Start.Equal)
		if hour.Known() < hour.Life && p.Attempted.Sub(hour.Start) <= oldestGap+time.Hour {
			p.Gaps = append(p.Gaps, hour.Start)
		}
	}
	slices.SortFunc(p.Gaps, func(a, b time.Time) int { return b.Compare(a) })
}

// adjustRequestSize fits the next request to the size of the cluster.
func (p *plan) adjustRequestSize(hours []fleet.Period) {
	p.markStored(hours)
	series := int64(1)
	for _, hour := range hours {
		series = max(series, 3*hour.Pods.Peak+5*hour.Capacity.Millicores/1000) // a pod's phases, and a core's modes
	}
	fits := int32(min(max(1, maxSamples/60/series), longestStride))
	p.Stride, p.Obstacle = min(cmp.Or(p.Stride, fits)+1, fits), ""
	// An hour that always fails must not start its retries afresh with each good one.
	if len(p.Unread) == 0 {
		p.Failures = 0
	}
}

// failed asks for less after a failure that the size of the request may have caused. It reports whether that is worth trying at once.
func (p *plan) failed(tried fleet.Span, kind fleet.FailureKind) (again bool) {
	hours := int32(tried.Minutes() / 60)
	p.Failures++
	switch {
	case kind != fleet.FailureBadResponse && kind != fleet.FailureTimeout:
	case hours > 1:
		p.Stride = hours / 2
		return kind == fleet.FailureBadResponse
	case len(p.Unread) > 1:
		p.Unread = append(p.Unread[1:], p.Unread[0]) // one bad hour must not keep the older ones from being read
	}
	return false
}

// giveUp is for a cluster whose Prometheus is gone for good. If it comes back after all, it starts afresh.
func (p *plan) giveUp() {
	p.Planned, p.Unread, p.Gaps, p.Obstacle = fleet.Span{}, nil, nil, ""
}

// schedule sets when the next step is due, and up to when nothing is left to read.
func (p *plan) schedule(atOnce bool) {
	due := fleet.Hour.Floor(p.Attempted).Add(settle + schedule.Slot(p.Life.ClusterID, spread))
	if !due.After(p.Attempted) {
		due = due.Add(time.Hour)
	}
	switch retry := p.Attempted.Add(schedule.RetryDelay(int(p.Failures)+2, time.Hour)); {
	case atOnce:
		due = p.Attempted
	case p.Failures > 0 && retry.Before(due):
		due = retry
	}
	p.Life.Settled = slices.MinFunc(slices.Concat(p.Unread, p.Gaps, []time.Time{p.Planned.End}), time.Time.Compare)
	if p.Due = &due; p.Life.Ended != nil && len(p.Unread) == 0 {
		p.Due, p.Life.Settled = nil, *p.Life.Ended
	}
}
