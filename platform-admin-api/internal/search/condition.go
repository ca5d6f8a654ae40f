package search

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Params collects the parameters of one SQL statement.
type Params []any

// Add appends a value and returns its placeholder.
func (p *Params) Add(value any) string {
	*p = append(*p, value)
	return "$" + strconv.Itoa(len(*p))
}

// Conditions returns the SQL conditions that must all hold for a cluster, aliased
// c, to match text. Its error says what is wrong with the text, for the user.
func Conditions(text string, params *Params) ([]string, error) {
	terms, err := parse(text)
	if err != nil {
		return nil, err
	}
	return compileAll(terms, params)
}

func compileAll(terms []term, params *Params) ([]string, error) {
	conditions := make([]string, len(terms))
	for i, t := range terms {
		matches, err := compile(t, params)
		if err != nil {
			return nil, err
		}
		conditions[i] = "(" + matches + ")"
		if t.exclude {
			// Unlike NOT, this keeps the clusters for which the value is unknown.
			conditions[i] += " IS NOT TRUE"
		}
	}
	return conditions, nil
}

type field struct {
	name    string
	compile func(term, *Params) (string, error)
}

var fields = []field{
	{"org", organization},
	{"region", func(t term, p *Params) (string, error) { return equal("coalesce(c.region, '')", t, p), nil }},
	{"seed", func(t term, p *Params) (string, error) { return equal("coalesce(c.seed, '')", t, p), nil }},
	{versionField, version},
	{"status", status},
	{"error", failure},
	{"source", source},
	{namespaceField, namespace},
	{"cause", cause},
	{"owner", owner},
	{"code", code},
	{"condition", condition},
	{alertField, alert},
	{imageField, image},
	{kubeletField, kubelet},
	{expiresField, expires},
	{isField, is},
}

func fieldNamed(name string) (field, bool) {
	i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	if i < 0 {
		return field{}, false
	}
	return fields[i], true
}

func compile(t term, p *Params) (string, error) {
	if t.field == "" {
		return contains("c.name", t, p) + " OR " + contains("c.organization_name", t, p) + orID("c.id", t, p), nil
	}
	if f, known := fieldNamed(t.field); known {
		return f.compile(t, p)
	}
	var known []string
	for _, f := range fields {
		known = append(known, f.name+":")
	}
	return "", fmt.Errorf("%q is not a field; the fields are %s (put text with a colon in quotes)", t.field, strings.Join(known, ", "))
}

// equal and contains avoid LIKE, so that % and _ need no escaping.
func equal(column string, t term, p *Params) string {
	if t.prefix {
		return "starts_with(lower(" + column + "), lower(" + p.Add(t.value) + "))"
	}
	return "lower(" + column + ") = lower(" + p.Add(t.value) + ")"
}

func contains(column string, t term, p *Params) string {
	return "strpos(lower(" + column + "), lower(" + p.Add(t.value) + ")) > 0"
}

// orID lets a pasted id find its row.
func orID(column string, t term, p *Params) string {
	if id, err := uuid.Parse(t.value); err == nil {
		return " OR " + column + " = " + p.Add(id)
	}
	return ""
}

func organization(t term, p *Params) (string, error) {
	return equal("c.organization_name", t, p) + " OR " + equal("c.organization_alias", t, p) + orID("c.organization_id", t, p), nil
}

func status(t term, p *Params) (string, error) {
	matched, err := choose(t, fleet.LiveStatuses())
	return "c.status = ANY (" + p.Add(matched) + ")", err
}

// Unknown stands for a missing version or pod source.
const Unknown = "unknown"

func source(t term, p *Params) (string, error) {
	const exact, uncollected, notMonitored = "exact", "uncollected", "not-monitored"
	matched, err := choose(t, append(fleet.PodSources(), exact, Unknown, uncollected, notMonitored))
	for _, source := range fleet.PodSources() {
		if source.Exact() && slices.Contains(matched, exact) {
			matched = append(matched, string(source))
		}
	}
	matches := "coalesce(c.pods_source, '" + Unknown + "') = ANY (" + p.Add(matched) + ")"
	if slices.Contains(matched, uncollected) {
		matches += " OR (c.monitored AND c.nodes IS NULL)"
	}
	if slices.Contains(matched, notMonitored) {
		matches += " OR NOT c.monitored"
	}
	return "c.counted AND (" + matches + ")", err
}

// choose returns the values of a closed set that the term names, so that a typing
// mistake gets an error and not an empty list.
func choose[T ~string](t term, values []T) ([]string, error) {
	var all, matched []string
	for _, value := range values {
		all = append(all, string(value))
		if rest, found := strings.CutPrefix(strings.ToLower(string(value)), strings.ToLower(t.value)); found && (rest == "" || t.prefix) {
			matched = append(matched, string(value))
		}
	}
	if len(matched) == 0 {
		return nil, fmt.Errorf("%s: takes one of %s, not %q", t.field, strings.Join(all, ", "), t.value)
	}
	return matched, nil
}

// failure matches a kind. Any other text may also be part of the message.
func failure(t term, p *Params) (string, error) {
	matches := equal("c.failure_kind", t, p)
	if !slices.Contains(fleet.FailureKinds(), fleet.FailureKind(strings.ToLower(t.value))) {
		matches += " OR " + contains("c.failure", t, p)
	}
	return matches, nil
}
