// Package history reads each cluster's past from its Prometheus, hour by hour, and stores it.
//
// A cluster is read in steps, each of at most one request. What is left to read is stored with
// the hours, so a restart loses nothing. Two processes that take the same step only waste a request.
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

// Backfiller keeps the history of all clusters.
type Backfiller struct {
	// Store should have connections of its own, so that no snapshot waits for one.
	Store    *store.Store
	Resolver *promresolver.Resolver
	// Backfill is how far back hours are read, and Retention how long days are kept.
	Backfill, Retention time.Duration
	// Timeout bounds one request.
	Timeout time.Duration
}

// trigger is why a cluster has a step.
type trigger int

const (
	scheduled trigger = iota
	// A person has asked. The first step also tries the recent gaps, or with fromScratch all hours.
	asked
	fromScratch
	askedGoingOn
)

// Result describes one step.
type Result struct {
	// Requested means that the shoot was asked.
	Requested bool
	// Hours counts those that left the backlog, and Left those still in it.
	Hours, Left int
	// More means that the next step is due at once.
	More bool
	// Obstacle says why nothing could be read. Kind is set if that is a failure.
	Obstacle, Advice string
	Kind             fleet.FailureKind
}

func (b *Backfiller) backfillStart(now time.Time) time.Time {
	return fleet.History{Now: now, Backfill: b.Backfill}.Reach()
}

// backfillCluster fails only if the database does, or ctx ends.
func (b *Backfiller) backfillCluster(ctx context.Context, cluster uuid.UUID, why trigger) (Result, error) {
	last, next, err := b.Store.LoadHistoryProgress(ctx, cluster)
	if err != nil {
		return Result{}, err
	}
	sleeps, err := b.Store.Sleeps(ctx, cluster)
	if err != nil {
		return Result{}, err
	}
	p, now := plan{next}, next.Attempted
	window := fleet.Span{Start: b.backfillStart(now), End: fleet.Hour.Floor(now)}
	switch why {
	case scheduled:
		window.End = fleet.Hour.Floor(now.Add(-settle))
	case fromScratch:
		p.Planned = fleet.Span{}
	}
	if p.extend(last, window); why == asked {
		p.retryGaps()
	}
	before, learnt := len(p.Unread), p.hibernatedHours(sleeps)

	var result Result
	if span := p.next(); span.Empty() {
		p.Failures, p.Obstacle = 0, ""
	} else if result = b.read(ctx, &p, span, sleeps, learnt); ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	result.Hours, result.Left = before-len(p.Unread), len(p.Unread)
	p.schedule(result.More)
	return result, b.Store.SaveHistoryProgress(ctx, p.HistoryProgress, historystore.Update{
		Life: p.Life, Now: now, LifeChanged: !last.Attempted.IsZero() && last.Life.Whole() != p.Life.Whole(),
		Hours: slices.SortedFunc(maps.Values(learnt), func(a, b fleet.Period) int { return a.Start.Compare(b.Start) }),
	})
}

// hibernatedHours returns the unread hours in which the cluster was seen asleep. Those that it slept through need no request.
func (p *plan) hibernatedHours(sleeps []fleet.Span) map[time.Time]fleet.Period {
	hours := map[time.Time]fleet.Period{}
	for _, start := range slices.Clone(p.Unread) {
		if hour := fleet.NewHour(start, p.Life.Whole(), sleeps, nil); hour.Hibernated > 0 {
			if hours[start] = hour; hour.Hibernated == hour.Life {
				p.markStored([]fleet.Period{hour})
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

func (b *Backfiller) read(ctx context.Context, p *plan, span fleet.Span, sleeps []fleet.Span, learnt map[time.Time]fleet.Period) (result Result) {
	ctx, cancel := context.WithTimeout(ctx, b.Timeout)
	defer cancel()
	var minutes []fleet.Minute
	target, until, err := b.target(ctx, p)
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
		p.adjustRequestSize(hours)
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
	// The cluster is read again when it wakes or becomes ready.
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
func (b *Backfiller) target(ctx context.Context, p *plan) (target promresolver.Target, until time.Time, err error) {
	until = p.Attempted.Truncate(time.Minute)
	target, err = b.Resolver.Resolve(ctx, p.Life.ClusterID)
	if promresolver.KindOf(err) == promresolver.KindNoShoot && p.Life.Ended != nil {
		if gone, successor, found := b.Resolver.ResolveGone(p.TechnicalID); found {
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
func (b *Backfiller) prune(ctx context.Context, now time.Time, retention time.Duration) error {
	// A day is made from its hours, so they stay for as long as one of them may be read.
	hours := fleet.Day.Floor(now.Add(-max(fleet.HoursKept, b.Backfill+time.Hour)))
	return b.Store.DeleteHistory(ctx, hours, fleet.Month.Floor(now.Add(-retention-time.Hour)))
}

// listClusters also stores how far behind history is.
func (b *Backfiller) listClusters(ctx context.Context, now time.Time) (clusters []store.BackfillCluster, backlog fleet.Backlog, err error) {
	if b.Backfill > 0 {
		if clusters, err = b.Store.BackfillClusters(ctx, b.backfillStart(now)); err != nil {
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
	return clusters, backlog, b.Store.PutHistoryStatus(ctx, b.Backfill, backlog)
}
