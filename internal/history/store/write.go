package store

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// Update is what one step has learnt of a cluster.
type Update struct {
	Life history.Life
	// Hours are in order. Each improves the one that is stored.
	Hours []history.Period
	// LifeChanged fits the stored hours to the life again.
	LifeChanged bool
	// ReopenSince, unless it is zero, lets the final months from then on change.
	ReopenSince time.Time
	Now         time.Time
}

// Put stores hours, and brings all that is made of them up to date: days, months, outages, the fleet's trend, and the cluster's load and growth.
// It should be the last thing in its transaction, which holds up other clusters' from then on.
func (s Store) Put(ctx context.Context, u Update) error {
	if err := s.queries.ClusterLock(ctx, u.Life.ClusterID); err != nil {
		return failed("wait for another process that stores this cluster", err)
	}
	finalBefore, err := s.reopen(ctx, u)
	if err != nil {
		return err
	}
	w := writer{Store: s, life: u.Life, finalBefore: finalBefore}
	var touched history.Span
	if n := len(u.Hours); n > 0 {
		touched = history.Span{Start: u.Hours[0].Start, End: u.Hours[n-1].Span().End}
	}
	if u.LifeChanged {
		touched = history.Span{End: history.Hour.Ceil(u.Now)}
	}
	if !touched.Empty() {
		if err := w.merge(ctx, touched, u); err != nil {
			return err
		}
	}
	if err := s.putLoad(ctx, u.Life.ClusterID, u.Now); err != nil {
		return err
	}
	if err := s.putGrowth(ctx, u.Life, u.Now); err != nil {
		return err
	}
	// All writers take these rows in one order, hours before days and oldest first, and so cannot deadlock.
	if len(w.levels) == 0 {
		return nil
	}
	return failed("add to the fleet's trend", s.queries.FleetLevelAdd(ctx, w.levels).Close())
}

// periods has those of one unit by their start.
type periods map[time.Time]history.Period

func (all periods) starts() []time.Time { return slices.SortedFunc(maps.Keys(all), time.Time.Compare) }

// folded returns the days of some hours, or the months of some days.
func (all periods) folded(unit history.Unit, life history.Span) periods {
	parts := map[time.Time][]history.Period{}
	wholes := periods{}
	for _, start := range all.starts() {
		parts[unit.Floor(start)] = append(parts[unit.Floor(start)], all[start])
	}
	for start, each := range parts {
		wholes[start] = history.Fold(unit, start, life, each)
	}
	return wholes
}

type writer struct {
	Store
	life history.Life
	// finalBefore is the time before which no bill may change.
	finalBefore time.Time
	levels      []db.FleetLevelAddParams
}

func (w *writer) merge(ctx context.Context, touched history.Span, u Update) error {
	life := w.life.Whole()
	before, err := w.stored(ctx, history.Hour, history.Day.Covering(touched))
	if err != nil {
		return err
	}
	after := periods{}
	for start, hour := range before {
		if !start.Before(w.finalBefore) {
			hour = hour.Fitted(life)
		}
		if !hour.Blank() {
			after[start] = hour
		}
	}
	for _, hour := range u.Hours {
		if hour.Start.Before(w.finalBefore) {
			hour = hour.WithoutBill(after[hour.Start])
		}
		if improved := after[hour.Start].Improved(hour); !improved.Blank() {
			after[hour.Start] = improved
		}
	}

	if err := w.putOutages(ctx, before, after); err != nil {
		return err
	}

	for _, unit := range []history.Unit{history.Day, history.Month} {
		// A life that ends in an hour with no row changes that day all the same.
		if changed, err := w.replace(ctx, before, after); err != nil || (!changed && !u.LifeChanged) {
			return err
		}
		was := before.folded(unit, life)
		is := after.folded(unit, life)
		before, err = w.stored(ctx, unit, history.Month.Covering(touched))
		if err != nil {
			return err
		}
		after = maps.Clone(before)
		for _, start := range slices.Concat(was.starts(), is.starts()) {
			// A day may be older than its hours, if they had been deleted and are now read again.
			if before[start].Known() == was[start].Known() || is[start].Better(before[start]) {
				after[start] = is[start]
			}
		}
		maps.DeleteFunc(after, func(_ time.Time, p history.Period) bool { return p.Blank() })
	}
	_, err = w.replace(ctx, before, after)
	return err
}

func (w *writer) stored(ctx context.Context, unit history.Unit, within history.Span) (periods, error) {
	list, err := w.Periods(ctx, history.Piece{Unit: unit, Span: within}, w.life.ClusterID)
	byStart := make(periods, len(list))
	for _, period := range list {
		byStart[period.Start] = period
	}
	return byStart, err
}

// replace writes the differences, and notes what they add to the fleet.
func (w *writer) replace(ctx context.Context, before, after periods) (changed bool, _ error) {
	both := maps.Clone(before)
	maps.Copy(both, after)
	var rows []db.PeriodUpsertParams
	for _, start := range both.starts() {
		was := before[start]
		is := after[start]
		unit := both[start].Unit
		if reflect.DeepEqual(was, is) {
			continue
		}
		changed = true
		if !is.Blank() {
			rows = append(rows, rowOf(w.life.ClusterID, is))
		} else if err := w.queries.PeriodDelete(ctx, db.PeriodDeleteParams{Unit: string(unit), ClusterID: w.life.ClusterID, Start: start}); err != nil {
			return false, failed("delete history outside the cluster's life", err)
		}
		if unit != history.Month && is.Level() != was.Level() {
			level := is.Level()
			added := db.FleetLevelAddParams{Unit: string(unit), Start: start}
			level.Add(was.Level(), -1)
			for _, number := range level.Numbers() {
				added.Numbers = append(added.Numbers, *number)
			}
			w.levels = append(w.levels, added)
		}
	}
	if len(rows) == 0 {
		return changed, nil
	}
	return changed, failed("store the history", w.queries.PeriodUpsert(ctx, rows).Close())
}

// DeleteSome deletes a batch of the periods that begin before a time, and reports whether there may be more.
// It spares the hours of a day, and the days of a month, in which their cluster moved: only they can tell its seeds apart.
func (s Store) DeleteSome(ctx context.Context, unit history.Unit, before time.Time) (more bool, _ error) {
	whole := history.Month
	if unit == history.Hour {
		whole = history.Day
	}
	deleted, err := s.queries.PeriodDeleteBefore(ctx, db.PeriodDeleteBeforeParams{Unit: string(unit), Whole: string(whole), Cutoff: before})
	return deleted > 0, failed("delete old history", cmp.Or(err, s.queries.FleetLevelDeleteBefore(ctx, db.FleetLevelDeleteBeforeParams{Unit: string(unit), Cutoff: before})))
}
