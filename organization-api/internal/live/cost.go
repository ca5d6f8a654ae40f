package live

import (
	"fmt"
	"time"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// OverBudgetError refuses a range. Its text is meant for the caller.
type OverBudgetError struct {
	Clusters, Points int
	// Step is the smallest that fits now, or 0 if none does.
	Step time.Duration
}

func (e *OverBudgetError) Error() string {
	advice := "close some streams, or try again later"
	if e.Step > 0 {
		advice = fmt.Sprintf("shorten the range, or set step_seconds to at least %.0f", e.Step.Seconds())
	}
	return fmt.Sprintf("there is no room now for a time series of %d points over %d clusters: %s", e.Points, e.Clusters, advice)
}

// reserveBudget takes the share of the budgets for a range that is about to be read. It needs the mutex, so that the room that it sees is still there.
func (r *Reader) reserveBudget(scope Scope, over shootmetrics.Range) (release func(), err error) {
	clusters, points := sizeOf(scope, over)
	if room := min(r.cost.Room(scope.Organization)/clusters, r.rate.Room(scope.Organization)/clusters, r.points.Room(scope.Organization)); points > room {
		refusal := &OverBudgetError{Clusters: len(scope.Clusters), Points: int(points)}
		if room > 0 {
			// A second more, for a range that grows until the caller asks again.
			refusal.Step = ((over.End.Sub(over.Start) + time.Second) / time.Duration(room)).Truncate(time.Second) + time.Second
		}
		return nil, refusal
	}
	r.rate.Charge(scope.Organization, int(clusters*points))
	return r.hold(scope, over), nil
}

func sizeOf(scope Scope, over shootmetrics.Range) (clusters, points int64) {
	return int64(max(1, len(scope.Clusters))), int64(over.Points())
}

// hold takes room that the caller knows to be free.
func (r *Reader) hold(scope Scope, over shootmetrics.Range) (release func()) {
	clusters, points := sizeOf(scope, over)
	releaseCost, _ := r.cost.TryTake(scope.Organization, clusters*points)
	releasePoints, _ := r.points.TryTake(scope.Organization, points)
	return func() {
		releaseCost()
		releasePoints()
	}
}
