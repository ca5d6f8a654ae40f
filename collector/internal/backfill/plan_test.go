package backfill

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

const day = 24 * time.Hour

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

// shoot takes a cluster's steps on a clock of its own.
type shoot struct {
	last  store.HistoryProgress
	ended *time.Time
	// fits is the most that one step reads, or zero for all. Each takes busy.
	fits, busy time.Duration
	// gap has no samples.
	gap history.Span
	// fails says how a step goes. With dead, it fails at its first request.
	fails func(asked) fleet.FailureKind
	dead  bool
}

// asked is one step that has asked the shoot.
type asked struct {
	history.Span
	at      time.Time
	details bool
	// longest is how much time one of its requests covered.
	longest time.Duration
}

// until takes all steps that are due from one time up to another.
func (s *shoot) until(now, end time.Time) (steps []asked) {
	for ; now.Before(end); now = s.last.Due.Add(time.Second) {
		if s.last.Due != nil && s.last.Due.After(now) && !s.last.Attempted.After(now) && s.last.Life.Ended == s.ended {
			continue
		}
		facts := store.HistoryFacts{Now: now, Life: history.Life{ClusterID: uuid.Max, Born: noon.Add(-100 * day), Ended: s.ended}}
		next := &step{plan: (&Backfiller{Backfill: 30 * day}).planStep(s.last, facts, nil), learnt: map[time.Time]history.Period{}}
		if turn := next.turn(now); turn != nil {
			steps = append(steps, s.answer(next, turn))
			next.rest(turn, s.busy)
		}
		next.schedule()
		s.last = next.HistoryProgress
		if s.last.Due == nil {
			break
		}
	}
	return steps
}

func (s *shoot) answer(next *step, turn *backlog) asked {
	span := next.next(turn)
	a := asked{Span: span, at: next.Attempted, details: turn == next.details()}
	if s.fits > 0 {
		a.Start = latest(a.Start, a.End.Add(-s.fits))
	}
	a.longest = a.End.Sub(a.Start)
	if turn.Longest > 0 {
		a.longest = min(a.longest, turn.Longest)
	}
	if s.fails != nil && s.fails(a) != "" {
		effort := shootmetrics.Effort{Requests: map[bool]int{true: 1, false: 2}[s.dead], Last: a.longest}
		next.meet(&promresolver.Error{Kind: promresolver.Kind(s.fails(a)), Err: errors.New("it fails")}, turn, shootmetrics.Past{Effort: effort})
		return a
	}
	minutes := shootmetrics.Minutes{Since: a.Start}
	for start := range a.EachMinute() {
		if !s.gap.Contains(start) {
			minutes.Measured = append(minutes.Measured, history.Minute{Start: start})
		}
	}
	next.learn(turn, span, minutes)
	return a
}

func only(details bool, steps []asked) []asked {
	return slices.DeleteFunc(slices.Clone(steps), func(a asked) bool { return a.details != details })
}

func requireBackwards(t *testing.T, steps []asked, want history.Span) {
	t.Helper()
	reached := want.End
	for _, step := range steps {
		require.Equal(t, reached, step.End)
		reached = step.Start
	}
	require.Equal(t, want.Start, reached)
}

func TestAMonthIsReadNewestFirstAndItsBillBeforeAnyDetails(t *testing.T) {
	month := history.Span{Start: noon.Add(-30 * day), End: noon}
	for fits, want := range map[time.Duration]int{0: 30, 6 * time.Hour: 120, time.Hour: 720} {
		s := shoot{fits: fits}
		steps := s.until(noon.Add(20*time.Minute), noon.Add(time.Hour))
		require.Len(t, steps, 2*want)
		assert.Empty(t, only(true, steps[:want]))
		requireBackwards(t, steps[:want], month)
		requireBackwards(t, steps[want:], month)
	}
}

func TestCatchingUpKeepsAPrometheusBusyForATenthOfTheTime(t *testing.T) {
	for _, busy := range []time.Duration{time.Second, 17 * time.Second, 2 * time.Minute} {
		s := shoot{fits: time.Hour, busy: busy}
		steps := s.until(noon.Add(20*time.Minute), noon.Add(2*day))
		require.Greater(t, len(steps), 100)
		// An hour's node time may follow a step of details at once.
		for i, first := range steps {
			for n, last := range steps[i:min(i+50, len(steps))] {
				require.LessOrEqual(t, time.Duration(n-1)*busy, last.at.Sub(first.at)/10, "%s from step %d on", busy, i)
			}
		}
	}
}

func TestSteadyStateIsTwoStepsAnHourAndDowntimeLosesNothing(t *testing.T) {
	s := shoot{gap: history.Span{Start: noon.Add(90 * time.Minute), End: noon.Add(100 * time.Minute)}}
	s.until(noon.Add(20*time.Minute), noon.Add(time.Hour))
	steps := only(false, s.until(noon.Add(time.Hour), noon.Add(49*time.Hour)))
	assert.Len(t, steps, 48)
	again := slices.DeleteFunc(steps, func(a asked) bool { return a.Within(s.gap).Empty() })
	assert.Len(t, again, 4, "the gap is in the next two steps too, and in the day's long one")
	assert.Len(t, s.until(noon.Add(49*time.Hour), noon.Add(59*time.Hour)), 20)

	back := noon.Add(5*day + 30*time.Minute)
	steps = s.until(back, back.Add(time.Minute))
	missed := history.Span{Start: noon.Add(58 * time.Hour), End: noon.Add(5 * day)}
	requireBackwards(t, only(false, steps), missed)
	requireBackwards(t, only(true, steps), missed)
}

