package backfill

import (
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// transitionsOf returns all that the garden still says of them. Hours are read soon after they end, so that is mostly enough.
func transitionsOf(facts store.HistoryFacts, sleeps []history.Span) history.Transitions {
	shoot := facts.Shoot
	t := history.Transitions{
		Born:      latest(facts.Life.Born, shoot.Created),
		Unwatched: facts.Unwatched,
		Sleeps:    sleeps,
		Hibernates: len(sleeps) > 0 || shoot.Hibernated || shoot.Hibernating ||
			!shoot.SleepTriggered.IsZero() || fleet.OrZero(shoot.Outlook).HibernationSchedule,
	}
	since := func(start time.Time) { t.Changes = append(t.Changes, history.Span{Start: start, End: facts.Now}) }
	if shoot.Creating || shoot.Abandoned {
		since(t.Born)
	}
	if shoot.BecameReady != nil {
		t.Changes = append(t.Changes, history.Span{Start: t.Born, End: *shoot.BecameReady})
	}
	if shoot.Deleting() {
		since(shoot.DeletionMark)
	}
	if shoot.FallingAsleep && shoot.WishedSince != nil {
		since(*shoot.WishedSince)
	}

	var slept time.Time
	for _, sleep := range sleeps {
		slept = latest(slept, sleep.End)
	}
	switch {
	case shoot.Hibernated && !slept.IsZero():
		since(slept)
	case shoot.Waking && shoot.WishedSince != nil:
		since(*shoot.WishedSince)
	case shoot.Woke != nil && !slept.IsZero() && shoot.Woke.Sub(slept) < time.Hour:
		t.Changes = append(t.Changes, history.Span{Start: slept, End: *shoot.Woke})
	}
	return t
}
