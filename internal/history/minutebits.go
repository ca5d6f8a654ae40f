package history

import (
	"math/bits"
	"time"
)

// MinuteBits has a bit for each minute of an hour, from the lowest on. They let an hour be cut where a life ends or a cluster moves.
// A sum of hours has none.
type MinuteBits int64

func bitOf(minute time.Time) MinuteBits { return 1 << minute.UTC().Minute() }

// bitsOf takes a part of one hour.
func bitsOf(part Span) MinuteBits { return (1<<part.Minutes() - 1) * bitOf(part.Start) }

func (b MinuteBits) count() int64 { return int64(bits.OnesCount64(uint64(b))) }

// Cut returns a part of an hour, with only its uptime and its sleep. The rest is not known by the minute.
func (p Period) Cut(to Span) Period {
	part := p.Span().Within(to)
	kept := bitsOf(part)
	cut := Period{Unit: p.Unit, Start: p.Start, Life: part.Minutes(), HibernatedBits: p.HibernatedBits & kept}
	cut.Hibernated = cut.HibernatedBits.count()
	cut.Uptime = UptimeOf(p.UpBits&kept, p.DownBits&kept, p.UnprovenBits&kept)
	return cut
}

// Fitted returns an hour as it stands in a life whose bounds may have changed since it was read.
// If the reading may reach outside that life, the hour is Cut, and its nodes and its control plane become unknown.
func (p Period) Fitted(life Span) Period {
	lived := p.Span().Within(life)
	read := p.MeasuredBits | p.HibernatedBits | p.UpBits | p.DownBits | p.UnprovenBits
	// An earlier release did not store which minutes it knew, so they may be any.
	unplaced := (p.MeasuredBits | p.HibernatedBits).count() < p.Known()
	if read&^bitsOf(lived) != 0 || (unplaced && lived.Minutes() < p.Life) || p.ControlPlane.Millicores.Minutes > lived.Minutes() {
		return p.Cut(life)
	}
	p.Life = lived.Minutes()
	return p
}