func TestAShootThatIsDownIsAskedOnceAnHourAndThenCaughtUpOn(t *testing.T) {
	s := shoot{dead: true, fails: func(asked) fleet.FailureKind { return fleet.FailureUnreachable }}
	assert.Less(t, len(s.until(noon.Add(20*time.Minute), noon.Add(3*time.Hour))), 12)
	assert.Len(t, s.until(noon.Add(3*time.Hour), noon.Add(27*time.Hour)), 24)
	s.fails = nil
	steps := only(false, s.until(noon.Add(27*time.Hour), noon.Add(28*time.Hour)))
	requireBackwards(t, steps, history.Span{Start: noon.Add(27*time.Hour - 30*day), End: noon.Add(27 * time.Hour)})
	assert.Len(t, steps, 30, "an outage does not shorten the requests")
}

func TestARequestThatIsTooSlowIsShortenedEvenBelowAnHour(t *testing.T) {
	// Prometheus's own timeout is a 503.
	for _, kind := range []fleet.FailureKind{fleet.FailureTimeout, fleet.FailureUnreachable} {
		s := shoot{fails: func(a asked) fleet.FailureKind {
			return map[bool]fleet.FailureKind{true: kind}[a.longest > 20*time.Minute]
		}}
		s.until(noon.Add(20*time.Minute), noon.Add(3*time.Hour))
		assert.Zero(t, s.last.UnreadHours(), kind)
	}
}

func TestDetailsThatCannotBeReadHoldUpNoBill(t *testing.T) {
	s := shoot{busy: 30 * time.Second, fails: func(a asked) fleet.FailureKind {
		return map[bool]fleet.FailureKind{true: fleet.FailureTimeout}[a.details]
	}}
	s.until(noon.Add(20*time.Minute), noon.Add(6*time.Hour))
	for _, step := range only(false, s.until(noon.Add(6*time.Hour), noon.Add(12*time.Hour))) {
		assert.WithinDuration(t, step.End, step.at, settle+spread)
	}
	assert.Equal(t, noon.Add(11*time.Hour), s.last.Settled)
	assert.Contains(t, s.last.Details.Obstacle, "node time is read")
}

func TestAnHourThatAlwaysFailsHoldsUpNoOtherAndCostsAboutOneStepAnHour(t *testing.T) {
	bad := noon.Add(-50 * time.Hour)
	for _, kind := range []fleet.FailureKind{fleet.FailureBadResponse, fleet.FailureTimeout} {
		s := shoot{fails: func(a asked) fleet.FailureKind { return map[bool]fleet.FailureKind{true: kind}[a.Contains(bad)] }}
		s.until(noon.Add(20*time.Minute), noon.Add(5*time.Hour))
		assert.Equal(t, []time.Time{bad}, s.last.NodeTime.Unread, kind)
		assert.Empty(t, s.last.Details.Unread, kind)
		assert.Equal(t, bad, s.last.Settled, kind)
		assert.InDelta(t, 22, len(only(false, s.until(noon.Add(5*time.Hour), noon.Add(15*time.Hour)))), 2, kind)
	}
}

func TestAGapIsSettledAfterADay(t *testing.T) {
	s := shoot{gap: history.Span{Start: noon.Add(-10 * time.Minute), End: noon}}
	s.until(noon.Add(20*time.Minute), noon.Add(23*time.Hour))
	assert.Equal(t, noon.Add(-time.Hour), s.last.Settled)
	s.until(noon.Add(23*time.Hour), noon.Add(25*time.Hour))
	assert.Equal(t, noon.Add(day), s.last.Settled)
}

func TestTheUnreadHoursOfAShootThatVanishesAreSettledOnlyAfterADay(t *testing.T) {
	kind := fleet.FailureUnreachable
	s := shoot{dead: true, fails: func(asked) fleet.FailureKind { return kind }}
	s.until(noon.Add(20*time.Minute), noon.Add(time.Hour))
	kind = fleet.FailureNoShoot
	s.ended = new(noon.Add(time.Hour))
	s.until(noon.Add(time.Hour), noon.Add(24*time.Hour))
	assert.Equal(t, noon.Add(time.Hour-30*day), s.last.Settled)
	assert.Zero(t, s.last.UnreadHours())
	s.until(noon.Add(24*time.Hour), noon.Add(26*time.Hour))
	assert.Equal(t, *s.ended, s.last.Settled)
	assert.Nil(t, s.last.Due)
}

func TestHoursThatWereReadByAFastClockAreReadAgain(t *testing.T) {
	s := shoot{busy: time.Second}
	s.until(noon.Add(20*time.Minute), noon.Add(150*time.Minute))
	steps := only(false, s.until(noon.Add(30*time.Minute), noon.Add(150*time.Minute)))
	require.NotEmpty(t, steps)
	assert.Equal(t, history.Hour.Around(noon), steps[len(steps)-2].Span)
	assert.Equal(t, history.Hour.Around(noon.Add(time.Hour)), steps[len(steps)-1].Span)
}
