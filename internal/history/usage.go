package history

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Usage is the time of some clusters within a range, in minutes.
type Usage struct {
	Measured, Hibernated, Unknown int64
	Machines                      []Machines
	// Unmanaged is as in Figures.
	Unmanaged Machines
	Serving
	// MayLackClusters is for a sum over clusters.
	MayLackClusters bool
}

// Add adds another to it.
func (u *Usage) Add(other Usage) {
	u.Measured += other.Measured
	u.Hibernated += other.Hibernated
	u.Unknown += other.Unknown
	u.Machines = addMachines(u.Machines, other.Machines...)
	u.Unmanaged = AllMachines([]Machines{u.Unmanaged, other.Unmanaged})
	u.Serving = u.plus(other.Serving)
}

// Life counts the minutes of all three kinds.
func (u Usage) Life() int64 { return u.Measured + u.Hibernated + u.Unknown }

// AtLeast reports whether its figures are lower bounds.
func (u Usage) AtLeast() bool { return u.Unknown > 0 || u.MayLackClusters }

// incomplete reports whether any of its figures lacks a minute.
func (u Usage) incomplete() bool {
	return u.AtLeast() || min(u.Probed(), u.ControlPlane.Millicores.Minutes) < u.Life()-u.Hibernated
}

// Total is nil if nothing was measured, and something is unknown.
func (u Usage) Total() *Machines {
	if u.Measured == 0 && u.Unknown > 0 {
		return nil
	}
	return new(AllMachines(u.Machines))
}

// Hours converts minutes.
func Hours(minutes int64) float64 { return float64(minutes) / 60 }

// NodeHours is for a sum over minutes, as the next two are.
func (m Machines) NodeHours() float64 { return Hours(m.Nodes) }

// CoreHours counts the nodes' capacity.
func (m Machines) CoreHours() float64 { return Hours(m.Millicores) / 1000 }

// MemoryGiBHours counts the nodes' capacity.
func (m Machines) MemoryGiBHours() float64 { return Hours(m.Mebibytes) / 1024 }

// MonthLayout is how a month is written.
const MonthLayout = "2006-01"

// UsageRange returns the range that a request names: a month, or else a start and an end. With none, it is the running month.
func UsageRange(month string, start, end *time.Time, now time.Time) (Span, error) {
	switch {
	case month != "" && (start != nil || end != nil):
		return Span{}, errors.New("give a month, or a start and an end, but not both")
	case month != "":
		first, err := time.Parse(MonthLayout, month)
		if err != nil {
			return Span{}, fmt.Errorf("%.40q is no month; write one as %s", month, now.UTC().Format(MonthLayout))
		}
		return Month.Around(first), checkNotFuture(first, now)
	case start == nil && end == nil:
		return Month.Around(now), nil
	case start == nil || end == nil:
		return Span{}, errors.New("give both a start and an end, or a month")
	case !start.Before(*end):
		return Span{}, errors.New("the end must be after the start")
	}
	for _, edge := range []time.Time{start.UTC(), end.UTC()} {
		switch text := edge.Format(time.RFC3339Nano); {
		case !edge.Equal(Hour.Floor(edge)):
			return Span{}, fmt.Errorf("%s is not on a whole hour", text)
		case !edge.Equal(Day.Floor(edge)) && edge.Before(FirstHourKept(now)):
			return Span{}, fmt.Errorf("%s needs single hours, which are kept only from %s on; before that, ask for whole days in UTC",
				text, FirstHourKept(now).Format(time.DateOnly))
		}
	}
	return Span{start.UTC(), end.UTC()}, checkNotFuture(*start, now)
}

func checkNotFuture(start, now time.Time) error {
	if start.After(now) {
		return errors.New("the range has not begun yet")
	}
	return nil
}

// Piece is a run of hours, days or months.
type Piece struct {
	Unit Unit
	Span
}

// Pieces covers a range with as few periods as it can, in their order. A part of an hour is a piece of its own.
func Pieces(within Span) []Piece { return pieces(within, Month, Day, Hour) }

func pieces(within Span, units ...Unit) []Piece {
	if within.Empty() {
		return nil
	}
	if len(units) == 0 {
		first := within.Within(Hour.Around(within.Start))
		return append([]Piece{{Hour, first}}, pieces(Span{first.End, within.End})...)
	}
	inner := units[0].Inside(within)
	if inner.Empty() {
		return pieces(within, units[1:]...)
	}
	return slices.Concat(pieces(Span{within.Start, inner.Start}, units[1:]...), []Piece{{units[0], inner}}, pieces(Span{inner.End, within.End}, units[1:]...))
}
