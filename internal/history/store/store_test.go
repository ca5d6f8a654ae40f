package store_test

import (
	"context"
	"flag"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "16") // the flags exist, and the command line still overrides them
	_ = flag.Set("rapid.checks", "25")
	pgtest.Main(m)
}

// All hours are in the four days around the end of October.
var days = history.Span{Start: time.Date(2025, 10, 30, 0, 0, 0, 0, time.UTC), End: time.Date(2025, 11, 3, 0, 0, 0, 0, time.UTC)}

type world struct {
	ctx                     context.Context
	admin, collector, staff *pgxpool.Pool
	organization            uuid.UUID
}

func newWorld(t *testing.T) world {
	t.Parallel()
	db := pgtest.Gardener(t)
	return world{t.Context(), db.Admin, db.Pool(t, database.LoginCollector), db.Pool(t, database.LoginStaffAPI), uuid.New()}
}

// reset leaves just these lives in the catalog, and no history.
func (w world) reset(t require.TestingT, lives ...history.Life) {
	_, err := w.admin.Exec(w.ctx, "DELETE FROM fleetview.periods; DELETE FROM fleetview.fleet_levels; DELETE FROM fleetview.clusters")
	require.NoError(t, err)
	_, err = w.admin.Exec(w.ctx, "INSERT INTO fleetview.organizations VALUES ($1, 'acme', '', false, false, true, now(), NULL, NULL, 1) ON CONFLICT DO NOTHING", w.organization)
	require.NoError(t, err)
	for i, life := range lives {
		_, err = w.admin.Exec(w.ctx, `INSERT INTO fleetview.clusters (id, organization_id, name, created, deleted, system, live, status, needs_attention, scheduled,
			counted, monitored, up_since, ready, updating, changed, node_pools, autoscale_min, autoscale_max, projects, number)
			VALUES ($1, $2, 'web', $3, $4, false, $4::timestamptz IS NULL, 'running', false, true, true, true, now(), true, false, now(), 0, 0, 0, 0, $5)`,
			life.ClusterID, w.organization, life.Born, life.Ended, i)
		require.NoError(t, err)
	}
}

func (w world) with(do func(historystore.Store) error) error {
	return pgx.BeginFunc(w.ctx, w.collector, func(tx pgx.Tx) error { return do(historystore.New(tx)) })
}

func (w world) put(u historystore.Update) error {
	u.Now = days.End
	return w.with(func(s historystore.Store) error { return s.Put(w.ctx, u) })
}

// totals returns the node-minutes, and the measured and unknown minutes.
func (w world) totals(t require.TestingT, within history.Span) (figures [3]int64) {
	require.NoError(t, w.with(func(s historystore.Store) error {
		lives, err := s.BilledLives(w.ctx, nil, within)
		require.NoError(t, err)
		report, err := s.Report(w.ctx, lives, within, history.Status{Now: days.End})
		figures = [3]int64{history.AllMachines(report.Totals.Machines).Nodes, report.Totals.Measured, report.Totals.Unknown}
		return err
	}))
	return figures
}

// requireOneTrend compares the fleet's sums with those of its only organization, which are made from the clusters' rows.
func (w world) requireOneTrend(t require.TestingT) {
	require.NoError(t, w.with(func(s historystore.Store) error {
		for _, unit := range []history.Unit{history.Hour, history.Day} {
			over := history.Piece{Unit: unit, Span: days}
			summed, err := s.Trend(w.ctx, historystore.Scope{}, over, history.Status{})
			require.NoError(t, err)
			fromRows, err := s.Trend(w.ctx, historystore.Scope{Organizations: []uuid.UUID{w.organization}}, over, history.Status{})
			require.NoError(t, err)
			require.Equal(t, fromRows, summed)
		}
		return nil
	}))
}

