package history

import (
	"slices"
	"time"

	"github.com/google/uuid"
)

// maxOutagesPerDay bounds what a flapping API server stores.
const maxOutagesPerDay = 10

// Outage is a time in which an API server was down.
type Outage struct {
	Span
	// Down is less than the span's minutes if it stands for several that came close together.
	Down int64
}

func (o Outage) unbroken() bool { return o.Down == o.Minutes() }

// ClusterOutage is an outage with whose it is.
type ClusterOutage struct {
	Outage
	ClusterID, OrganizationID     uuid.UUID
	ClusterName, OrganizationName string
	// Seed is that of the time, or empty.
	Seed string
}

// OutagesAround returns what replaces the stored outages that touch a day, given all its hours in order.
// Only unbroken ones are joined across midnight, because only those can be cut there again.
func OutagesAround(day Span, stored []Outage, hours []Period) (all []Outage) {
	outside := func(part Span) (kept []Outage) {
		for _, o := range stored {
			switch within := o.Within(part); {
			case within.Empty():
			case within == o.Span:
				kept = append(kept, o)
			default:
				kept = append(kept, Outage{within, within.Minutes()})
			}
		}
		return kept
	}
	return joined(slices.Concat(outside(Span{End: day.Start}), bounded(joined(downMinutes(hours))), outside(Span{day.End, endOfTime})))
}

func downMinutes(hours []Period) (minutes []Outage) {
	for _, hour := range hours {
		for at := range hour.Span().EachMinute() {
			if hour.DownBits&bitOf(at) != 0 {
				minutes = append(minutes, Outage{Span{at, at.Add(time.Minute)}, 1})
			}
		}
	}
	return minutes
}

func (o Outage) upTo(next Outage) Outage { return Outage{Span{o.Start, next.End}, o.Down + next.Down} }

// joined makes one of the unbroken ones that follow each other at once.
func joined(outages []Outage) (all []Outage) {
	for _, o := range outages {
		if last := len(all) - 1; last >= 0 && all[last].End.Equal(o.Start) && all[last].unbroken() && o.unbroken() {
			all[last] = all[last].upTo(o)
		} else {
			all = append(all, o)
		}
	}
	return all
}

// bounded joins the closest ones until few are left.
func bounded(outages []Outage) []Outage {
	pause := func(i int) time.Duration { return outages[i+1].Start.Sub(outages[i].End) }
	for len(outages) > maxOutagesPerDay {
		closest := 0
		for i := range len(outages) - 1 {
			if pause(i) < pause(closest) {
				closest = i
			}
		}
		outages = slices.Replace(outages, closest, closest+2, outages[closest].upTo(outages[closest+1]))
	}
	return outages
}
