package shootmetrics

import "time"

// Prometheus opens every series that a selector matches anywhere in a range, and keeps it open until the query ends.
// It also sets room aside for each step of each series, however briefly that series lived.
// So a request's memory follows the distinct series in its range, and not those alive at once.
// These figures include garbage, and are fitted to the benchmark history-cost.
const (
	openSeriesBytes = 1300
	stepBytes       = 24
	// requestBytes is what one request may add to the heap.
	requestBytes = 115 << 20
	// mostSeries is how many a request for a single moment may open.
	mostSeries = requestBytes / (openSeriesBytes + stepBytes)
)

// ShortestRequest is the least time that a request covers. A shorter one would open the same series, because it looks back.
const ShortestRequest = 5 * time.Minute

// group is some parts that go into one request together.
type group struct {
	// series is how many they open, with each selector counted apart.
	series float64
	parts  []part
}

func groupOf(series float64, parts ...part) group { return group{series, parts} }

func partsOf(groups []group) (parts []part) {
	for _, g := range groups {
		parts = append(parts, g.parts...)
	}
	return parts
}

// pointsThatFit returns how many steps one request for all the groups may have. It is 0 if even one is too many.
func pointsThatFit(groups ...group) int {
	series := 1.0
	for _, g := range groups {
		series += g.series
	}
	return int(max(0, (requestBytes/series-openSeriesBytes)/stepBytes))
}

// bundle joins groups for as long as one request can take that many points of them.
// A group that is too large even alone is left to be cut by time.
func bundle(groups []group, points int) (bundles []group) {
	for _, g := range groups {
		last := len(bundles) - 1
		if last < 0 || pointsThatFit(bundles[last], g) < points {
			bundles = append(bundles, group{})
			last++
		}
		bundles[last].parts = append(bundles[last].parts, g.parts...)
		bundles[last].series += g.series
	}
	return bundles
}
