package pages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

var trendRanges = []choice{{"7", "7 days"}, {"30", "30 days"}, {"365", "1 year"}}

// trendSection is the charts of a page, with a table of the same numbers.
type trendSection struct {
	history.Trend
	Here   link
	Ranges []choice
	// Charts is empty if nothing at all is known.
	Charts []chart
	// Rows are newest first, each with its time and then its cells.
	Rows    [][]string
	History history.Status
	// Uptime is the sum of the points, and UptimeLine draws them.
	Uptime     history.Availability
	UptimeLine line
}

func newTrendSection(ctx context.Context, r *store.Reader, request *http.Request, of store.Subject) (section trendSection, err error) {
	section.Here = here(request)
	section.Ranges = trendRanges
	length := history.DefaultTrend
	switch text := section.Here.Get("days"); text {
	case "", "30":
		section.Here = section.Here.With("days", "30")
	case "7", "365":
		days, _ := strconv.Atoi(text)
		length = time.Duration(days) * 24 * time.Hour
	default:
		return section, store.Invalid("days", errors.New("it takes 7, 30 or 365"))
	}
	over, err := history.TrendRange(new(r.Now.Add(-length)), nil, r.Now)
	if err != nil {
		return section, err
	}
	section.History, err = r.History(ctx)
	if err != nil {
		return section, err
	}
	section.Trend, err = r.Trend(ctx, of, over)
	if slices.ContainsFunc(section.Points, func(p history.Point) bool { return p.MeanNodes().Value != nil }) {
		section.Charts = chartsOf(section.Trend)
		section.Rows = rowsOf(section.Trend)
	}
	section.addUptime()
	return section, err
}

// addUptime draws from the worst point up to 100%, so that a short outage shows as a dip.
func (t *trendSection) addUptime() {
	worst := 0.999
	for _, point := range t.Points {
		t.Uptime.Add(point.Availability())
		worst = min(worst, *cmp.Or(point.Availability().Share(), &worst))
	}
	above := measure{of: func(p history.Point) (mean history.Mean) {
		if share := p.Availability().Share(); share != nil {
			mean.Value = new(*share - worst)
		}
		return mean
	}}
	t.UptimeLine = above.draw(t.Points, placeIn(t.Piece), 1-worst)
}

// Steps counts its hours or days.
func (t trendSection) Steps() int {
	return placeIn(t.Piece)(history.Point{Span: history.Span{Start: t.End}})
}

// Length says how far it goes back.
func (t trendSection) Length() string { return t.Here.Get("days") + " days" }

func stepName(unit history.Unit, start time.Time) string {
	if unit == history.Hour {
		return start.Format("Mon 2 Jan, 15:04")
	}
	return start.Format("Mon 2 Jan 2006")
}

func chartsOf(trend history.Trend) []chart {
	memory := []measure{{"capacity", "first", history.Point.MeanMemory}, {"in use", "second", history.Point.MeanMemoryUsed}}
	memoryTitle := "Memory, GiB"
	perUnit := 1.0
	podsTitle := "Pods"
	if highest(trend.Points, memory) >= 2048 {
		memoryTitle = "Memory, TiB"
		perUnit = 1024
	}
	if slices.ContainsFunc(trend.Points, func(p history.Point) bool { return p.Approximate > 0 }) {
		podsTitle = "Pods, approximate"
	}
	return []chart{
		newChart("Nodes", trend, 1, measure{"", "first", history.Point.MeanNodes}),
		newChart("Cores", trend, 1, measure{"capacity", "first", history.Point.MeanCores}, measure{"in use", "second", history.Point.MeanCoresUsed}),
		newChart(memoryTitle, trend, perUnit, memory...),
		newChart(podsTitle, trend, 1, measure{"", "first", history.Point.MeanPods}),
	}
}

func rowsOf(trend history.Trend) (rows [][]string) {
	for _, p := range slices.Backward(trend.Points) {
		nodes := p.MeanNodes()
		use := p.MeanCoresUsed()
		pods := p.MeanPods()
		count := meanText(pods)
		if p.Approximate > 0 && pods.Value != nil && pods.Lacking == 0 {
			count = "≈" + count
		}
		rows = append(rows, []string{
			stepName(trend.Unit, p.Start), meanText(nodes), meanText(p.MeanCores()), meanText(p.MeanMemory()), percent(nodes.Coverage),
			meanText(use), meanText(p.MeanMemoryUsed()), percent(use.Coverage), count, percent(pods.Coverage),
		})
	}
	return rows
}

func meanText(m history.Mean) string {
	switch {
	case m.Value == nil:
		return dash
	case m.Lacking > 0:
		return "≥" + webui.Decimal(*m.Value)
	}
	return webui.Decimal(*m.Value)
}

// percent rounds down, so that only what is whole reads 100%.
func percent(share float64) string { return fmt.Sprintf("%.0f%%", math.Floor(100*share+1e-9)) }
