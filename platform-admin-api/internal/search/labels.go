package search

import (
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// labels has the term that each of our own labels stands for, by the label in lower case.
var labels = func() map[string]term {
	all := map[string]term{}
	add := func(field, value string, spellings ...string) {
		for _, spelling := range spellings {
			all[strings.ToLower(spelling)] = term{field: field, value: value}
		}
	}
	for _, status := range fleet.LiveStatuses() {
		add(statusField, string(status), string(status))
	}
	for _, kind := range fleet.FailureKinds() {
		add(errorField, string(kind), string(kind), kind.Name())
	}
	for _, cause := range fleet.Causes() {
		add(causeField, string(cause), string(cause), cause.Explain().Name)
	}
	for _, trait := range []string{muted, oversized, stale} {
		add(isField, trait, trait)
	}
	add(isField, failing, "collection failing")
	add(isField, needingAttention, "needs attention", "need attention")
	// Those with brackets are the notes of `collector once`.
	add(sourceField, notMonitored, "not monitored", "(not monitored)")
	add(sourceField, string(fleet.PodsFromKubelet), "kubelet (approximate)")
	add(statusField, string(fleet.Hibernated), "(hibernated)")
	return all
}()

// label returns the term that the value stands for. A comma may follow, as it does in the badge "Running, stale".
func (t term) label() (term, bool) {
	meant, found := labels[strings.ToLower(t.value)]
	if status := labels[strings.ToLower(strings.TrimSuffix(t.value, ","))]; !found && status.field == statusField {
		meant = status
		found = true
	}
	return meant, found && !t.prefix && (t.field == "" || t.field == meant.field)
}

// joinLabels makes one term of the words that spell a label, such as Password refused.
func joinLabels(terms []term) []term {
	for i := 0; i < len(terms); i++ {
		joined := terms[i]
		longest := terms[i]
		end := i + 1
		for next := i + 1; next < len(terms) && terms[next].text == terms[next].value; next++ {
			joined.text = joined.text + " " + terms[next].text
			joined.value = joined.value + " " + terms[next].value
			joined.unquoted = ""
			if _, found := joined.label(); found {
				longest = joined
				end = next + 1
			}
		}
		terms = slices.Replace(terms, i, end, longest)
	}
	return terms
}
