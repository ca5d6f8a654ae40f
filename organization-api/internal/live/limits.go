package live

import (
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/budget"
)

const (
	// ScopeTimeout bounds a whole scope. Clusters whose turn has not come by then are marked.
	ScopeTimeout = 25 * time.Second

	currentTimeout = 10 * time.Second
	// A week of a large cluster is tens of millions of samples.
	historyTimeout = 20 * time.Second
)

// limit is how much of something all organizations may hold together, and how much one may.
type limit struct{ process, organization int64 }

var (
	// openRequests bounds the requests to clusters, and requestsToFailing those to clusters that were last slow to fail.
	openRequests      = limit{1024, 320}
	requestsToFailing = limit{256, 64}
	// keptBytes bounds the nodes and namespaces of current numbers. Views of a whole organization have as much again to themselves.
	keptBytes = limit{64 << 20, 32 << 20}
	// rangeCost bounds clusters times points, which is the work of reading. The default range of 300 clusters fits twice.
	rangeCost = limit{5_000_000, 1_250_000}
	// rangePoints bounds the points alone, which is the memory of the sums.
	rangePoints = limit{1_000_000, 150_000}
)

const (
	// An organization may start ranges of this cost a second, after a burst. That is a little less than the resolver
	// reads of one project, so that a range is refused at once and does not time out halfway.
	costPerSecond = 25_000
	costBurst     = 1_900_000
	// rangesPerCluster bounds what all viewers together add to the memory of one Prometheus.
	rangesPerCluster = 2
	// namespacesPerAnswer bounds an organization's answer, of which each takes a kilobyte.
	namespacesPerAnswer = 20_000
)

func (l limit) budget() *budget.Budget[uuid.UUID] {
	return budget.New[uuid.UUID](l.process, l.organization)
}