// requireOneMonth compares the two ways to a month's totals.
func (w world) requireOneMonth(t require.TestingT) {
	require.NoError(t, w.with(func(s historystore.Store) error {
		month, status := history.Month.Around(days.Start), history.Status{Now: days.End}
		lives, err := s.BilledLives(w.ctx, nil, month)
		require.NoError(t, err)
		whole, err := s.Report(w.ctx, lives, month, status)
		require.NoError(t, err)
		stored, err := s.Month(w.ctx, month)
		require.NoError(t, err)
		require.Equal(t, whole, history.NewUsageReport(lives, month, stored, status))
		stored, err = s.UntypedMonth(w.ctx, month)
		require.NoError(t, err)
		untyped := history.NewUsageReport(lives, month, stored, status)
		require.Equal(t, whole.Totals.Total(), untyped.Totals.Total())
		require.Equal(t, whole.Totals.Unknown, untyped.Totals.Unknown)
		types, err := s.MachineTypes(w.ctx, month)
		require.ElementsMatch(t, whole.Totals.Machines, types)
		return err
	}))
}

// reading has that many nodes in the first minutes of an hour.
func reading(life history.Life, start time.Time, minutes int, nodes int64) history.Period {
	measured := make([]history.Minute, minutes)
	for i := range measured {
		measured[i].Start, measured[i].Machines = start.Add(time.Duration(i)*time.Minute), []history.Machines{{Type: "m", Nodes: nodes}}
	}
	return history.NewHour(start, life.Whole(), nil, measured)
}

func hour(n int) time.Time { return days.Start.Add(time.Duration(n) * time.Hour) }

func TestReadingsInAnyOrderFromSeveralReplicasAddUp(t *testing.T) {
	w := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		minute := func(label string, from, to int) time.Time {
			return days.Start.Add(time.Duration(rapid.IntRange(from, to).Draw(t, label)) * time.Minute)
		}
		lives := []history.Life{{ClusterID: uuid.New(), Born: minute("born", -100, 2000)}, {ClusterID: uuid.New(), Born: days.Start, Ended: new(minute("ended", 2000, 5000))}}
		w.reset(t, lives...)

		// Cluster i has i+2 nodes. A minute is measured if any reading has it.
		measured := []map[time.Time]bool{{}, {}}
		var replicas errgroup.Group
		for range rapid.IntRange(1, 8).Draw(t, "updates") {
			i := rapid.IntRange(0, 1).Draw(t, "cluster")
			u, minutes := historystore.Update{Life: lives[i]}, rapid.IntRange(0, 60).Draw(t, "minutes")
			for first, n := rapid.IntRange(0, 65).Draw(t, "first"), 0; n < 30; n++ {
				u.Hours = append(u.Hours, reading(lives[i], hour(first+n), minutes, int64(i+2)))
				for m := range minutes {
					measured[i][hour(first+n).Add(time.Duration(m)*time.Minute)] = true
				}
			}
			replicas.Go(func() error { return w.put(u) })
			replicas.Go(func() error { return w.put(u) })
		}
		require.NoError(t, replicas.Wait())

		start := rapid.IntRange(-800, 90).Draw(t, "start")
		for _, within := range []history.Span{{Start: hour(start), End: hour(start + rapid.IntRange(1, 1600).Draw(t, "length"))}, history.Month.Around(days.Start), days} {
			var want [3]int64
			for i, life := range lives {
				for at := life.Born; at.Before(days.End) && (life.Ended == nil || at.Before(*life.Ended)); at = at.Add(time.Minute) {
					switch {
					case !within.Contains(at):
					case measured[i][at]:
						want[0], want[1] = want[0]+int64(i+2), want[1]+1
					default:
						want[2]++
					}
				}
			}
			require.Equal(t, want, w.totals(t, within), within)
		}
		w.requireOneMonth(t)
		w.requireOneTrend(t)
	})
}

func (w world) fullDays(t *testing.T) history.Life {
	u := historystore.Update{Life: history.Life{ClusterID: uuid.New(), Born: days.Start}}
	for n := range 96 {
		u.Hours = append(u.Hours, reading(u.Life, hour(n), 60, 1))
	}
	w.reset(t, u.Life)
	require.NoError(t, w.put(u))
	return u.Life
}

