package shootmetrics

import (
	"context"
	"iter"
	"net/url"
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

// answers has one for each moment, so that a history is decoded by the rules for an instant.
type answers map[model.Time]*answer

// read adds the result of one range query.
func (moments answers) read(ctx context.Context, target promresolver.Target, query string, r Range) error {
	seconds := func(millis int64) []string { return []string{strconv.FormatFloat(float64(millis)/1000, 'f', -1, 64)} }
	form := url.Values{"query": {query}, "start": seconds(r.Start.UnixMilli()), "end": seconds(r.End.UnixMilli()), "step": seconds(r.Step.Milliseconds())}
	form.Set("nocache", "1") // VictoriaMetrics would move the range to multiples of the step; others ignore it
	result, err := ask(ctx, target, "/api/v1/query_range", form.Encode(), model.ValMatrix)
	if err != nil {
		return err
	}

	// A caching proxy may still move the range to multiples of the step.
	earliest, latest := r.Start.Add(-r.Step), r.End.Add(r.Step)
	for _, s := range result {
		if s.Values == nil || s.Histograms != nil {
			return badResponse("the answer holds a series that is not of numbers")
		}
		for _, p := range s.Values {
			if at := p.Timestamp.Time(); at.Before(earliest) || at.After(latest) || len(moments) > MaxSteps+2 {
				return badResponse("the answer has samples that are not in the range")
			}
			if moments[p.Timestamp] == nil {
				moments[p.Timestamp] = newAnswer()
			}
			moments[p.Timestamp].add(s.Metric, p.Value)
		}
	}
	return nil
}
