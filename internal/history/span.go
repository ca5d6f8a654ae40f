package history

import (
	"iter"
	"time"

	"github.com/google/uuid"
)

// Span is the time from Start up to, and not including, End.
type Span struct{ Start, End time.Time }

// Empty reports whether it has no length.
func (s Span) Empty() bool { return !s.Start.Before(s.End) }

// Minutes returns its length, and 0 if it is empty.
func (s Span) Minutes() int64 { return max(0, (s.End.Unix()-s.Start.Unix())/60) }

// EachMinute yields the start of each.
func (s Span) EachMinute() iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for start := s.Start; start.Before(s.End); start = start.Add(time.Minute) {
			if !yield(start) {
				return
			}
		}
	}
}

// Contains reports whether the instant is in it.
func (s Span) Contains(t time.Time) bool { return !t.Before(s.Start) && t.Before(s.End) }

// Within returns the part that is in another span too, which may be empty.
func (s Span) Within(other Span) Span {
	if other.Start.After(s.Start) {
		s.Start = other.Start
	}
	if other.End.Before(s.End) {
		s.End = other.End
	}
	return s
}

// Unit is an hour, a day or a month, in UTC.
type Unit string

// The units, spelled as in the database.
const (
	Hour  Unit = "hour"
	Day   Unit = "day"
	Month Unit = "month"
)

// Around returns the hour, day or month that holds an instant.
func (u Unit) Around(t time.Time) Span {
	t = t.UTC()
	switch u {
	case Month:
		start := time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC)
		return Span{start, start.AddDate(0, 1, 0)}
	case Day:
		start := t.Truncate(24 * time.Hour)
		return Span{start, start.Add(24 * time.Hour)}
	default:
		start := t.Truncate(time.Hour)
		return Span{start, start.Add(time.Hour)}
	}
}

// Floor returns the start of the one that holds an instant.
func (u Unit) Floor(t time.Time) time.Time { return u.Around(t).Start }

// Ceil returns the first start that is not before an instant.
func (u Unit) Ceil(t time.Time) time.Time { return u.Around(t.Add(-time.Nanosecond)).End }

// Inside returns the whole ones that fit in a span.
func (u Unit) Inside(s Span) Span { return Span{u.Ceil(s.Start), u.Floor(s.End)} }

// Covering returns all that a span touches.
func (u Unit) Covering(s Span) Span { return Span{u.Floor(s.Start), u.Ceil(s.End)} }

// Life is a cluster from its creation in the source to its deletion, or its organization's. Its times are whole minutes.
type Life struct {
	ClusterID, OrganizationID     uuid.UUID
	ClusterName, OrganizationName string
	Born                          time.Time
	Ended                         *time.Time
	// LastRead is how far into an unfinished hour the read after a deletion mark went, or zero.
	LastRead time.Time
	// Monitored is as in Coverage.
	Monitored bool
}

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// Whole returns the life, which has no end in sight while the cluster exists.
func (l Life) Whole() Span {
	if l.Ended == nil {
		return Span{l.Born, endOfTime}
	}
	return Span{l.Born, *l.Ended}
}

// Past returns what a report accounts for. The running hour is left out, unless the cluster is ending in it.
func (l Life) Past(now time.Time) Span {
	switch finished := Hour.Floor(now); {
	case l.Ended != nil:
		return l.Whole()
	case l.LastRead.After(finished):
		return Span{l.Born, l.LastRead}
	default:
		return Span{l.Born, finished}
	}
}
