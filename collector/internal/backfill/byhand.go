package backfill

import (
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// byHand is one cluster's part of a catch-up that a person has asked for. It takes no rest.
//
// Its settings may be wrong, or just not those of the installation. So it has a plan
// of its own, and the stored plan only loses the hours that it has read.
type byHand struct {
	store.HistoryOwner
	// again reads all hours, also those of final months.
	again bool
	// own is its last step, or nil.
	own *store.HistoryProgress
}

func (h *byHand) plan(stored store.HistoryProgress, facts store.HistoryFacts, backfill time.Duration) *plan {
	window := windowOf(facts.Now, backfill)
	if h.again {
		facts.FinalBefore = time.Time{}
		stored.Planned = history.Span{}
	}
	if h.own != nil {
		return newPlan(*h.own, facts, window)
	}
	p := newPlan(stored, facts, window)
	p.hurry()
	p.retryGaps()
	return p
}

// share returns what a step changes of the stored plan.
func (h *byHand) share(s *step, stored store.HistoryProgress, facts store.HistoryFacts) store.HistoryProgress {
	shared := newPlan(stored, facts, windowOf(facts.Now, h.Backfill))
	shared.dropSleptProbes(s.transitions.Sleeps)
	shared.TechnicalID = s.TechnicalID
	shared.Nodes = s.Nodes
	shared.noteUp(s.FirstUp)
	shared.Life.LastRead = s.Life.LastRead
	// `collector run` must see for itself that there is nothing to read, since it may ask another store.
	for _, hour := range s.timed {
		if hour.Known() > 0 || !h.Running {
			shared.storedNodeTime(hour)
		}
	}
	shared.Details.Unread = slices.DeleteFunc(shared.Details.Unread, func(start time.Time) bool {
		return s.detailed.Contains(start) && (s.learnt[start].Details != history.Details{} || !h.Running)
	})
	shared.Probes.Unread = slices.DeleteFunc(shared.Probes.Unread, func(start time.Time) bool {
		return s.probed.Contains(start) && (s.learnt[start].Serving != history.Serving{} || !h.Running)
	})
	for _, gap := range within(s.probed, s.Gaps) {
		shared.noteGap(gap)
	}
	if s.abandon != nil && !h.Running {
		s.abandon(shared)
	}
	shared.NodeTime.Obstacle = s.NodeTime.Obstacle
	shared.Probes.Obstacle = s.Probes.Obstacle
	shared.Details.Obstacle = s.Details.Obstacle

	shared.schedule()
	h.own = nil
	if s.More {
		h.own = &s.HistoryProgress
		shared.Due = new(shared.hourly()) // so that `collector run` does not ask the shoot too
	}
	return shared.HistoryProgress
}
