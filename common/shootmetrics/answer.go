package shootmetrics

import (
	"fmt"
	"math"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// KindNoData means that Prometheus answered, but kube-state-metrics cannot be believed: its JobState is not JobUp.
const KindNoData = promresolver.Kind(fleet.FailureNoData)

func badResponse(format string, args ...any) error {
	return &promresolver.Error{Kind: promresolver.KindBadResponse, Err: fmt.Errorf(format, args...)}
}

// answer is an untrusted vector, by part. Its getters check each value and
// remember the first fault in err, so that decoding reads straight through.
type answer struct {
	parts map[string][]sample
	err   error
}

type sample struct {
	labels map[model.LabelName]model.LabelValue
	value  float64
}

func newAnswer() *answer { return &answer{parts: map[string][]sample{}} }

func (a *answer) add(labels map[model.LabelName]model.LabelValue, value model.SampleValue) {
	name := string(labels[partLabel])
	a.parts[name] = append(a.parts[name], sample{labels, float64(value)})
}

func (a *answer) has(name string) bool { return len(a.parts[name]) > 0 }

// splitBy files a part's samples under "name/value", for each value of the label.
func (a *answer) splitBy(name string, label model.LabelName) {
	for _, sample := range a.parts[name] {
		key := name + "/" + string(sample.labels[label])
		a.parts[key] = append(a.parts[key], sample)
	}
}

// namesIn returns the namespaces that have a sample in a part.
func (a *answer) namesIn(name string) map[string]bool {
	names := make(map[string]bool, len(a.parts[name]))
	for _, sample := range a.parts[name] {
		names[string(sample.labels["namespace"])] = true
	}
	return names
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
		key, value := string(sample.labels[label]), sample.value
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

// optional returns the one value of a part without labels, or nil.
func (a *answer) optional(name string, limit float64) *float64 {
	return valueOf(a.valuesBy(name, partLabel, limit), name)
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

// count returns the one whole number of a part without labels, and whether it is there.
func (a *answer) count(name string, limit int32) (int32, bool) {
	counts, total := a.countsBy(name, partLabel, limit)
	return total, len(counts) > 0
}
