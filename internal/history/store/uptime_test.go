package store_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
)

// The kinds of a minute, in the order of a tally.
const (
	up = iota
	down
	hibernated
	unknown
)

type tally [4]int64

// timeline has the kind of each minute of days.
type timeline []int

func minute(n int) time.Time { return days.Start.Add(time.Duration(n) * time.Minute) }

// drawMinute favours the edges of hours, days and the month.
func drawMinute(t *rapid.T, label string) int {
	hour := rapid.OneOf(rapid.IntRange(1, 94), rapid.SampledFrom([]int{23, 24, 47, 48})).Draw(t, label+" hour")
	return 60*hour + rapid.IntRange(0, 59).Draw(t, label+" minute")
}

// drawTimeline repeats some runs, so that most hours have several kinds.
func drawTimeline(t *rapid.T) (line timeline) {
	var pattern timeline
	for _, kind := range rapid.Permutation([]int{up, up, down, hibernated, unknown}).Draw(t, "kinds") {
		for range rapid.IntRange(1, 30).Draw(t, "run") {
			pattern = append(pattern, kind)
		}
	}
	for n := range int(days.Minutes()) {
		line = append(line, pattern[n%len(pattern)])
	}
	return line
}

// update has all hours, as a collector reads them.
func (line timeline) update(life history.Life) historystore.Update {
	probes := history.Probes{Span: days, Minutes: make([]history.ProbedMinute, len(line))}
	var sleeps []history.Span
	for n, kind := range line {
		probes.Minutes[n].Probe = map[int]history.Probe{up: history.Up, down: history.Down}[kind]
		if kind == hibernated {
			sleeps = append(sleeps, history.Span{Start: minute(n), End: minute(n + 1)})
		}
	}
	u := historystore.Update{Life: life}
	for n := range 96 {
		read := history.NewHour(hour(n), life.Whole(), sleeps, nil)
		read.Serving = probes.In(hour(n))
		u.Hours = append(u.Hours, read)
	}
	return u
}

func tallyOf(a history.Availability) tally { return tally{a.Up, a.Down, a.Hibernated, a.Unknown} }

// availability is for a search that has found the clusters only in some months of the range.
func (w world) availability(t require.TestingT, within, found history.Span) history.AvailabilityReport {
	s := historystore.New(w.staff)
	lives, err := s.BilledLives(w.ctx, nil, within)
	require.NoError(t, err)
	lives = history.PartsWithin(lives, found, days.End)
	stored, err := s.Stored(w.ctx, lives, within.Within(found))
	require.NoError(t, err)
	usage := history.NewUsageReport(lives, within, stored, history.Status{Now: days.End})
	report, err := s.Availability(w.ctx, usage, lives, nil, 0, days.End)
	require.NoError(t, err)
	return report
}

func TestEachMinuteCountsForTheSeedOnWhichItBegan(t *testing.T) {
	w := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		life := history.Life{ClusterID: uuid.New(), Born: days.Start}
		w.reset(t, life)
		line := drawTimeline(t)
		seeds := map[time.Time]string{time.Unix(0, 0).UTC(): "a"}
		for range rapid.IntRange(1, 4).Draw(t, "moves") {
			at := minute(drawMinute(t, "move")).Add(rapid.SampledFrom([]time.Duration{0, 20 * time.Second}).Draw(t, "seconds"))
			seeds[at] = rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "seed")
		}
		for since, seed := range seeds {
			_, err := w.admin.Exec(w.ctx, "INSERT INTO fleetview.placements VALUES ($1, $2, $3)", life.ClusterID, since, seed)
			require.NoError(t, err)
		}
		require.NoError(t, w.put(line.update(life)))

		seedAt := func(at time.Time) string {
			var last time.Time
			for since := range seeds {
				if since.After(last) && !since.After(at) {
					last = since
				}
			}
			return seeds[last]
		}
		tallies := func(within history.Span) map[string]tally {
			bySeed := map[string]tally{}
			for n, kind := range line {
				if within.Contains(minute(n)) {
					sum := bySeed[seedAt(minute(n))]
					sum[kind]++
					bySeed[seedAt(minute(n))] = sum
				}
			}
			return bySeed
		}
		check := func(within history.Span) {
			for _, found := range []history.Span{history.Month.Covering(days), history.Month.Around(days.Start), history.Month.Around(days.End)} {
				got := map[string]tally{}
				for _, row := range w.availability(t, within, found).Seeds {
					got[row.Seed] = tallyOf(row.Availability)
				}
				require.Equal(t, tallies(within.Within(found)), got, "%v, found in %v", within, found)
			}
		}

		for seed, want := range tallies(days) {
			var inOutages int64
			row := w.admin.QueryRow(w.ctx, "SELECT coalesce(sum(minutes), 0) FROM fleetview.outages WHERE cluster_id = $1 AND seed = $2", life.ClusterID, seed)
			require.NoError(t, row.Scan(&inOutages))
			require.Equal(t, want[down], inOutages, seed)
		}
		first := rapid.IntRange(0, 95).Draw(t, "first")
		check(history.Span{Start: hour(first), End: hour(rapid.IntRange(first+1, 96).Draw(t, "end"))})
		for _, unit := range []history.Unit{history.Hour, history.Day} {
			require.NoError(t, w.with(func(s historystore.Store) error {
				_, err := s.DeleteSome(w.ctx, unit, days.End)
				return err
			}))
			check(history.Month.Around(days.Start))
			check(history.Month.Covering(days))
		}
		var hours int
		require.NoError(t, w.admin.QueryRow(w.ctx, "SELECT count(*) FROM fleetview.hours").Scan(&hours))
		require.LessOrEqual(t, hours, 24*(len(seeds)-1), "only the day of a move keeps its hours")
	})
}

