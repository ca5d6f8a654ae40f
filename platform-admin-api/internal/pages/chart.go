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
	// Unknown shades the steps that are not on the first line, from what is known of them upwards.
	Unknown string
	// Coverage is an area in a box of its own.
	Coverage string
	// AtLeast means that a line lacks clusters.
	AtLeast bool
}

type line struct{ Name, Class, Path string }

type tick struct{ At, Label, Anchor string }

// measure is a line before it is drawn.
type measure struct {
	name, class string
	of          func(history.Point) history.Mean
}

const (
	// tolerance is the share of the clusters that a point on a line may miss, beyond those that all points miss.
	tolerance = 0.005
	// visibleDip is the share by which a point must be lower than its neighbour for a reader to notice.
	visibleDip = 0.01
)

// onLine says which points may be drawn. One that misses more clusters than the best is lower for that reason alone, and must
// not look like a smaller fleet. A large fleet always misses a few, so a point may miss some more, unless it dips as well.
func onLine(points []history.Point, m measure) []bool {
	means := make([]history.Mean, len(points))
	drawn := make([]bool, len(points))
	best := 0
	share := func(i int) float64 { return means[i].Missing / max(means[i].Monitored, math.SmallestNonzeroFloat64) }
	for i, point := range points {
		means[i] = m.of(point)
		if means[i].Value != nil && (means[best].Value == nil || share(i) < share(best)) {
			best = i
		}
	}
	for _, step := range []int{-1, 1} {
		last := best
		for i := best; i >= 0 && i < len(means); i += step {
			dips := means[i].Missing > means[last].Missing && fleet.OrZero(means[i].Value) < (1-visibleDip)*fleet.OrZero(means[last].Value)
			alike := means[i].Missing <= means[best].Missing || share(i) <= share(best)+tolerance
			drawn[i] = means[i].Value != nil && alike && !dips
			if drawn[i] {
				last = i
			}
		}
	}
	return drawn
}

func newChart(title string, trend history.Trend, perUnit float64, measures ...measure) chart {
	step := trend.Unit.Around(trend.Start).End.Sub(trend.Start)
	c := chart{Title: title, Steps: int(trend.End.Sub(trend.Start) / step), Across: timeTicks(trend.Piece)}
	top := axisTop(highest(trend.Points, measures) / perUnit)
	for _, share := range []float64{0, 0.5, 1} {
		c.Up = append(c.Up, tick{At: fmt.Sprint(100-100*share, "%"), Label: webui.Decimal(share * top)})
	}

	var unknown, coverage strings.Builder
	for i, m := range measures {
		var path strings.Builder
		drawn := onLine(trend.Points, m)
		previous := -2
		for j, point := range trend.Points {
			x := int(point.Start.Sub(trend.Start) / step)
			mean := m.of(point)
			y := 100 - 100*fleet.OrZero(mean.Value)/perUnit/top
			c.AtLeast = c.AtLeast || (drawn[j] && mean.Lacking > 0)
			switch {
			case drawn[j] && x == previous+1:
				fmt.Fprintf(&path, "L%d.5 %.1f", x, y)
				previous = x
			case drawn[j]:
				fmt.Fprintf(&path, "M%d.5 %.1fh0", x, y) // the step of no length shows a lone point as a dot
				previous = x
			case i == 0:
				fmt.Fprintf(&unknown, "M%d 0h1V%.1fh-1z", x, y)
			}
			if i == 0 {
				fmt.Fprintf(&coverage, "M%d 100h1V%.0fh-1z", x, math.Ceil(100-100*mean.Coverage))
			}
		}
		c.Lines = append(c.Lines, line{m.name, m.class, path.String()})
	}
	c.Unknown = unknown.String()
	c.Coverage = coverage.String()
	return c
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
