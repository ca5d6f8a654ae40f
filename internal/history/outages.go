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
	// Seed is that of the time, or empty. An outage ends where the cluster moves, and another begins.
	Seed string
}

func (o Outage) unbroken() bool { return o.Down == o.Minutes() }

// ClusterOutage is an outage with whose it is.
type ClusterOutage struct {
	Outage
	ClusterID, OrganizationID     uuid.UUID
	ClusterName, OrganizationName string
}

// OutagesAround returns what replaces the stored outages that touch a day, given all its hours in order.
// Only unbroken ones are joined across midnight, because only those can be cut there again.
func OutagesAround(day Span, stored []Outage, hours []Period, seeds Placements) (all []Outage) {
	outside := func(part Span) (kept []Outage) {
		for _, o := range stored {
			switch within := o.Within(part); {
			case within.Empty():
			case within == o.Span:
				kept = append(kept, o)
			default:
				kept = append(kept, Outage{within, within.Minutes(), o.Seed})
			}
		}
		return kept
	}
	return joined(slices.Concat(outside(Span{End: day.Start}), bounded(joined(downMinutes(hours, seeds))), outside(Span{day.End, endOfTime})))
}

func downMinutes(hours []Period, seeds Placements) (minutes []Outage) {
	for _, hour := range hours {
		for at := range hour.Span().EachMinute() {
			if hour.DownBits&bitOf(at) != 0 {
				minutes = append(minutes, Outage{Span{at, at.Add(time.Minute)}, 1, seeds.SeedAt(at)})
			}
		}
	}
	return minutes
}

func (o Outage) upTo(next Outage) Outage {
	return Outage{Span{o.Start, next.End}, o.Down + next.Down, o.Seed}
}

func (o Outage) goesOnIn(next Outage) bool {
	return o.End.Equal(next.Start) && o.Seed == next.Seed && o.unbroken() && next.unbroken()
}

// joined makes one of the unbroken ones that follow each other at once.
func joined(outages []Outage) (all []Outage) {
	for _, o := range outages {
		if last := len(all) - 1; last >= 0 && all[last].goesOnIn(o) {
			all[last] = all[last].upTo(o)
		} else {
			all = append(all, o)
		}
	}
	return all
}

// bounded joins the closest ones on the same seed until few are left.
func bounded(outages []Outage) []Outage {
	pause := func(i int) time.Duration { return outages[i+1].Start.Sub(outages[i].End) }
	for len(outages) > maxOutagesPerDay {
		closest := -1
		for i := range len(outages) - 1 {
			if outages[i].Seed == outages[i+1].Seed && (closest < 0 || pause(i) < pause(closest)) {
				closest = i
			}
		}
		if closest < 0 {
			break
		}
		outages = slices.Replace(outages, closest, closest+2, outages[closest].upTo(outages[closest+1]))
	}
	return outages
}
