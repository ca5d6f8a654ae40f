package history

import (
	"slices"
	"time"
)

// Probe is what a minute says of an API server.
type Probe uint8

// The kinds. Unproven and NotProbed minutes are unknown.
const (
	NotProbed Probe = iota
	Up
	Down
	// Unproven means that the probe fails and has never succeeded, while the API server is well.
	Unproven
)

// ProbedMinute is what a control plane's own series say of one minute.
type ProbedMinute struct {
	Probe Probe
	// Well means that the API server answered others than the probe.
	Well     bool
	Requests ControlPlane
}

// Probes has each minute of a span, as Prometheus has it: Up, Down or NotProbed.
type Probes struct {
	Span
	Minutes []ProbedMinute
	// SucceededBefore is about the time before the span.
	SucceededBefore bool
	// ScaledDown means that Gardener wanted no API server at some time in it.
	ScaledDown bool
}

// FirstUp returns a time by which the probe had succeeded, or zero.
func (p Probes) FirstUp() time.Time {
	if p.SucceededBefore {
		return p.Start
	}
	if i := slices.IndexFunc(p.Minutes, func(m ProbedMinute) bool { return m.Probe == Up }); i >= 0 {
		return p.at(i)
	}
	return time.Time{}
}

func (p Probes) at(minute int) time.Time { return p.Start.Add(time.Duration(minute) * time.Minute) }

// Transitions says when an API server was not meant to answer.
type Transitions struct {
	Born time.Time
	// Sleeps are when it was seen hibernated, and Changes when it was being created, deleted, put to sleep or woken.
	Sleeps, Changes []Span
	// Hibernates means that it may also have slept in the times that were Unwatched.
	Hibernates bool
	Unwatched  []Span
}

// MaySleepAround reports whether a span's probes need a SleepMargin to be judged.
func (t Transitions) MaySleepAround(span Span) bool {
	return span.Widened(longestTransition+SleepMargin).touchesAny(t.Sleeps) || span.Widened(SleepMargin).touchesAny(t.Unwatched)
}

// explains reports whether a gap in the probes is a sleep. A dead seed leaves one too, so that takes some evidence.
func (t Transitions) explains(gap Span) bool {
	if gap.Minutes() < shortestSleep {
		return gap.touchesAny(t.Sleeps)
	}
	return gap.Widened(longestTransition).touchesAny(t.Sleeps) || (t.Hibernates && gap.touchesAny(t.Unwatched))
}

func (s Span) touchesAny(others []Span) bool {
	return slices.ContainsFunc(others, func(other Span) bool { return !other.Within(s).Empty() })
}

// Widened adds some time on each side.
func (s Span) Widened(by time.Duration) Span { return Span{s.Start.Add(-by), s.End.Add(by)} }

// The garden forgets a transition once it is over. These bound what one may excuse.
const (
	longestCreation   = 30 * time.Minute
	transitionMinutes = 15
	shortestSleep     = 5
	// longestTransition is how far a sleep's gap may begin before it was seen, or last after that.
	longestTransition = 30 * time.Minute
	// SleepMargin is how far on each side of a minute the probes bear on it.
	SleepMargin = (transitionMinutes + shortestSleep) * time.Minute
)

// Judge makes the failures unknown that are no outage. It changes the Minutes.
func (p Probes) Judge(t Transitions) {
	succeeded := p.SucceededBefore
	for i := range p.Minutes {
		minute := &p.Minutes[i]
		span := Span{p.at(i), p.at(i + 1)}
		// A Prometheus that has just started may scrape the probe first.
		well := minute.Well || p.Minutes[min(i+1, len(p.Minutes)-1)].Well
		switch {
		case asleepAt(span.Start, t.Sleeps):
			*minute = ProbedMinute{}
		case minute.Probe == Up:
			succeeded = true
		case minute.Probe != Down:
		case span.touchesAny(t.Changes), !succeeded && span.Start.Sub(t.Born) < longestCreation:
			minute.Probe = NotProbed
		case !succeeded && well:
			minute.Probe = Unproven
		}
	}
	t.Hibernates = t.Hibernates || p.ScaledDown
	p.excuseAroundSleeps(t)
}

// excuseAroundSleeps takes the failures just before and after one for the way there and back.
func (p Probes) excuseAroundSleeps(t Transitions) {
	var excused []int
	excuse := func(from, step int) {
		for n := range transitionMinutes {
			i := from + n*step
			if i < 0 || i >= len(p.Minutes) || p.Minutes[i].Probe != Down {
				return
			}
			excused = append(excused, i)
		}
	}
	for start := 0; start < len(p.Minutes); {
		end := start
		for end < len(p.Minutes) && p.Minutes[end].Probe == NotProbed {
			end++
		}
		if end > start && t.explains(Span{p.at(start), p.at(end)}) {
			excuse(start-1, -1)
			excuse(end, 1)
		}
		start = end + 1
	}
	for _, i := range excused {
		p.Minutes[i].Probe = NotProbed
	}
}

func asleepAt(minute time.Time, sleeps []Span) bool {
	return slices.ContainsFunc(sleeps, func(s Span) bool { return !minute.Before(s.Start) && !minute.Add(time.Minute).After(s.End) })
}

// In adds up the minutes that lie in an hour.
func (p Probes) In(hour time.Time) (s Serving) {
	var byProbe [Unproven + 1]MinuteBits
	for at := range Hour.Around(hour).Within(p.Span).EachMinute() {
		minute := p.Minutes[at.Sub(p.Start)/time.Minute]
		s.ControlPlane = s.ControlPlane.plus(minute.Requests)
		byProbe[minute.Probe] |= bitOf(at)
	}
	s.Uptime = UptimeOf(byProbe[Up], byProbe[Down], byProbe[Unproven])
	return s
}
