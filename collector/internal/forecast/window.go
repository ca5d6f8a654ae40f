package forecast

import (
	"time"

	"github.com/gardener/gardener/pkg/apis/utils/timewindow"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const day = 24 * time.Hour

// window is the part of one day's maintenance window in which maintenance can start.
type window struct{ start, end time.Time }

// nextWindow is the one that is open now, or else the next.
func nextWindow(plan fleet.Plan, now time.Time) window {
	daily := timewindow.AlwaysTimeWindow
	if parsed, err := timewindow.ParseMaintenanceTimeWindow(plan.WindowBegin, plan.WindowEnd); err == nil {
		daily = parsed.WithEnd(parsed.End().Add(0, -15, 0))
	}
	yesterday := now.UTC().Truncate(day).Add(-day)
	return window{daily.AdjustedBegin(yesterday), daily.AdjustedEnd(yesterday)}.endingAfter(now)
}

// firstWindow skips the next one if the Shoot has been maintained in it.
func firstWindow(plan fleet.Plan, maintained, now time.Time) window {
	w := nextWindow(plan, now)
	if !maintained.Before(w.start) {
		return w.endingAfter(w.end)
	}
	return w
}

// endingAfter returns the first day's window, from this one on, that ends after t.
func (w window) endingAfter(t time.Time) window {
	if w.end.After(t) {
		return w
	}
	// Counted in seconds, because profiles have dates that a Duration cannot reach.
	days := int((t.Unix()-w.end.Unix())/int64(day.Seconds())) + 1
	return window{w.start.AddDate(0, 0, days), w.end.AddDate(0, 0, days)}
}
