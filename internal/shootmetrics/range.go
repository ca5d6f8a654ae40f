package shootmetrics

import (
	"iter"
	"math"
	"net/url"
	"strconv"
	"time"

	"github.com/prometheus/common/model"
)

// MaxSteps is the most steps that Prometheus evaluates in one range.
const MaxSteps = 11_000

// Range is the moments from Start to End, Step apart. Step must be positive.
type Range struct {
	Start, End time.Time
	Step       time.Duration
}

// Past yields the range's moments up to now.
func (r Range) Past() iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		now := time.Now()
		for at := r.Start; !at.After(r.End) && !at.After(now); at = at.Add(r.Step) {
			if !yield(at) {
				return
			}
		}
	}
}

// Points returns the number of its moments.
func (r Range) Points() int {
	if r.End.Before(r.Start) {
		return 0
	}
	return int(r.End.Sub(r.Start)/r.Step) + 1
}

// maxMoments allows for a caching proxy, which may move the range to multiples of the step.
func (r Range) maxMoments() int { return min(r.Points(), MaxSteps+1) + 2 }

func (r Range) form(query string) string {
	seconds := func(millis int64) []string { return []string{strconv.FormatFloat(float64(millis)/1000, 'f', -1, 64)} }
	form := url.Values{"query": {query}, "start": seconds(r.Start.UnixMilli()), "end": seconds(r.End.UnixMilli()), "step": seconds(r.Step.Milliseconds())}
	form.Set("nocache", "1") // VictoriaMetrics would move the range to multiples of the step; others ignore it
	return form.Encode()
}

// pieces cuts the range into ones of up to that many moments.
func (r Range) pieces(points int) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for first := 0; first < r.Points(); first += points {
			if !yield(r.slice(first, min(first+points, r.Points()))) {
				return
			}
		}
	}
}

// slice returns the moments from one index up to another.
func (r Range) slice(from, to int) Range {
	at := func(index int) time.Time { return r.Start.Add(time.Duration(index) * r.Step) }
	return Range{Start: at(from), End: at(to - 1), Step: r.Step}
}

// cursor is what is left of a series.
type cursor struct {
	*series
	place, next int
}

// eachMoment decodes a matrix one moment at a time, by the rules for an instant.
func (r Range) eachMoment(matrix []*series, decode func(time.Time, *answer)) error {
	const never = model.Time(math.MaxInt64)
	a := newAnswer()
	cursors := make([]cursor, len(matrix))
	next := never
	for i, s := range matrix {
		cursors[i] = cursor{series: s, place: a.place(s.labels.get(partLabel))}
		next = min(next, s.points[0].Timestamp)
	}
	earliest := r.Start.Add(-r.Step)
	latest := r.End.Add(r.Step)
	most := r.maxMoments()
	for moments := 0; len(cursors) > 0; moments++ {
		at := next
		left := 0
		if at.Time().Before(earliest) || at.Time().After(latest) || moments == most {
			return badResponse("the answer has samples that are not in the range")
		}
		a.reset()
		next = never
		for _, c := range cursors {
			if point := c.points[c.next]; point.Timestamp == at {
				a.add(c.place, sample{&c.labels, float64(point.Value)})
				c.next++
			}
			if c.next < len(c.points) {
				cursors[left] = c
				left++
				next = min(next, c.points[c.next].Timestamp)
			}
		}
		cursors = cursors[:left]
		decode(at.Time(), a)
		if a.err != nil {
			return a.err
		}
	}
	return nil
}
