package shootmetrics

import (
	"fmt"
	"math"

	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// KindNoData means that Prometheus answered, but kube-state-metrics cannot be trusted: its JobState is not JobUp.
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
	labels *labels
	value  float64
}

func newAnswer() *answer { return &answer{parts: map[string][]sample{}} }

func (a *answer) add(labels *labels, value model.SampleValue) {
	name := labels.get(partLabel)
	a.parts[name] = append(a.parts[name], sample{labels, float64(value)})
}

// reset empties the answer, and keeps its room for the next moment of a history.
func (a *answer) reset() {
	for name, samples := range a.parts {
		a.parts[name] = samples[:0]
	}
}

func (a *answer) has(name string) bool { return len(a.parts[name]) > 0 }

// splitBy files a part's samples under "name/value", for each value of the label.
func (a *answer) splitBy(name, label string) {
	for _, sample := range a.parts[name] {
		key := name + "/" + sample.labels.get(label)
		a.parts[key] = append(a.parts[key], sample)
	}
}

// namesIn returns the namespaces that have a sample in a part.
func (a *answer) namesIn(name string) map[string]bool {
	names := make(map[string]bool, len(a.parts[name]))
	for _, sample := range a.parts[name] {
		names[sample.labels.get("namespace")] = true
	}
	return names
}

func (a *answer) reject(format string, args ...any) {
	if a.err == nil {
		a.err = badResponse(format, args...)
	}
}

// plausible reports whether a part's value is between 0 and limit.
func (a *answer) plausible(name string, value, limit float64) bool {
	if math.IsNaN(value) || value < 0 || value > limit {
		a.reject("the answer has %v for %s, which cannot be true", value, name)
		return false
	}
	return true
}

func (a *answer) whole(name string, value float64) int32 {
	if value != math.Trunc(value) {
		a.reject("the answer has %v for %s, which is no whole number", value, name)
	}
	return int32(value)
}

// valuesBy returns a part's plausible values by one label.
func (a *answer) valuesBy(name, label string, limit float64) map[string]float64 {
	values := make(map[string]float64, len(a.parts[name]))
	for _, sample := range a.parts[name] {
		key := sample.labels.get(label)
		if _, repeated := values[key]; repeated {
			a.reject("the answer has %s twice", name)
		} else if a.plausible(name, sample.value, limit) {
			values[key] = sample.value
		}
	}
	return values
}

// only returns the one value of a part without labels, and whether it is there.
func (a *answer) only(name string, limit float64) (float64, bool) {
	samples := a.parts[name]
	if len(samples) > 1 {
		a.reject("the answer has %s twice", name)
	}
	if len(samples) == 0 || !a.plausible(name, samples[0].value, limit) {
		return 0, false
	}
	return samples[0].value, true
}

// optional is only, with nil for a part that is not there.
func (a *answer) optional(name string, limit float64) *float64 {
	if value, found := a.only(name, limit); found {
		return new(value)
	}
	return nil
}

// count is only for a whole number.
func (a *answer) count(name string, limit int32) (int32, bool) {
	value, found := a.only(name, float64(limit))
	return a.whole(name, value), found
}

// countsBy is valuesBy for whole numbers, whose sum must be within limit too.
func (a *answer) countsBy(name, label string, limit int32) (counts map[string]int32, total int32) {
	counts = make(map[string]int32, len(a.parts[name]))
	for key, value := range a.valuesBy(name, label, float64(limit)) {
		counts[key] = a.whole(name, value)
		if total += counts[key]; total > limit {
			a.reject("the answer has over %d for %s, which cannot be true", limit, name)
			break
		}
	}
	return counts, total
}
