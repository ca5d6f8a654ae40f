package live

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
)

// retryAfter keeps one failure from blanking a chart for a whole long step.
const retryAfter = time.Minute

// Follower holds one stream's histories, so that a range is read at most once per step.
type Follower struct {
	reader  *Reader
	rangeAt func(time.Time) shootmetrics.Range

	over      shootmetrics.Range
	refreshed time.Time
	held      map[uuid.UUID]heldHistory
}

type heldHistory struct {
	History
	asked time.Time
}

// Follow returns a Follower of the range that rangeAt gives for each moment.
func (r *Reader) Follow(rangeAt func(time.Time) shootmetrics.Range) *Follower {
	return &Follower{reader: r, rangeAt: rangeAt}
}

// History is Reader.History, asking only the clusters that are due. Between
// refreshes the range stays put, so that the samples of all clusters line up.
func (f *Follower) History(ctx context.Context, scope Scope) []History {
	now := time.Now()
	// A range that had ended by the last refresh can gain nothing from another.
	if over := f.rangeAt(now); f.held == nil || (now.Sub(f.refreshed) >= over.Step && over.End.After(f.refreshed)) {
		f.over, f.refreshed, f.held = over, now, map[uuid.UUID]heldHistory{}
	}

	due := Scope{Project: scope.Project, Clusters: slices.DeleteFunc(slices.Clone(scope.Clusters), func(cluster Cluster) bool {
		held, known := f.held[cluster.ID]
		return known && (held.Obstacle == None || now.Sub(held.asked) < retryAfter)
	})}
	for _, history := range f.reader.History(ctx, due, f.over) {
		f.held[history.Cluster.ID] = heldHistory{History: history, asked: now}
	}

	histories := make([]History, len(scope.Clusters))
	for i, cluster := range scope.Clusters {
		histories[i] = f.held[cluster.ID].History
	}
	return histories
}