func TestALifeThatShrinksKeepsExactlyTheMinutesAndOutagesInIt(t *testing.T) {
	w := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		life := history.Life{ClusterID: uuid.New(), Born: days.Start}
		w.reset(t, life)
		line := drawTimeline(t)
		require.NoError(t, w.put(line.update(life)))

		ended := drawMinute(t, "ended")
		born := rapid.IntRange(0, ended-1).Draw(t, "born")
		life.Born, life.Ended = minute(born), new(minute(ended))
		_, err := w.admin.Exec(w.ctx, "UPDATE fleetview.clusters SET created = $1, deleted = $2, live = false", life.Born, life.Ended)
		require.NoError(t, err)
		require.NoError(t, w.put(historystore.Update{Life: life, LifeChanged: true}))

		var want tally
		for _, kind := range line[born:ended] {
			want[kind]++
		}
		for _, within := range []history.Span{history.Hour.Covering(life.Whole()), days, history.Month.Covering(days)} {
			require.Equal(t, want, tallyOf(w.availability(t, within, history.Month.Covering(days)).Totals), within)
		}
		var inOutages int64
		require.NoError(t, w.admin.QueryRow(w.ctx, "SELECT coalesce(sum(minutes), 0) FROM fleetview.outages WHERE cluster_id = $1", life.ClusterID).Scan(&inOutages))
		require.Equal(t, want[down], inOutages)
	})
}

func TestALifeThatShrinksNeverKeepsNodeTimeFromOutsideIt(t *testing.T) {
	w := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		life := history.Life{ClusterID: uuid.New(), Born: days.Start}
		w.reset(t, life)
		// Prometheus has only the last minutes of the hour.
		first := rapid.IntRange(1, 59).Draw(t, "first")
		var measured []history.Minute
		probes := history.Probes{Span: history.Span{Start: minute(first), End: hour(1)}}
		for at := range probes.EachMinute() {
			measured = append(measured, history.Minute{Start: at, Figures: history.Figures{Machines: []history.Machines{{Type: "m", Nodes: 1}}}})
			probes.Minutes = append(probes.Minutes, history.ProbedMinute{Probe: history.Up})
		}
		read := history.NewHour(hour(0), life.Whole(), nil, measured)
		if rapid.Bool().Draw(t, "of an earlier release") {
			read.MeasuredBits = 0
		}
		if rapid.Bool().Draw(t, "probed") {
			read.Serving = probes.In(hour(0))
		}
		require.NoError(t, w.put(historystore.Update{Life: life, Hours: []history.Period{read}}))

		ended := rapid.IntRange(1, 59).Draw(t, "ended")
		life.Ended = new(minute(ended))
		_, err := w.admin.Exec(w.ctx, "UPDATE fleetview.clusters SET deleted = $1, live = false", life.Ended)
		require.NoError(t, err)
		require.NoError(t, w.put(historystore.Update{Life: life, LifeChanged: true}))
		require.Equal(t, [3]int64{0, 0, int64(ended)}, w.totals(t, days))
	})
}
