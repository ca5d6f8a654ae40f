package fleet

import "time"

// History says how far the collector has got with the past.
type History struct {
	// Now is the database's clock.
	Now time.Time
	// Passed is when a collector last looked for hours to read. It is nil if none ever has.
	Passed *time.Time
	// Backfill is that collector's HISTORY_BACKFILL.
	Backfill time.Duration
	Backlog
	// Installed is set if the source forgets deleted clusters, so that only we know those deleted since.
	Installed *time.Time
}

// Backlog counts the hours of all clusters that are within reach and have not been read.
type Backlog struct {
	// Waiting hours are being caught up on. Blocked ones are those of shoots that are asleep or failing.
	Waiting, Blocked int64
}

// Reach returns the start of the oldest hour that is still read.
func (h History) Reach() time.Time { return Hour.Floor(h.Now.Add(-h.Backfill)) }

// Overdue reports whether no collector has kept history for two hours.
func (h History) Overdue() bool { return h.Passed == nil || h.Now.Sub(*h.Passed) > 2*time.Hour }

// KnownSince returns Installed if a range begins before it, and so may lack whole clusters.
func (h History) KnownSince(within Span) *time.Time {
	if h.Installed != nil && within.Start.Before(*h.Installed) {
		return h.Installed
	}
	return nil
}
