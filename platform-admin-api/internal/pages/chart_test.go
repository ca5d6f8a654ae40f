package pages

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/history"
)

func TestAChartDrawsAllThatIsKnownAndDotsEachLowerBound(t *testing.T) {
	// An hour has 10 monitored clusters, of which some have data.
	type hour struct{ known, nodes, notMonitored int64 }
	for name, c := range map[string]struct {
		hours         []hour
		whole, bounds string
	}{
		"the fleet shrinks":            {[]hour{{10, 50, 0}, {10, 20, 0}}, "M0.5 50.0L0.5 50.0L1.5 80.0", ""},
		"a testing cluster comes":      {[]hour{{10, 50, 0}, {10, 50, 1}}, "M0.5 50.0L0.5 50.0L1.5 50.0", ""},
		"only the last hour knows all": {[]hour{{8, 40, 0}, {8, 40, 0}, {10, 50, 0}}, "", "M0.5 60.0L0.5 60.0L1.5 60.0L2.5 50.0"},
		"another cluster is missing":   {[]hour{{9, 77, 0}, {9, 51, 0}}, "", "M0.5 23.0L0.5 23.0L1.5 49.0"},
		"one is missing for an hour":   {[]hour{{10, 50, 0}, {9, 10, 0}, {10, 50, 0}, {10, 50, 0}}, "M0.5 50.0L0.5 50.0M2.5 50.0L3.5 50.0", "M0.5 50.0L1.5 90.0L2.5 50.0"},
		"nothing is known for an hour": {[]hour{{10, 50, 0}, {0, 0, 0}, {10, 50, 0}}, "M0.5 50.0L0.5 50.0M2.5 50.0L2.5 50.0", ""},
	} {
		var points []history.Point
		for i, h := range c.hours {
			p := history.Point{Span: history.Hour.Around(time.Unix(int64(i)*3600, 0)), Life: 60 * (10 + h.notMonitored), NotMonitored: 60 * h.notMonitored}
			p.Capacity, p.Nodes = history.Basis{Known: 60 * h.known, Life: 60 * h.known}, 60*h.nodes
			points = append(points, p)
		}
		drawn := measure{of: history.Point.MeanNodes}.draw(points, func(p history.Point) int { return int(p.Start.Unix() / 3600) }, 100)
		assert.Equal(t, line{Whole: c.whole, Bounds: c.bounds}, drawn, name)
	}
}
