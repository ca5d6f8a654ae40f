package shootmetrics

import (
	"errors"
	"fmt"
	"math"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// KindNoData means that Prometheus answered, but kube-state-metrics is down, absent or too old.
const KindNoData = promresolver.Kind(fleet.FailureNoData)

func badResponse(format string, args ...any) error {
	return &promresolver.Error{Kind: promresolver.KindBadResponse, Err: fmt.Errorf(format, args...)}
}

// queryFailure words the errors that come from decoding.
func queryFailure(err error) error {
	if _, typed := errors.AsType[*promresolver.Error](err); typed {
		return err
	}
	return badResponse("the answer is not Prometheus's JSON: %.200q", err.Error())
}

// answer is an untrusted vector, by part. Its getters check each value and
// remember the first fault in err, so that decoding reads straight through.
type answer struct {
	parts map[string][]*model.Sample
	err   error
}

func newAnswer(vector model.Vector) *answer {
	a := &answer{parts: map[string][]*model.Sample{}}
	for _, sample := range vector {
		if sample == nil || sample.Histogram != nil {
			a.reject("the answer holds a sample that is no number")
			continue
		}
		name := string(sample.Metric[partLabel])
		a.parts[name] = append(a.parts[name], sample)
	}
	return a
}

func (a *answer) reject(format string, args ...any) {
	if a.err == nil {
		a.err = badResponse(format, args...)
	}
}

// valuesBy returns a part's values by one label. Each is between 0 and limit.
func (a *answer) valuesBy(name string, label model.LabelName, limit float64) map[string]float64 {
	values := make(map[string]float64, len(a.parts[name]))
	for _, sample := range a.parts[name] {
		key, value := string(sample.Metric[label]), float64(sample.Value)
		if _, repeated := values[key]; repeated {
			a.reject("the answer has %s twice", name)
		} else if math.IsNaN(value) || value < 0 || value > limit {
			a.reject("the answer has %v for %s, which cannot be true", value, name)
		} else {
			values[key] = value
		}
	}
	return values
}

// value returns the one value of a part without labels, and whether it is there.
func (a *answer) value(name string, limit float64) (float64, bool) {
	value, present := a.valuesBy(name, partLabel, limit)[name]
	return value, present
}

// countsBy is valuesBy for whole numbers, whose sum must be within limit too.
func (a *answer) countsBy(name string, label model.LabelName, limit int32) (counts map[string]int32, total int32) {
	counts = make(map[string]int32, len(a.parts[name]))
	for key, value := range a.valuesBy(name, label, float64(limit)) {
		if value != math.Trunc(value) {
			a.reject("the answer has %v for %s, which is no whole number", value, name)
		}
		counts[key] = int32(value)
		if total += int32(value); total > limit {
			a.reject("the answer has over %d for %s, which cannot be true", limit, name)
			break
		}
	}
	return counts, total
}

// count is value for a whole number. An absent part gives 0.
func (a *answer) count(name string, limit int32) (int32, bool) {
	counts, total := a.countsBy(name, partLabel, limit)
	return total, len(counts) > 0
}
