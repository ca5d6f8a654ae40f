package history

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const day = 24 * time.Hour

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

// shoot takes a cluster's steps on a clock of its own.
type shoot struct {
	last store.HistoryProgress
	pods int64
	// gap has no samples, and fails says how a request goes.
	gap   fleet.Span
	fails func(fleet.Span) fleet.FailureKind
}

// until returns the requests of all steps that are due from one time up to another.
func (s *shoot) until(now, end time.Time) (requests []fleet.Span) {
	for ; now.Before(end); now = s.last.Due.Add(time.Second) {
		if s.last.Due != nil && s.last.Due.After(now) {
			continue
		}
		p := plan{s.last}
		p.Attempted, p.Life = now, fleet.Life{ClusterID: uuid.Max, Born: noon.Add(-100 * day)}
		p.extend(s.last, fleet.Span{Start: fleet.Hour.Floor(now.Add(-30 * day)), End: fleet.Hour.Floor(now.Add(-settle))})
		var more bool
		if span := p.next(); !span.Empty() {
			requests, more = append(requests, span), s.answer(&p, span)
		}
		p.schedule(more)
		s.last = p.HistoryProgress
	}
	return requests
}

func (s *shoot) answer(p *plan, span fleet.Span) (more bool) {
	if s.fails != nil && s.fails(span) != "" {
		return p.failed(span, s.fails(span))
	}
	var hours []fleet.Period
	for _, start := range hoursIn(span) {
		hour := fleet.Period{Start: start, Life: 60, Measured: 60 - fleet.Hour.Around(start).Within(s.gap).Minutes()}
		hour.Pods.Peak = s.pods
		hours = append(hours, hour)
	}
	p.adjustRequestSize(hours)
	return len(p.Unread) > 0
}

func requireBackwards(t *testing.T, requests []fleet.Span, want fleet.Span) {
	t.Helper()
	reached := want.End
	for _, request := range requests {
		require.Equal(t, reached, request.End)
		reached = request.Start
	}
	require.Equal(t, want.Start, reached)
}

func TestAMonthIsReadNewestFirstInRequestsThatFitTheCluster(t *testing.T) {
	for pods, want := range map[int64]int{100: 31, 2000: 181, 50_000: 718} {
		s := shoot{pods: pods}
		requests := s.until(noon.Add(20*time.Minute), noon.Add(time.Hour))
		requireBackwards(t, requests, fleet.Span{Start: noon.Add(-30 * day), End: noon})
		assert.Len(t, requests, want, "%d pods", pods)
	}
}

func TestSteadyStateIsOneRequestAnHourAndDowntimeLosesNothing(t *testing.T) {
	s := shoot{gap: fleet.Span{Start: noon.Add(90 * time.Minute), End: noon.Add(100 * time.Minute)}}
	s.until(noon.Add(20*time.Minute), noon.Add(time.Hour))
	requests := s.until(noon.Add(time.Hour), noon.Add(49*time.Hour))
	assert.Len(t, requests, 48)
	again := slices.DeleteFunc(requests, func(r fleet.Span) bool { return r.Within(s.gap).Empty() })
	assert.Len(t, again, 4, "the gap is in the next two requests too, and in the day's long one")

	back := noon.Add(5*day + 30*time.Minute)
	requireBackwards(t, s.until(back, back.Add(time.Minute)), fleet.Span{Start: noon.Add(48 * time.Hour), End: noon.Add(5 * day)})
}

func TestAShootThatKeepsFailingIsAskedOnceAnHourAndThenCaughtUpOn(t *testing.T) {
	s := shoot{fails: func(fleet.Span) fleet.FailureKind { return fleet.FailureUnreachable }}
	assert.Less(t, len(s.until(noon.Add(20*time.Minute), noon.Add(3*time.Hour))), 12)
	assert.Len(t, s.until(noon.Add(3*time.Hour), noon.Add(27*time.Hour)), 24)
	s.fails = nil
	requireBackwards(t, s.until(noon.Add(27*time.Hour), noon.Add(28*time.Hour)), fleet.Span{Start: noon.Add(27*time.Hour - 30*day), End: noon.Add(27 * time.Hour)})
}

func TestAnHourThatAlwaysFailsHoldsUpNoOtherAndCostsOneRequestAnHour(t *testing.T) {
	bad := noon.Add(-50 * time.Hour)
	for _, kind := range []fleet.FailureKind{fleet.FailureBadResponse, fleet.FailureTimeout} {
		s := shoot{fails: func(asked fleet.Span) fleet.FailureKind {
			return map[bool]fleet.FailureKind{true: kind}[asked.Contains(bad)]
		}}
		s.until(noon.Add(20*time.Minute), noon.Add(3*time.Hour))
		assert.Equal(t, []time.Time{bad}, s.last.Unread, kind)
		assert.Equal(t, bad, s.last.Life.Settled, kind)
		assert.Len(t, s.until(noon.Add(3*time.Hour), noon.Add(13*time.Hour)), 20, kind)
	}
}

func TestAGapIsSettledAfterADay(t *testing.T) {
	s := shoot{gap: fleet.Span{Start: noon.Add(-10 * time.Minute), End: noon}}
	s.until(noon.Add(20*time.Minute), noon.Add(23*time.Hour))
	assert.Equal(t, noon.Add(-time.Hour), s.last.Life.Settled)
	s.until(noon.Add(23*time.Hour), noon.Add(25*time.Hour))
	assert.Equal(t, noon.Add(day), s.last.Life.Settled)
}
