package pages

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/history"
)

func TestMissingClustersAreNeverDrawnAsADip(t *testing.T) {
	// point has 1,000 monitored clusters, of which some have data.
	point := func(known, nodes, notMonitored int64) history.Point {
		p := history.Point{Span: history.Hour.Around(time.Unix(0, 0)), Life: 60 * (1000 + notMonitored), NotMonitored: 60 * notMonitored}
		p.Capacity, p.Nodes = history.Basis{Known: 60 * known, Life: 60 * known}, 60*nodes
		return p
	}
	whole := point(1000, 5000, 0)
	for name, c := range map[string]struct {
		point history.Point
		drawn bool
	}{
		"the fleet shrinks":            {point(1000, 3000, 0), true},
		"one small cluster is missing": {point(999, 4998, 0), true},
		"one large cluster is missing": {point(999, 4000, 0), false},
		"many are missing":             {point(900, 5000, 0), false},
		"all are missing":              {point(0, 0, 0), false},
		"testing clusters come and go": {point(1000, 4000, 200), true},
	} {
		assert.Equal(t, []bool{c.drawn, true, c.drawn, true}, onLine([]history.Point{c.point, point(1000, 5000, 10), c.point, whole}, measure{of: history.Point.MeanNodes}), name)
	}
}
