package pages

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/webui"
)

// chart is a line chart. Its paths are in a box that is one unit wide for each step, and 100 high.
type chart struct {
	Title  string
	Steps  int
	Lines  []line
	Across []tick
	Up     []tick
	// Gaps marks the steps in which the clusters that are drawn lack data, in a box of its own.
	Gaps string
	// Values has a text for each step.
	Values []string
	// Dotted means that a line has such a part. NotMonitored means that all lack the clusters that have no Prometheus.
	Dotted, NotMonitored bool
}

// line has two paths. Bounds is where a point lacks a cluster, so that a dip there may be none.
type line struct{ Name, Class, Whole, Bounds string }

type tick struct{ At, Label, Anchor string }

// measure is a line before it is drawn.
type measure struct {
	name, class string
	of          func(history.Point) history.Mean
}

func newChart(title string, trend history.Trend, perUnit float64, measures ...measure) chart {
	step := trend.Unit.Around(trend.Start).End.Sub(trend.Start)
	c := chart{Title: title, Steps: int(trend.End.Sub(trend.Start) / step), Across: timeTicks(trend.Piece)}
	top := axisTop(highest(trend.Points, measures) / perUnit)
	for _, share := range []float64{0, 0.5, 1} {
		c.Up = append(c.Up, tick{At: fmt.Sprint(100-100*share, "%"), Label: webui.Decimal(share * top)})
	}

	place := placeIn(trend.Piece)
	for _, m := range measures {
		drawn := m.draw(trend.Points, place, top*perUnit)
		c.Lines = append(c.Lines, drawn)
		c.Dotted = c.Dotted || drawn.Bounds != ""
	}
	for i := range c.Steps {
		c.Values = append(c.Values, stepName(trend.Unit, trend.Start.Add(time.Duration(i)*step))+": no data")
	}
	for _, point := range trend.Points {
		c.Values[place(point)] = stepName(trend.Unit, point.Start) + ": " + valuesAt(point, perUnit, measures)
		if mean := measures[0].of(point); mean.Value == nil || mean.Coverage < wellCovered*(1-mean.Lacking) {
			c.Gaps += fmt.Sprintf("M%d 0h1v1h-1z", place(point))
		}
		c.NotMonitored = c.NotMonitored || point.NotMonitored > 0
	}
	return c
}

// placeIn returns what numbers the steps of a range.
func placeIn(over history.Piece) func(history.Point) int {
	step := over.Unit.Around(over.Start).End.Sub(over.Start)
	return func(point history.Point) int { return int(point.Start.Sub(over.Start) / step) }
}

// wellCovered allows for the minutes that each creation and each sleep leave unknown.
const wellCovered = 0.95

func valuesAt(point history.Point, perUnit float64, measures []measure) string {
	var parts []string
	for _, m := range measures {
		mean := m.of(point)
		if mean.Value == nil {
			parts = append(parts, strings.TrimSpace(m.name+" unknown"))
			continue
		}
		*mean.Value /= perUnit
		parts = append(parts, strings.TrimSpace(meanText(mean)+" "+m.name))
	}
	if coverage := measures[0].of(point).Coverage; coverage > 0 && coverage < 1 {
		parts = append(parts, percent(coverage)+" measured")
	}
	return strings.Join(parts, ", ")
}

// AllValues is for the script, and Last for a page without it.
func (c chart) AllValues() string { return strings.Join(c.Values, "|") }
func (c chart) Last() string      { return c.Values[len(c.Values)-1] }

// draw joins each known point to the one before. The line has a gap only where nothing is known.
func (m measure) draw(points []history.Point, place func(history.Point) int, top float64) line {
	var whole, bounds path
	var last spot
	for _, point := range points {
		mean := m.of(point)
		if mean.Value == nil {
			continue
		}
		at := spot{x: place(point), y: 100 - 100*(*mean.Value)/top, lacking: mean.LacksMonitored, known: true}
		from := last
		if !last.known || last.x != at.x-1 {
			from = at // a step of no length shows as a dot
		}
		if from.lacking || at.lacking {
			bounds.join(from, at)
		} else {
			whole.join(from, at)
		}
		last = at
	}
	return line{Name: m.name, Class: m.class, Whole: whole.String(), Bounds: bounds.String()}
}

// spot is a point in a chart's box.
type spot struct {
	x              int
	y              float64
	known, lacking bool
}

// path is the attribute d of an SVG path.
type path struct {
	strings.Builder
	end spot
}

func (p *path) join(from, to spot) {
	if from != p.end {
		fmt.Fprintf(p, "M%d.5 %.1f", from.x, from.y)
	}
	fmt.Fprintf(p, "L%d.5 %.1f", to.x, to.y)
	p.end = to
}

func highest(points []history.Point, measures []measure) (value float64) {
	for _, point := range points {
		for _, m := range measures {
			value = max(value, fleet.OrZero(m.of(point).Value))
		}
	}
	return value
}

// axisTop returns a round number above the value, whose half is round too.
func axisTop(value float64) float64 {
	magnitude := math.Pow(10, math.Floor(math.Log10(max(value, 1))))
	for _, factor := range []float64{2, 3, 4, 6, 8, 10} {
		if factor*magnitude > value {
			return factor * magnitude
		}
	}
	return value
}

func timeTicks(over history.Piece) []tick {
	length := over.End.Sub(over.Start)
	layout := "2 Jan"
	if length > 100*24*time.Hour {
		layout = "Jan 2006"
	}
	return []tick{
		{"0", over.Start.Format(layout), "start"}, {"50%", over.Start.Add(length / 2).Format(layout), "middle"},
		{"100%", over.End.Add(-time.Minute).Format(layout), "end"},
	}
}
