package shootmetrics

import (
	"fmt"
	"math"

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
	// places has each part's index in samples. A history looks that up once for a series, and not at each moment.
	places  map[string]int
	samples [][]sample
	err     error
}

type sample struct {
	labels *labels
	value  float64
}

func newAnswer() *answer { return &answer{places: map[string]int{}} }

// place makes room for a part, if it has none yet.
func (a *answer) place(name string) int {
	place, found := a.places[name]
	if !found {
		place = len(a.samples)
		a.samples = append(a.samples, nil)
		a.places[name] = place
	}
	return place
}

func (a *answer) add(place int, s sample) { a.samples[place] = append(a.samples[place], s) }

// reset empties the answer, and keeps its room for the next moment of a history.
func (a *answer) reset() {
	for place := range a.samples {
		a.samples[place] = a.samples[place][:0]
	}
}

func (a *answer) part(name string) []sample {
	if place, found := a.places[name]; found {
		return a.samples[place]
	}
	return nil
}

func (a *answer) has(name string) bool { return len(a.part(name)) > 0 }

// splitBy files a part's samples under "name/value", for each value of the label.
func (a *answer) splitBy(name, label string) {
	for _, sample := range a.part(name) {
		a.add(a.place(name+"/"+sample.labels.get(label)), sample)
	}
}

// namesIn returns the namespaces that have a sample in a part.
func (a *answer) namesIn(name string) map[string]bool {
	names := make(map[string]bool, len(a.part(name)))
	for _, sample := range a.part(name) {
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
		a.rejectFraction(name, value)
	}
	return int32(value)
}

func (a *answer) rejectFraction(name string, value float64) {
	a.reject("the answer has %v for %s, which is no whole number", value, name)
}

// valuesBy returns a part's plausible values by one label.
func (a *answer) valuesBy(name, label string, limit float64) map[string]float64 {
	values := make(map[string]float64, len(a.part(name)))
	putValues(a, values, name, label, limit)
	return values
}

// putValues is valuesBy for a map of the caller's. If that is of int32, the values must be whole.
func putValues[Value int32 | float64](a *answer, values map[string]Value, name, label string, limit float64) {
	for _, sample := range a.part(name) {
		key := sample.labels.get(label)
		value := Value(sample.value)
		switch _, repeated := values[key]; {
		case repeated:
			a.reject("the answer has %s twice", name)
		case !a.plausible(name, sample.value, limit):
		case float64(value) != sample.value:
			a.rejectFraction(name, sample.value)
		default:
			values[key] = value
		}
	}
}

// only returns the one value of a part without labels, and whether it is there.
func (a *answer) only(name string, limit float64) (float64, bool) {
	samples := a.part(name)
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
	counts = make(map[string]int32, len(a.part(name)))
	putValues(a, counts, name, label, float64(limit))
	for _, sample := range a.part(name) {
		total += int32(sample.value)
		if total > limit {
			a.reject("the answer has over %d for %s, which cannot be true", limit, name)
			break
		}
	}
	return counts, total
}
