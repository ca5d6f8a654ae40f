package shootmetrics

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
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

// overRange returns the answer at each moment, so that a history is decoded by the rules for an instant.
func overRange(ctx context.Context, target promresolver.Target, parts []part, r Range) (map[model.Time]model.Vector, error) {
	value, warnings, _, err := target.API.QueryRange(ctx, join(parts), promv1.Range{Start: r.Start, End: r.End, Step: r.Step})
	if err != nil {
		return nil, queryFailure(err)
	}
	if len(warnings) > 0 {
		return nil, badResponse("the answer is marked partial: %.200q", warnings[0])
	}
	matrix, ok := value.(model.Matrix)
	if !ok {
		return nil, badResponse("the answer is not a range vector")
	}

	// A central store may move the range to multiples of the step.
	earliest, latest := r.Start.Add(-r.Step), r.End.Add(r.Step)
	moments := map[model.Time]model.Vector{}
	for _, series := range matrix {
		if series == nil || len(series.Histograms) > 0 {
			return nil, badResponse("the answer holds a series that is not of numbers")
		}
		for _, pair := range series.Values {
			if at := pair.Timestamp.Time(); at.Before(earliest) || at.After(latest) || len(moments) > MaxSteps+2 {
				return nil, badResponse("the answer has samples that are not in the range")
			}
			moments[pair.Timestamp] = append(moments[pair.Timestamp], &model.Sample{Metric: series.Metric, Value: pair.Value})
		}
	}
	return moments, nil
}

// selected stands for all the namespaces asked for. No real namespace has a name in capitals.
const selected = "SELECTED"

// anyOf returns a regular expression that matches exactly the names.
func anyOf(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	return strings.Join(quoted, "|")
}

// fold sums a value per namespace into three: the named ones, kube-system and
// the rest. That is all that the pod rule tells apart, and a series for each
// namespace would make a long range's answer too large.
func fold(perNamespace string, names []string) string {
	rename := func(series, to, pattern string) string {
		return fmt.Sprintf(`label_replace(%s, "group", %q, "namespace", %q)`, series, to, pattern)
	}
	grouped := rename(rename(perNamespace, "OTHERS", ".+"), "kube-system", "kube-system")
	if len(names) > 0 {
		grouped = rename(grouped, selected, anyOf(names))
	}
	return fmt.Sprintf(`label_replace(sum by (group) (%s), "namespace", "$1", "group", "(.*)")`, grouped)
}
