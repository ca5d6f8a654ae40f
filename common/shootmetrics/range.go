package shootmetrics

import (
	"cmp"
	"context"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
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
		for at, now := r.Start, time.Now(); !at.After(r.End) && !at.After(now); at = at.Add(r.Step) {
			if !yield(at) {
				return
			}
		}
	}
}

// Points returns the number of its moments.
func (r Range) Points() int { return int(r.End.Sub(r.Start)/r.Step) + 1 }

// maxMoments allows for a caching proxy, which may move the range to multiples of the step.
func (r Range) maxMoments() int { return min(r.Points(), MaxSteps+1) + 2 }

func (r Range) form(query string) string {
	seconds := func(millis int64) []string { return []string{strconv.FormatFloat(float64(millis)/1000, 'f', -1, 64)} }
	form := url.Values{"query": {query}, "start": seconds(r.Start.UnixMilli()), "end": seconds(r.End.UnixMilli()), "step": seconds(r.Step.Milliseconds())}
	form.Set("nocache", "1") // VictoriaMetrics would move the range to multiples of the step; others ignore it
	return form.Encode()
}

func (r Range) read(ctx context.Context, target promresolver.Target, queries []string, within limits, decode func(time.Time, *answer)) error {
	forms := make([]string, len(queries))
	for i, query := range queries {
		forms[i] = r.form(query)
	}
	return ask(ctx, target, model.ValMatrix, forms, within, func(matrix []*series) error { return r.eachMoment(matrix, decode) })
}

// eachMoment decodes a matrix one moment at a time, by the rules for an instant. It uses the series up.
func (r Range) eachMoment(matrix []*series, decode func(time.Time, *answer)) error {
	earliest, latest := r.Start.Add(-r.Step), r.End.Add(r.Step)
	for moments, a := 0, newAnswer(); len(matrix) > 0; moments++ {
		at := slices.MinFunc(matrix, func(x, y *series) int { return cmp.Compare(x.points[0].Timestamp, y.points[0].Timestamp) }).points[0].Timestamp
		if at.Time().Before(earliest) || at.Time().After(latest) || moments == r.maxMoments() {
			return badResponse("the answer has samples that are not in the range")
		}
		a.reset()
		for _, s := range matrix {
			if s.points[0].Timestamp == at {
				a.add(&s.labels, s.points[0].Value)
				s.points = s.points[1:]
			}
		}
		matrix = slices.DeleteFunc(matrix, func(s *series) bool { return len(s.points) == 0 })
		if decode(at.Time(), a); a.err != nil {
			return a.err
		}
	}
	return nil
}