func TestDaysKeepTheSumsOfHoursThatAreGone(t *testing.T) {
	w := newWorld(t)
	life := w.fullDays(t)
	require.NoError(t, w.with(func(s historystore.Store) error {
		_, err := s.DeleteSome(w.ctx, history.Hour, hour(48))
		return err
	}))
	assert.Equal(t, [3]int64{0, 0, 60}, w.totals(t, history.Hour.Around(hour(47))))
	assert.Equal(t, [3]int64{60, 60, 0}, w.totals(t, history.Hour.Around(hour(48))))
	// A longer backfill brings one hour back, which is not all that its day had.
	require.NoError(t, w.put(historystore.Update{Life: life, Hours: []history.Period{reading(life, hour(3), 60, 1)}}))
	assert.Equal(t, [3]int64{2880, 2880, 0}, w.totals(t, history.Span{Start: hour(0), End: hour(48)}))
	assert.Equal(t, [3]int64{2880, 2880, 0}, w.totals(t, history.Month.Around(days.Start)))
}

func TestADeletionThatIsLearntLateTakesBackWhatCameAfterIt(t *testing.T) {
	w := newWorld(t)
	life := w.fullDays(t)
	life.Ended = new(hour(30).Add(20 * time.Minute))
	_, err := w.admin.Exec(w.ctx, "UPDATE fleetview.clusters SET deleted = $1, live = false", life.Ended)
	require.NoError(t, err)
	require.NoError(t, w.put(historystore.Update{Life: life, LifeChanged: true}))
	assert.Equal(t, [3]int64{1800, 1800, 20}, w.totals(t, history.Month.Covering(days)))
	w.requireOneTrend(t)
}

func TestALifeThatEndsInAnUnknownHourShortensItsDay(t *testing.T) {
	w := newWorld(t)
	life := history.Life{ClusterID: uuid.New(), Born: days.Start}
	w.reset(t, life)
	require.NoError(t, w.put(historystore.Update{Life: life, Hours: []history.Period{reading(life, hour(0), 60, 4)}}))
	life.Ended = new(hour(6))
	_, err := w.admin.Exec(w.ctx, "UPDATE fleetview.clusters SET deleted = $1, live = false", life.Ended)
	require.NoError(t, err)
	require.NoError(t, w.put(historystore.Update{Life: life, LifeChanged: true}))
	require.NoError(t, w.with(func(s historystore.Store) error {
		trend, err := s.Trend(w.ctx, historystore.Scope{}, history.Piece{Unit: history.Day, Span: days}, history.Status{})
		assert.Equal(t, new(1.0), trend.Points[0].MeanNodes().Value, "four nodes for a quarter of the day")
		return err
	}))
}

func TestNodeTimeAndDetailsEachKeepTheirBestReadingInAnyOrder(t *testing.T) {
	w := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		life := history.Life{ClusterID: uuid.New(), Born: days.Start}
		w.reset(t, life)
		want := reading(life, hour(0), 1, 1)
		require.NoError(t, w.put(historystore.Update{Life: life, Hours: []history.Period{want}}))
		for range rapid.IntRange(1, 6).Draw(t, "readings") {
			minutes := rapid.IntRange(0, 60).Draw(t, "minutes")
			next := reading(life, hour(0), minutes, 1)
			if rapid.Bool().Draw(t, "details") {
				next = history.Period{Unit: history.Hour, Start: hour(0)}
				next.Use.Minutes = int64(minutes)
			}
			require.NoError(t, w.put(historystore.Update{Life: life, Hours: []history.Period{next}}))
			want.Measured = max(want.Measured, next.Measured)
			want.Use.Minutes = max(want.Use.Minutes, next.Use.Minutes)
		}
		require.NoError(t, w.with(func(s historystore.Store) error {
			month, err := s.Periods(w.ctx, history.Piece{Unit: history.Month, Span: history.Month.Covering(days)}, life.ClusterID)
			require.Len(t, month, 1)
			require.Equal(t, []int64{want.Measured, want.Use.Minutes}, []int64{month[0].Measured, month[0].Use.Minutes})
			return err
		}))
	})
}

