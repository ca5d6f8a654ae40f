package backfill

import (
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"

	"github.com/fleetview-dev/fleetview/collector/internal/schedule"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/history"
)

const (
	// settle lets an hour's last samples reach a central store.
	settle = 2 * time.Minute
	// spread is the part of each hour over which the clusters have their steps.
	spread = 13 * time.Minute

	// A store may get samples late. Each hourly step goes back over the gaps of recentGaps, and one a day over those of oldestGap.
	recentGaps = 3 * time.Hour
	oldestGap  = 24 * time.Hour

	// busyShare is the inverse of the share of the time that catching up may keep a Prometheus busy.
	busyShare = 10
	// mayReturnWithin is how long the unread hours of a Shoot that has vanished keep their month open.
	mayReturnWithin = 24 * time.Hour
)

// plan is a step whose hours are being chosen. Its methods are pure.
type plan struct {
	store.HistoryProgress
	// lost has the hours that the step has given up.
	lost []time.Time
}

func (p *plan) nodeTime() *backlog { return (*backlog)(&p.NodeTime) }
func (p *plan) details() *backlog  { return (*backlog)(&p.Details) }
func (p *plan) probes() *backlog   { return (*backlog)(&p.Probes) }

func (p *plan) backlogs() []*backlog { return []*backlog{p.nodeTime(), p.probes(), p.details()} }

// newPlan goes on from the last step. It adds the hours of the window that are new, and drops those that have left it.
func newPlan(last store.HistoryProgress, facts store.HistoryFacts, window history.Span) *plan {
	p := &plan{HistoryProgress: last}
	p.Attempted = facts.Now
	p.Life = facts.Life
	p.Marked = facts.Marked

	clockSteppedBack := last.Attempted.After(facts.Now)
	if clockSteppedBack {
		p.Planned = p.Planned.Within(history.Span{End: window.End})
	}
	lifeChanged := last.Life.Whole() != p.Life.Whole()
	if lifeChanged {
		p.Planned = p.Planned.Within(history.Hour.Inside(last.Life.Whole().Within(p.Life.Whole())))
	}
	if clockSteppedBack || lifeChanged || last.Marked != p.Marked || facts.UpSince.After(last.Attempted) {
		p.hurry()
	}

	// The details and the probes of a final month are still read, since they are no part of its bill.
	readable := history.Span{Start: window.Start, End: history.Hour.Ceil(facts.Now)}.Within(history.Hour.Covering(p.Life.Whole()))
	p.Details.Unread = within(readable, p.Details.Unread)
	p.Probes.Unread = within(readable, p.Probes.Unread)
	readable = readable.Within(history.Span{Start: facts.FinalBefore, End: readable.End})
	// The running hour stays outside the plan, so that it is read again if the Shoot outlasts it.
	var lastRead []time.Time
	if p.Marked && !last.Marked && p.Life.Ended == nil {
		lastRead = hoursIn(history.Span{Start: window.End, End: readable.End})
	}
	newer, older := p.extend(readable, window.End)
	p.NodeTime.Unread = within(readable, slices.Concat(lastRead, hoursIn(newer), p.NodeTime.Unread, hoursIn(older)))
	p.Gaps = within(readable.Within(history.Span{Start: window.End.Add(-oldestGap), End: readable.End}), p.Gaps)
	return p
}

// extend returns the readable hours that have not been planned yet: the finished ones, and the last one of a life that has ended.
func (p *plan) extend(readable history.Span, finished time.Time) (newer, older history.Span) {
	wanted := readable
	if p.Life.Ended == nil {
		wanted = wanted.Within(history.Span{End: finished})
	}
	newer = wanted
	if !p.Planned.Empty() {
		newer = wanted.Within(history.Span{Start: p.Planned.End, End: wanted.End})
		older = wanted.Within(history.Span{End: p.Planned.Start})
	}
	p.Planned.Start = wanted.Start
	if wanted.End.After(p.Planned.End) {
		p.Planned.End = wanted.End
	}
	return newer, older
}

// within returns those of the hours that a span has, each once.
func within(span history.Span, hours []time.Time) (kept []time.Time) {
	seen := map[time.Time]bool{}
	for _, hour := range hours {
		if span.Contains(hour) && !seen[hour] {
			kept = append(kept, hour)
		}
		seen[hour] = true
	}
	return kept
}

// hoursIn returns their starts, newest first.
func hoursIn(s history.Span) (hours []time.Time) {
	for hour := s.End.Add(-time.Hour); !s.Empty() && !hour.Before(s.Start); hour = hour.Add(-time.Hour) {
		hours = append(hours, hour)
	}
	return hours
}

// hurry ends any wait.
func (p *plan) hurry() {
	for _, b := range p.backlogs() {
		b.NotBefore = time.Time{}
	}
}

// retryGaps has the recent gaps read again, however many requests that takes.
func (p *plan) retryGaps() {
	for _, gap := range p.Gaps {
		p.nodeTime().add(gap)
	}
	p.Gaps = nil
}

// turn returns the backlog that is read next, or nil. Details wait for node time, unless that is stuck.
func (p *plan) turn(at time.Time) *backlog {
	switch {
	case p.nodeTime().ready(at):
		return p.nodeTime()
	case p.probes().ready(at):
		return p.probes()
	case p.details().ready(at) && (len(p.NodeTime.Unread) == 0 || p.NodeTime.Obstacle != ""):
		return p.details()
	}
	return nil
}

