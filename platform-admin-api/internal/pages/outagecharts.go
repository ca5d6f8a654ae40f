package pages

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

const (
	timelineStep  = 3 * time.Hour
	timelineSeeds = 15
	stripDays     = 30
)

// block is a rectangle in a chart, in percent of its width and its height.
type block struct {
	X, Y, Width, Height float64
	Tone                string
}

// mark is the bars for one step of time.
type mark struct {
	Bars       []block
	Text, Href string
}

type dayTick struct {
	X     float64
	Label string
}

// outageTimeline has a lane for each seed, where a tall bar is many clusters that were down together.
type outageTimeline struct {
	Lanes []lane
	Ticks []dayTick
	// Unlisted counts the seeds that have no lane, because others were hit harder.
	Unlisted int
}

type lane struct {
	Seed  string
	Marks []mark
	Most  int64
}

func newOutageTimeline(ctx context.Context, r *store.Reader, query store.OutageQuery, all link) (t outageTimeline, _ error) {
	bins, err := r.OutageBins(ctx, query, timelineStep)
	if err != nil || len(bins) == 0 {
		return t, err
	}
	x := func(at time.Time) float64 {
		return 100 * float64(at.Sub(*query.Start)) / float64(query.End.Sub(*query.Start))
	}
	most := slices.MaxFunc(bins, func(a, b store.OutageBin) int { return cmp.Compare(a.Clusters, b.Clusters) }).Clusters
	for i, bin := range bins {
		if i == 0 || bins[i-1].Seed != bin.Seed {
			t.Lanes = append(t.Lanes, lane{Seed: bin.Seed})
		}
		span := history.Span{Start: bin.Start, End: bin.Start.Add(timelineStep)}
		height := max(20, 100*float64(bin.Clusters)/float64(most))
		own := &t.Lanes[len(t.Lanes)-1]
		own.Most = max(own.Most, bin.Clusters)
		own.Marks = append(own.Marks, mark{
			Bars: []block{{X: x(span.Start), Y: 100 - height, Width: x(span.End) - x(span.Start), Height: height, Tone: "bad"}},
			Text: span.Start.UTC().Format("2 Jan, 15:04") + span.End.UTC().Format("–15:04 UTC: ") + webui.Number(bin.Clusters) + " down",
			Href: within(all, span).With("seed", bin.Seed).String(),
		})
	}
	slices.SortStableFunc(t.Lanes, func(a, b lane) int { return cmp.Compare(b.Most, a.Most) })
	t.Unlisted = max(0, len(t.Lanes)-timelineSeeds)
	t.Lanes = t.Lanes[:len(t.Lanes)-t.Unlisted]
	for at := *query.Start; x(at) < 90; at = at.AddDate(0, 0, 7) {
		t.Ticks = append(t.Ticks, dayTick{X: x(at), Label: at.Format("2 Jan")})
	}
	return t, nil
}

// strip is a cluster's last days.
type strip struct {
	Marks []mark
	First time.Time
	Total history.Availability
	All   link
}

func newStrip(ctx context.Context, r *store.Reader, cluster uuid.UUID) (s strip, _ error) {
	days, err := r.AvailableDays(ctx, cluster, stripDays)
	s.All = allOutages.With("cluster_id", cluster.String())
	for i, day := range days {
		s.First = days[0].Start
		s.Total.Add(day.Availability)
		if m := dayMark(day, i); len(m.Bars) > 0 {
			m.Href = within(s.All, day.Span).String()
			s.Marks = append(s.Marks, m)
		}
	}
	return s, err
}

// dayMark stacks the kinds of minute. A few that were down or unknown are drawn larger than they were, so that they show.
func dayMark(day store.AvailableDay, place int) (m mark) {
	const width = 100.0 / stripDays
	lived := float64(day.Up + day.Down + day.Unknown + day.Hibernated)
	var said []string
	top := 100.0
	for _, kind := range []struct {
		name, tone string
		minutes    int64
	}{{"down", "bad", day.Down}, {"unknown", "warn", day.Unknown}, {"hibernated", "idle", day.Hibernated}, {"up", "good", day.Up}} {
		if kind.minutes == 0 {
			continue
		}
		height := min(top, max(15, 100*float64(kind.minutes)/lived))
		top -= height
		m.Bars = append(m.Bars, block{X: float64(place) * width, Y: top, Width: 0.85 * width, Height: height, Tone: kind.tone})
		said = append(said, writeMinutes(kind.minutes)+" "+kind.name)
	}
	m.Text = day.Start.Format("2 Jan: ") + strings.Join(said, ", ")
	return m
}
