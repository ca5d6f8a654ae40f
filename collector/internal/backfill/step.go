package backfill

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/shoots"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Result describes one step.
type Result struct {
	Requests int
	// Hours counts those that left the backlog, and Left those still in it.
	Hours, Left int
	// More means that the next step is due at once.
	More bool
	// Obstacle says why nothing could be read. Kind is set if that is a failure.
	Obstacle, Advice string
	Kind             fleet.FailureKind
}

// step is a plan that is being carried out.
type step struct {
	*plan
	Result
	transitions history.Transitions
	learnt      map[time.Time]history.Period
	// timed has the hours whose node time it has read, detailed those whose details, and probed those whose probes alone.
	timed            []history.Period
	detailed, probed history.Span
	// abandon is set if the rest can never be read, and drops that from a plan.
	abandon func(*plan)
	// unseen means that the cluster lives, while this process knows of no Shoot for it.
	unseen bool
}

// takeStep fails only if the database does, or ctx ends. hand is nil for `collector run`.
func (b *Backfiller) takeStep(ctx context.Context, cluster uuid.UUID, hand *byHand) (Result, error) {
	last, facts, err := b.Store.LoadHistoryProgress(ctx, cluster)
	if err != nil {
		return Result{}, err
	}
	s := &step{plan: b.planStep(last, facts, hand), learnt: map[time.Time]history.Period{}}
	sleeps, err := b.Store.Sleeps(ctx, cluster)
	if err != nil {
		return Result{}, err
	}
	s.transitions = transitionsOf(facts, sleeps)
	before := s.UnreadHours()
	s.learnSleeps()
	if turn := s.turn(facts.Now); turn != nil {
		busy := b.read(ctx, s, turn)
		if hand == nil {
			s.rest(turn, busy)
		}
	}
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	s.schedule()
	s.Left = s.UnreadHours()
	s.Hours = max(0, before-s.Left)
	s.More = s.turn(facts.Now) != nil

	update := historystore.Update{
		Life: s.Life, Now: facts.Now, LifeChanged: !last.Attempted.IsZero() && last.Life.Whole() != s.Life.Whole(),
		Hours: slices.SortedFunc(maps.Values(s.learnt), func(a, b history.Period) int { return a.Start.Compare(b.Start) }),
	}
	if hand == nil {
		return s.Result, b.Store.SaveHistoryProgress(ctx, s.HistoryProgress, update)
	}
	if s.unseen { // it may merely be outside of this command's scope
		s.More = false
		return s.Result, nil
	}
	if hand.again {
		update.ReopenSince = history.Month.Floor(windowOf(facts.Now, b.Backfill).Start)
	}
	return s.Result, b.Store.SaveHistoryProgress(ctx, hand.share(s, last, facts), update)
}

func (b *Backfiller) planStep(last store.HistoryProgress, facts store.HistoryFacts, hand *byHand) *plan {
	if hand != nil {
		return hand.plan(last, facts, b.Backfill)
	}
	window := windowOf(facts.Now, b.Backfill)
	window.End = history.Hour.Floor(facts.Now.Add(-settle))
	return newPlan(last, facts, window)
}

// learnSleeps learns the unread hours in which the cluster was seen asleep. Those that it slept through need no request.
func (s *step) learnSleeps() {
	for _, start := range slices.Clone(s.NodeTime.Unread) {
		hour := history.NewHour(start, s.Life.Whole(), s.transitions.Sleeps, nil)
		if hour.Hibernated == 0 {
			continue
		}
		s.learnNodeTime(hour)
		if hour.Hibernated == hour.Life {
			s.timed = append(s.timed, hour)
			s.storedNodeTime(hour)
		}
	}
	s.dropSleptProbes(s.transitions.Sleeps)
}

// learnNodeTime lets a report account for the running hour, if it is that one.
func (s *step) learnNodeTime(hour history.Period) {
	s.learnt[hour.Start] = hour
	if hour.Span().Contains(s.Attempted) {
		s.Life.LastRead = s.Attempted.Truncate(time.Minute)
	}
}

// read asks for a backlog's next hours, and returns how long that kept the Prometheus busy.
func (b *Backfiller) read(ctx context.Context, s *step, turn *backlog) time.Duration {
	span := s.next(turn)
	target, until, err := b.target(ctx, s.plan, turn)
	past := shootmetrics.Past{Target: target.InBackground(), Timeout: b.Timeout, Longest: turn.Longest, Nodes: s.Nodes, FirstUp: s.FirstUp}
	lived := s.Life.Whole().Within(history.Span{End: until})
	if s.transitions.MaySleepAround(span) {
		past.Margins = lived
	}
	read := past.Details
	switch turn {
	case s.nodeTime():
		read = past.NodeTime
	case s.probes():
		read = past.Probes
	}
	var minutes shootmetrics.Minutes
	if asked := span.Within(lived); err == nil && !asked.Empty() {
		minutes, err = read(ctx, asked)
		err = shoots.FailureOf(target, err)
	}
	s.Requests = past.Requests
	s.Nodes = past.Nodes
	if err != nil {
		s.meet(err, turn, past)
	} else {
		s.learn(turn, span, minutes)
	}
	return past.Busy
}

// learn takes the answer for a span, which may cover only its newest hours.
func (s *step) learn(turn *backlog, span history.Span, minutes shootmetrics.Minutes) {
	span = span.Within(history.Span{Start: history.Hour.Floor(minutes.Since), End: span.End})
	probes := fleet.OrZero(minutes.Probes)
	s.noteUp(probes.FirstUp())
	probes.Judge(s.transitions)
	for _, start := range hoursIn(span) {
		hour := history.NewHour(start, s.Life.Whole(), s.transitions.Sleeps, minutes.Measured)
		hour.Serving = probes.In(start)
		switch turn {
		case s.details():
			s.learnt[start] = hour.OnlyDetails()
			s.detailed = span
		case s.probes():
			s.learnt[start] = s.learnt[start].Improved(history.Period{Unit: hour.Unit, Start: start, Life: hour.Life, Serving: hour.Serving})
			s.probed = span
			if s.lacksServing(hour) {
				s.noteGap(start)
			}
		default:
			s.learnNodeTime(hour)
			s.timed = append(s.timed, hour)
			s.storedNodeTime(hour)
		}
	}
	turn.succeeded(span)
}

// meet deals with whatever has kept a backlog from being read.
func (s *step) meet(obstacle error, turn *backlog, past shootmetrics.Past) {
	shoot := past.Target.Shoot
	kind := fleet.FailureKind(promresolver.KindOf(obstacle))
	switch {
	case kind == fleet.FailureNoShoot && s.Life.Ended != nil:
		s.abandon = (*plan).giveUp
		s.abandon(s.plan)
		return
	// Even if it gets a Prometheus later, that will not have these hours.
	case errors.Is(obstacle, shoots.ErrNotMonitored):
		s.abandon = (*plan).forget
		if shoot.Workerless {
			s.abandon = (*plan).forgetProbes
		}
		s.abandon(s.plan)
		return
	// The cluster is read again when it wakes or becomes ready.
	case errors.Is(obstacle, shoots.ErrHibernated), kind == fleet.FailureNoShoot, shoot.Creating, shoot.FallingAsleep && !past.Target.Central:
		s.unseen = kind == fleet.FailureNoShoot
		turn.Failures = 0
		s.wait(turn, time.Hour)
	default:
		s.Kind = kind
		s.Advice = shoots.Advice(obstacle)
		s.Nodes = 0
		s.wait(turn, turn.failed(kind, past.Effort))
	}
	turn.Obstacle = text.Line(obstacle.Error(), 500)
	switch turn {
	case s.details():
		turn.Obstacle = "node time is read, but not use, pods and requests: " + turn.Obstacle
	case s.probes():
		turn.Obstacle = "node time is read, but not the probes and the control plane: " + turn.Obstacle
	}
	s.Obstacle = turn.Obstacle
}

// target returns where the cluster's past is, and up to when the series there are its own.
func (b *Backfiller) target(ctx context.Context, p *plan, turn *backlog) (target promresolver.Target, until time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, b.Timeout)
	defer cancel()
	until = p.Attempted.Truncate(time.Minute)
	target, err = b.Resolver.Resolve(ctx, p.Life.ClusterID)
	if promresolver.KindOf(err) == promresolver.KindNoShoot && p.Life.Ended != nil {
		if gone, successor, found := b.Resolver.ResolveGone(p.TechnicalID); found {
			return gone, cmp.Or(successor.Truncate(time.Minute), until), nil
		}
	}
	if err != nil || (target.Shoot.Workerless && turn != p.probes()) {
		return target, until, err
	}
	p.TechnicalID = target.Shoot.TechnicalID
	switch {
	case !target.Shoot.Monitored():
		err = shoots.ErrNotMonitored
	// A shoot's own Prometheus is the last to fall asleep. A central store has its past even then.
	case target.Shoot.Asleep() && !target.Central:
		err = shoots.ErrHibernated
	}
	return target, until, err
}
