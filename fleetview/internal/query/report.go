package query

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/shoots"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Report has each Shoot in one of its lists, unless that answered with no series.
type Report struct {
	Results []Result  `json:"results"`
	Failed  []Failure `json:"failed"`
	Skipped []Skip    `json:"skipped"`

	// empty is a part of answered.
	answered, empty int
}

// Place names a Shoot.
type Place struct {
	Project string `json:"project"`
	Shoot   string `json:"shoot"`
}

func (p Place) String() string { return p.Project + "/" + p.Shoot }

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Project, other.Project), cmp.Compare(p.Shoot, other.Shoot))
}

// Result is one series.
type Result struct {
	Place
	Labels model.LabelSet `json:"labels"`
	Value  Value          `json:"value"`
}

// Value is a number in JSON, unless it is NaN or infinite. Those are strings.
type Value float64

func (v Value) String() string { return strconv.FormatFloat(float64(v), 'f', -1, 64) }

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
		return json.Marshal(v.String())
	}
	return json.Marshal(float64(v))
}

// Failure is a shoot that should have answered.
type Failure struct {
	Place
	Kind  promresolver.Kind `json:"kind"`
	Error string            `json:"error"`
}

// Skip is a shoot that has no Prometheus now.
type Skip struct {
	Place
	Reason string `json:"reason"`
}

func (r *Report) add(place Place, series model.Vector, err error) {
	switch {
	case errors.Is(err, shoots.ErrHibernated):
		r.Skipped = append(r.Skipped, Skip{place, "hibernated"})
	case errors.Is(err, shoots.ErrNotMonitored):
		r.Skipped = append(r.Skipped, Skip{place, "not_monitored"})
	case errors.Is(err, errCreating):
		r.Skipped = append(r.Skipped, Skip{place, "creating"})
	case err != nil:
		r.Failed = append(r.Failed, Failure{place, promresolver.KindOf(err), text.Line(err.Error(), 500)})
	default:
		r.addAnswer(place, series)
	}
}

func (r *Report) addAnswer(place Place, series model.Vector) {
	r.answered++
	if len(series) == 0 {
		r.empty++
	}
	for _, sample := range series {
		r.Results = append(r.Results, Result{place, model.LabelSet(sample.Metric.Clone()), Value(sample.Value)})
	}
}

func (r *Report) shoots() int { return r.answered + len(r.Failed) + len(r.Skipped) }

// sort keeps the order of each shoot's series, which the query may have chosen. It makes no list nil, so that none is null in JSON.
func (r *Report) sort() {
	slices.SortStableFunc(r.Results, func(a, b Result) int { return a.compare(b.Place) })
	slices.SortFunc(r.Failed, func(a, b Failure) int { return a.compare(b.Place) })
	slices.SortFunc(r.Skipped, func(a, b Skip) int { return a.compare(b.Place) })
	r.Results = orEmpty(r.Results)
	r.Failed = orEmpty(r.Failed)
	r.Skipped = orEmpty(r.Skipped)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