func TestAFinalMonthTakesOnlyDetails(t *testing.T) {
	w := newWorld(t)
	life := history.Life{ClusterID: uuid.New(), Born: days.Start}
	w.reset(t, life)
	require.NoError(t, w.put(historystore.Update{Life: life, Hours: []history.Period{reading(life, hour(0), 30, 1)}}))
	_, err := w.admin.Exec(w.ctx, `INSERT INTO fleetview.worker_heartbeats (name, beat, interval_seconds) VALUES ('catalog', '2025-11-02Z', 10);
		UPDATE fleetview.history_status SET passed = now(), reach_hours = 720`)
	require.NoError(t, err)
	require.NoError(t, w.with(func(s historystore.Store) error { return s.FinalizeMonths(w.ctx, false) }))
	october := history.Month.Around(days.Start)

	late := historystore.Update{Life: life, Hours: []history.Period{reading(life, hour(0), 60, 1), reading(life, hour(1), 60, 1), reading(life, hour(48), 60, 1)}}
	late.Hours[0].Use.Minutes = 30
	require.NoError(t, w.put(late))
	assert.Equal(t, [3]int64{30, 30, 2850}, w.totals(t, october))
	assert.Equal(t, [3]int64{90, 90, 5670}, w.totals(t, days))
	require.NoError(t, w.with(func(s historystore.Store) error {
		month, err := s.Periods(w.ctx, history.Piece{Unit: history.Month, Span: october}, life.ClusterID)
		assert.Equal(t, int64(30), month[0].Use.Minutes)
		return err
	}))

	late.ReopenSince = october.Start
	require.NoError(t, w.put(late))
	assert.Equal(t, [3]int64{120, 120, 2760}, w.totals(t, october))
}

func TestGrowthIsTheSameWhetherItIsKeptOrNot(t *testing.T) {
	w := newWorld(t)
	u := historystore.Update{Life: history.Life{ClusterID: uuid.New(), Born: days.End.AddDate(0, 0, -40)}}
	// It grows by one core each day.
	for n := range 40 * 24 {
		cores := []history.Machines{{Amounts: history.Amounts{Millicores: 60_000 * int64(n/24)}}}
		u.Hours = append(u.Hours, history.Period{Unit: history.Hour, Start: u.Life.Born.Add(time.Duration(n) * time.Hour), Life: 60, Measured: 60, Figures: history.Figures{Machines: cores}})
	}
	w.reset(t, u.Life)
	require.NoError(t, w.put(u))
	for now, before := range map[time.Time]float64{days.End: 15, days.End.Add(-time.Hour): 14} {
		require.NoError(t, w.with(func(s historystore.Store) error {
			growths, err := s.Growth(w.ctx, nil, now)
			assert.Equal(t, history.Growth{Before: before, After: before + 21, Compared: 1}, growths[w.organization])
			return err
		}))
	}
}

func TestAMonthThatAFastClockMadeFinalOpensAgain(t *testing.T) {
	t.Parallel()
	db := pgtest.WithClock(t)
	w := world{t.Context(), db.Admin, db.Pool(t, database.LoginCollector), db.Pool(t, database.LoginStaffAPI), uuid.New()}
	w.reset(t, history.Life{ClusterID: uuid.New(), Born: days.Start})
	finalBefore := func(clock time.Duration) (status, lives time.Time) {
		db.SetClock(t, clock)
		_, err := w.admin.Exec(w.ctx, `INSERT INTO fleetview.worker_heartbeats (name, beat, interval_seconds) VALUES ('catalog', now(), 10)
			ON CONFLICT (name) DO UPDATE SET beat = now(); UPDATE fleetview.history_status SET passed = now(), reach_hours = 720`)
		require.NoError(t, err)
		require.NoError(t, w.with(func(s historystore.Store) error { return s.FinalizeMonths(w.ctx, false) }))
		require.NoError(t, w.admin.QueryRow(w.ctx, "SELECT max(final_before), max(f.ended) FROM fleetview.cluster_pasts, fleetview.final_lives f").Scan(&status, &lives))
		return status.UTC(), lives.UTC()
	}
	ahead, _ := finalBefore(365 * 24 * time.Hour)
	require.True(t, ahead.After(time.Now()))
	status, lives := finalBefore(0)
	assert.Equal(t, []time.Time{history.Month.Floor(time.Now()), history.Month.Floor(time.Now())}, []time.Time{status, lives})
}
