package search

import (
	"regexp"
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
	add(sourceField, notMonitored, "not monitored")
	add(sourceField, string(fleet.PodsFromKubelet), "kubelet (approximate)")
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

// longLabel matches a label of several words, such as Password refused.
var longLabel = func() *regexp.Regexp {
	var all []string
	for label := range labels {
		if strings.Contains(label, " ") {
			all = append(all, strings.ReplaceAll(regexp.QuoteMeta(label), " ", `\s+`))
		}
	}
	pattern := regexp.MustCompile(`(?i)^(?:` + strings.Join(all, "|") + `)`)
	pattern.Longest()
	return pattern
}()

// labelAt returns the label of several words that text starts with, if that suits the field. Otherwise it returns "".
func labelAt(field, text string) string {
	typed := longLabel.FindString(text)
	_, suits := term{field: field, value: strings.Join(strings.Fields(typed), " ")}.label()
	if !suits || !startsWithGap(text[len(typed):]) {
		return ""
	}
	return typed
}
