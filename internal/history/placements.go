package history

import (
	"slices"
	"time"
)

// Placement says that a cluster's control plane has been on a seed since some time.
type Placement struct {
	Since time.Time
	Seed  string
}

// Placements are one cluster's, oldest first. A minute counts for the seed on which it began.
type Placements []Placement

// SeedAt is empty if none is known.
func (all Placements) SeedAt(minute time.Time) string {
	for _, p := range slices.Backward(all) {
		if !p.Since.After(minute) {
			return p.Seed
		}
	}
	return ""
}

// Stay is a cluster's time on one seed.
type Stay struct {
	Span
	Seed string
}

// Stays cuts a range of whole minutes at the moves.
func (all Placements) Stays(within Span) (stays []Stay) {
	firstMinute := func(p Placement) time.Time {
		return p.Since.UTC().Add(time.Minute - time.Nanosecond).Truncate(time.Minute)
	}
	for i, p := range all {
		span := Span{firstMinute(p), endOfTime}
		if i+1 < len(all) {
			span.End = firstMinute(all[i+1])
		}
		if part := span.Within(within); !part.Empty() {
			stays = append(stays, Stay{part, p.Seed})
		}
	}
	return stays
}
