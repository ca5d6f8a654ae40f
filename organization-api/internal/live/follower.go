package live

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
)

// refreshWait is how long a push waits for a refresh before it repeats the last range.
const refreshWait = 2 * time.Second

// Follower holds one stream's histories, so that a range is read at most once per step.
type Follower struct {
	reader  *Reader
	rangeAt func(time.Time) shootmetrics.Range

	shown cachedRange
	// next delivers the refresh that is under way, and is nil if none is.
	next chan cachedRange
}

// cachedRange is one range as the clusters answered it, so their samples line up.
type cachedRange struct {
	over  shootmetrics.Range
	begun time.Time
	held  map[uuid.UUID]heldHistory
}

type heldHistory struct {
	History
	asked time.Time
}

// Follow returns a Follower of the range that rangeAt gives for each moment.
func (r *Reader) Follow(rangeAt func(time.Time) shootmetrics.Range) *Follower {
	return &Follower{reader: r, rangeAt: rangeAt}
}

// History is Reader.History, asking only the clusters that are due. Only the first
// call waits for slow clusters. A later refresh goes on until it is done or ctx ends.
func (f *Follower) History(ctx context.Context, scope Scope) []History {
	if f.next == nil {
		next, shown := make(chan cachedRange, 1), f.shown
		go func() { next <- f.refresh(ctx, scope, shown) }()
		f.next = next
	}
	var giveUp <-chan time.Time
	if f.shown.held != nil {
		giveUp = time.After(refreshWait)
	}
	select {
	case f.shown = <-f.next:
		f.next = nil
	case <-giveUp:
	}

	histories := make([]History, len(scope.Clusters))
	for i, cluster := range scope.Clusters {
		histories[i] = History{Cluster: cluster, Obstacle: Unreachable}
		if held, known := f.shown.held[cluster.ID]; known {
			histories[i] = held.History
		}
	}
	return histories
}

// refresh returns the cachedRange that follows last, and leaves last as it is.
func (f *Follower) refresh(ctx context.Context, scope Scope, last cachedRange) cachedRange {
	now := time.Now()
	next := cachedRange{over: last.over, begun: last.begun, held: maps.Clone(last.held)}
	// A range that had ended by the last refresh can gain nothing from another.
	if over := f.rangeAt(now); last.held == nil || (now.Sub(last.begun) >= over.Step && over.End.After(last.begun)) {
		next = cachedRange{over: over, begun: now, held: map[uuid.UUID]heldHistory{}}
	}

	due := Scope{Project: scope.Project, Clusters: slices.DeleteFunc(slices.Clone(scope.Clusters), func(cluster Cluster) bool {
		held, known := next.held[cluster.ID]
		if !known || held.Obstacle == NotReady || held.Obstacle == Ambiguous {
			return false // no request has been made
		}
		// A failure waits its step too: the range itself may be what overloads that Prometheus.
		return held.Obstacle == None || now.Sub(held.asked) < next.over.Step
	})}
	for _, history := range f.reader.History(ctx, due, next.over) {
		next.held[history.Cluster.ID] = heldHistory{History: history, asked: now}
	}
	return next
}
