// Package history adds a cluster's minutes up to hours, days and months, and those to usage, trends and load. It knows no SQL, HTTP or protobuf.
package history

import (
	"fmt"
	"time"
)

// Status says how far the collector has got with the past.
type Status struct {
	// Now is the database's clock.
	Now time.Time
	// Passed is when a collector last looked for hours to read. It is nil if none ever has.
	Passed *time.Time
	// Backfill is the HISTORY_BACKFILL of `collector run`.
	Backfill time.Duration
	Backlog
	// FinalBefore is the start of the first month that is not final, for the fleet or for the organization that was asked about.
	FinalBefore time.Time
	// Latecomers means that the final part of a report's range lacks clusters that came into scope after it was final.
	Latecomers bool
	// Unsearched means that a search has chosen the clusters, and could not check them all.
	Unsearched bool
	// Installed is set if the source forgets deleted clusters, so that only we know those deleted since.
	Installed *time.Time
	// Unwatched has the later times in which a cluster could come and go unseen.
	Unwatched []Span
}

// ShortestLife is less than Gardener takes to create a shoot's nodes and delete them again.
const ShortestLife = 15 * time.Minute

// Backlog counts the hours of all clusters that are within reach and have not been read.
type Backlog struct {
	// Waiting hours are being caught up on. Blocked ones are those of shoots that are asleep or failing.
	Waiting, Blocked int64
}

// Overdue reports whether no collector has kept history for two hours.
func (s Status) Overdue() bool { return s.Passed == nil || s.Now.Sub(*s.Passed) > 2*time.Hour }

// KnownSince returns Installed if a range begins before it, and so may lack whole clusters.
func (s Status) KnownSince(within Span) *time.Time {
	if s.Installed != nil && within.Start.Before(*s.Installed) {
		return s.Installed
	}
	return nil
}

// WhyClustersMayBeMissing returns a sentence, or "" if a report on the range has all clusters.
func (s Status) WhyClustersMayBeMissing(within Span) string {
	const layout = "2006-01-02 15:04"
	if installed := s.KnownSince(within); installed != nil {
		return fmt.Sprintf("Clusters that were deleted before Fleetview was installed, on %s UTC, are missing: the garden keeps no record of them.",
			installed.UTC().Format(layout))
	}
	if s.Unsearched {
		return "The search could not check all clusters, so some may be missing."
	}
	if s.Latecomers {
		return "This time was final before some clusters came into scope, so they are missing. `collector history --again` adds them."
	}
	for _, span := range s.Unwatched {
		if !span.Within(within).Empty() {
			return fmt.Sprintf("No collector followed the whole fleet from %s to %s UTC. Clusters that existed only in that time are missing.",
				span.Start.UTC().Format(layout), span.End.UTC().Format(layout))
		}
	}
	return ""
}