// next returns the hours that a backlog asks for. Node time takes gaps along, which cause no step of their own.
func (p *plan) next(b *backlog) history.Span {
	span := b.next()
	if b != p.nodeTime() {
		return span
	}
	lookBack := recentGaps
	if schedule.Slot(p.Life.ClusterID, 24*time.Hour)/time.Hour == time.Duration(p.Attempted.Hour()) {
		lookBack = oldestGap
	}
	for _, gap := range p.Gaps {
		if gap.Before(span.Start) && span.End.Sub(gap) <= b.reach() && history.Hour.Floor(p.Attempted).Sub(gap) <= lookBack {
			span.Start = gap
		}
	}
	return span
}

// storedNodeTime takes an hour out of the plan. If it was wanted and is measured, the rest of it is wanted next:
// the probes of a workerless shoot, whose details come with it, and the details of any other.
func (p *plan) storedNodeTime(hour history.Period) {
	wanted := p.nodeTime().has(hour.Start) || slices.ContainsFunc(p.Gaps, hour.Start.Equal)
	rest := p.probes()
	if hour.Details == (history.Details{}) {
		rest = p.details()
		p.Probes.Unread = slices.DeleteFunc(p.Probes.Unread, hour.Start.Equal)
	}
	if wanted && hour.Measured > 0 {
		rest.add(hour.Start)
	}
	p.NodeTime.Unread = slices.DeleteFunc(p.NodeTime.Unread, hour.Start.Equal)
	p.Gaps = slices.DeleteFunc(p.Gaps, hour.Start.Equal)
	if hour.Known() < hour.Life || (hour.Details == (history.Details{}) && p.lacksServing(hour)) {
		p.noteGap(hour.Start)
	}
}

// lacksServing reports whether more of an hour's probes or metering may yet come. A store may never have any of either.
func (p *plan) lacksServing(hour history.Period) bool {
	awake := hour.Life - hour.Hibernated
	metered := hour.ControlPlane.Millicores.Minutes
	return (hour.Probed() < awake && (hour.Probed() > 0 || !p.FirstUp.IsZero())) || (0 < metered && metered < awake)
}

// dropSleptProbes takes out the hours that the cluster slept through.
func (p *plan) dropSleptProbes(sleeps []history.Span) {
	p.Probes.Unread = slices.DeleteFunc(p.Probes.Unread, func(start time.Time) bool {
		hour := history.NewHour(start, p.Life.Whole(), sleeps, nil)
		return hour.Hibernated == hour.Life
	})
}

// noteGap has an hour read again, if it is recent.
func (p *plan) noteGap(hour time.Time) {
	if p.Attempted.Sub(hour) <= oldestGap+time.Hour && !slices.ContainsFunc(p.Gaps, hour.Equal) {
		p.Gaps = append(p.Gaps, hour)
	}
}

// noteUp takes a time by which the probe had succeeded, or zero.
func (p *plan) noteUp(by time.Time) {
	p.FirstUp = fleet.OrZero(fleet.Earliest(fleet.OrNil(p.FirstUp), fleet.OrNil(by)))
}

// rest gives a Prometheus that a backlog has kept busy its time off. Node time does not wait for what details have cost.
func (p *plan) rest(after *backlog, busy time.Duration) {
	for _, b := range p.backlogs() {
		if b == after || b == p.details() {
			b.NotBefore = latest(b.NotBefore, p.Attempted).Add(busyShare * busy)
		}
	}
}

// wait puts a backlog off for some time, but not past the hourly step.
func (p *plan) wait(b *backlog, delay time.Duration) {
	b.NotBefore = latest(b.NotBefore, earliest(p.Attempted.Add(delay), p.hourly()))
}

// hourly returns when the next hour is read.
func (p *plan) hourly() time.Time {
	slot := history.Hour.Floor(p.Attempted).Add(settle + schedule.Slot(p.Life.ClusterID, spread))
	if slot.After(p.Attempted) {
		return slot
	}
	return slot.Add(time.Hour)
}

// forget drops all that is left to read.
func (p *plan) forget() {
	p.NodeTime = store.Backlog{}
	p.Details = store.Backlog{}
	p.Gaps = nil
	p.forgetProbes()
}

func (p *plan) forgetProbes() { p.Probes = store.Backlog{} }

// giveUp is for a cluster whose Prometheus is gone for good. If it comes back after all, it starts afresh.
func (p *plan) giveUp() {
	p.lost = p.NodeTime.Unread
	p.Planned = history.Span{}
	p.forget()
}

// schedule sets when the next step is due, and up to when nothing of the bill is left to read.
func (p *plan) schedule() {
	due := p.hourly()
	for _, b := range p.backlogs() {
		if len(b.Unread) == 0 {
			b.Failures = 0
			b.Obstacle = ""
		}
		if at := latest(b.NotBefore, p.Attempted); at.Before(due) && p.turn(at) != nil {
			due = at
		}
	}
	p.Due = &due
	p.Settled = earliest(slices.Concat(p.NodeTime.Unread, p.Probes.Unread, p.Gaps, []time.Time{p.Planned.End})...)
	if p.Life.Ended == nil || len(p.NodeTime.Unread)+len(p.Probes.Unread) > 0 {
		return
	}

	p.Settled = *p.Life.Ended
	lastChance := p.Life.Ended.Add(mayReturnWithin)
	switch {
	case len(p.lost) > 0 && lastChance.After(p.Attempted):
		p.Settled = earliest(p.lost...)
		p.Due = &lastChance
	case len(p.Details.Unread) == 0:
		p.Due = nil
	}
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }
