// Package history reads each cluster's past from its Prometheus, hour by hour, and stores it.
//
// A cluster takes turns, each of at most one request. What is left to read is stored with
// the hours, so a restart loses nothing. Two processes that take the same turn only waste a request.
package history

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
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/historystore"
	"github.com/fleetview-dev/fleetview/internal/shoots"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Keeper keeps the history of all clusters.
type Keeper struct {
	// Store should have connections of its own, so that no snapshot waits for one.
	Store    *store.Store
	Resolver *promresolver.Resolver
	// Backfill is how far back hours are read, and Retention how long days are kept.
	Backfill, Retention time.Duration
	// Timeout bounds one request.
	Timeout time.Duration
}

// occasion is why a cluster has a turn.
type occasion int

const (
	scheduled occasion = iota
	// A person has asked. The first turn also tries the recent gaps, or with fromScratch all hours.
	asked
	fromScratch
	askedGoingOn
)

// Result describes one turn.
type Result struct {
	// Requested means that the shoot was asked.
	Requested bool
	// Hours counts those that left the backlog, and Left those still in it.
	Hours, Left int
	// More means that the next turn is due at once.
	More bool
	// Obstacle says why nothing could be read. Kind is set if that is a failure.
	Obstacle, Advice string
	Kind             fleet.FailureKind
}

func (k *Keeper) reach(now time.Time) time.Time {
	return fleet.History{Now: now, Backfill: k.Backfill}.Reach()
}

// turn fails only if the database does, or ctx ends.
func (k *Keeper) turn(ctx context.Context, cluster uuid.UUID, why occasion) (Result, error) {
	last, next, err := k.Store.StartTurn(ctx, cluster)
	if err != nil {
		return Result{}, err
	}
	sleeps, err := k.Store.Sleeps(ctx, cluster)
	if err != nil {
		return Result{}, err
	}
	p, now := plan{next}, next.Attempted
	reach := fleet.Span{Start: k.reach(now), End: fleet.Hour.Floor(now)}
	switch why {
	case scheduled:
		reach.End = fleet.Hour.Floor(now.Add(-settle))
	case fromScratch:
		p.Planned = fleet.Span{}
	}
	if p.extend(last, reach); why == asked {
		p.retryGaps()
	}
	before, learnt := len(p.Unread), p.slept(sleeps)

	var result Result
	if span := p.next(); span.Empty() {
		p.Failures, p.Obstacle = 0, ""
	} else if result = k.read(ctx, &p, span, sleeps, learnt); ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	result.Hours, result.Left = before-len(p.Unread), len(p.Unread)
	p.schedule(result.More)
	return result, k.Store.EndTurn(ctx, p.Turn, historystore.Update{
		Life: p.Life, Now: now, LifeChanged: !last.Attempted.IsZero() && last.Life.Whole() != p.Life.Whole(),
		Hours: slices.SortedFunc(maps.Values(learnt), func(a, b fleet.Period) int { return a.Start.Compare(b.Start) }),
	})
}

// slept returns the unread hours in which the cluster was seen asleep. Those that it slept through need no request.
func (p *plan) slept(sleeps []fleet.Span) map[time.Time]fleet.Period {
	hours := map[time.Time]fleet.Period{}
	for _, start := range slices.Clone(p.Unread) {
		if hour := fleet.NewHour(start, p.Life.Whole(), sleeps, nil); hour.Hibernated > 0 {
			if hours[start] = hour; hour.Hibernated == hour.Life {
				p.have([]fleet.Period{hour})
			}
			p.noteRead(hour.Span())
		}
	}
	return hours
}

// noteRead lets a report account for the running hour, if that is being stored.
func (p *plan) noteRead(stored fleet.Span) {
	if stored.Contains(p.Attempted) {
		p.Life.LastRead = p.Attempted.Truncate(time.Minute)
	}
}

func (k *Keeper) read(ctx context.Context, p *plan, span fleet.Span, sleeps []fleet.Span, learnt map[time.Time]fleet.Period) (result Result) {
	ctx, cancel := context.WithTimeout(ctx, k.Timeout)
	defer cancel()
	var minutes []fleet.Minute
	target, until, err := k.target(ctx, p)
	if past := span.Within(p.Life.Whole()).Within(fleet.Span{End: until}); err == nil && !past.Empty() {
		minutes, err = shootmetrics.ReadMinutes(ctx, target.InBackground(), past.Start, past.End)
		result.Requested, err = !target.Shoot.Workerless, shoots.FailureOf(target, err)
	}

	kind := fleet.FailureKind(promresolver.KindOf(err))
	switch {
	case err == nil:
		var hours []fleet.Period
		for _, start := range hoursIn(span) {
			learnt[start] = fleet.NewHour(start, p.Life.Whole(), sleeps, minutes)
			hours = append(hours, learnt[start])
		}
		p.answered(hours)
		p.noteRead(span)
		result.More = len(p.Unread) > 0
		return result
	case kind == fleet.FailureNoShoot && p.Life.Ended != nil:
		p.giveUp()
		return result
	// Even if it gets a Prometheus later, that will not have these hours.
	case errors.Is(err, shoots.ErrNotMonitored):
		p.Unread, p.Gaps, p.Failures, p.Obstacle = nil, nil, 0, ""
		return result
	// The cluster has another turn when it wakes or turns ready.
	case errors.Is(err, shoots.ErrHibernated), kind == fleet.FailureNoShoot, target.Shoot.Creating, target.Shoot.Hibernating && !target.Central:
		p.Failures = 0
	default:
		result.More, result.Kind, result.Advice = p.failed(span, kind), kind, shoots.Advice(err)
	}
	p.Obstacle = text.Line(err.Error(), 500)
	result.Obstacle = p.Obstacle
	return result
}

// target returns where the cluster's past is, and up to when the series there are its own.
func (k *Keeper) target(ctx context.Context, p *plan) (target promresolver.Target, until time.Time, err error) {
	until = p.Attempted.Truncate(time.Minute)
	target, err = k.Resolver.Resolve(ctx, p.Life.ClusterID)
	if promresolver.KindOf(err) == promresolver.KindNoShoot && p.Life.Ended != nil {
		if gone, successor, found := k.Resolver.ResolveGone(p.TechnicalID); found {
			return gone, cmp.Or(successor.Truncate(time.Minute), until), nil
		}
	}
	if err != nil || target.Shoot.Workerless {
		return target, until, err
	}
	switch p.TechnicalID = target.Shoot.TechnicalID; {
	case target.Shoot.Testing:
		err = shoots.ErrNotMonitored
	// A shoot's own Prometheus is the last to fall asleep. A central store has its past even then.
	case target.Shoot.Hibernated && !target.Central:
		err = shoots.ErrHibernated
	}
	return target, until, err
}

// prune deletes whole days of hours and whole months of days, so that what is left adds up.
func (k *Keeper) prune(ctx context.Context, now time.Time, retention time.Duration) error {
	// A day is made from its hours, so they stay for as long as one of them may be read.
	hours := fleet.Day.Floor(now.Add(-max(fleet.HoursKept, k.Backfill+time.Hour)))
	return k.Store.DeleteHistory(ctx, hours, fleet.Month.Floor(now.Add(-retention-time.Hour)))
}

// survey lists the clusters, and stores how far behind history is.
func (k *Keeper) survey(ctx context.Context, now time.Time) (clusters []store.Reachable, backlog fleet.Backlog, err error) {
	if k.Backfill > 0 {
		if clusters, err = k.Store.ReachableClusters(ctx, k.reach(now)); err != nil {
			return nil, backlog, err
		}
	}
	for _, cluster := range clusters {
		if cluster.Blocked {
			backlog.Blocked += cluster.UnreadHours
		} else {
			backlog.Waiting += cluster.UnreadHours
		}
	}
	return clusters, backlog, k.Store.PutHistoryStatus(ctx, k.Backfill, backlog)
}
