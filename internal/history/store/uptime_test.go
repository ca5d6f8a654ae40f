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

func (w world) availability(t require.TestingT, within history.Span) history.AvailabilityReport {
	s := historystore.New(w.staff)
	lives, err := s.BilledLives(w.ctx, nil, within)
	require.NoError(t, err)
	usage, err := s.Report(w.ctx, lives, within, history.Status{Now: days.End})
	require.NoError(t, err)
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
		require.NoError(t, w.put(line.update(life)))

		seeds := map[time.Time]string{time.Unix(0, 0).UTC(): "a"}
		for range rapid.IntRange(1, 4).Draw(t, "moves") {
			at := minute(drawMinute(t, "move")).Add(rapid.SampledFrom([]time.Duration{0, 20 * time.Second}).Draw(t, "seconds"))
			seeds[at] = rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "seed")
		}
		for since, seed := range seeds {
			_, err := w.admin.Exec(w.ctx, "INSERT INTO fleetview.placements VALUES ($1, $2, $3)", life.ClusterID, since, seed)
			require.NoError(t, err)
		}
		seedAt := func(at time.Time) string {
			var last time.Time
			for since := range seeds {
				if since.After(last) && !since.After(at) {
					last = since
				}
			}
			return seeds[last]
		}
		check := func(within history.Span) {
			want, got := map[string]tally{}, map[string]tally{}
			for n, kind := range line {
				if within.Contains(minute(n)) {
					sum := want[seedAt(minute(n))]
					sum[kind]++
					want[seedAt(minute(n))] = sum
				}
			}
			for _, row := range w.availability(t, within).Seeds {
				got[row.Seed] = tallyOf(row.Availability)
			}
			require.Equal(t, want, got, within)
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
			require.Equal(t, want, tallyOf(w.availability(t, within).Totals), within)
		}
		var inOutages int64
		require.NoError(t, w.admin.QueryRow(w.ctx, "SELECT coalesce(sum(minutes), 0) FROM fleetview.outages WHERE cluster_id = $1", life.ClusterID).Scan(&inOutages))
		require.Equal(t, want[down], inOutages)
	})
}
