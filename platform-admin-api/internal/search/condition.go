package search

import (
	"errors"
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

// Conditions returns an SQL condition for each of the Parts. All must hold for a cluster, aliased c, to match.
func (q Query) Conditions(params *Params) []string {
	conditions := make([]string, len(q.parts))
	for i, part := range q.parts {
		conditions[i] = part.condition(params)
	}
	return conditions
}

func (n node) condition(params *Params) string {
	if n.term == nil {
		operator := " AND "
		if n.either {
			operator = " OR "
		}
		return "(" + strings.Join(Query{n.parts}.Conditions(params), operator) + ")"
	}
	matches, _ := compile(*n.term, params) // Parse has reported any error
	if n.term.exclude {
		// Unlike NOT, this keeps the clusters for which the value is unknown.
		return "(" + matches + ") IS NOT TRUE"
	}
	return "(" + matches + ")"
}

// compile takes a term whose field is known.
func compile(t term, p *Params) (string, error) {
	if t.field == "" {
		return word(t, p)
	}
	if t.implied {
		inName, _ := word(term{value: t.value, prefix: t.prefix}, p)
		matches, err := version(t, p)
		return "(" + matches + ") OR " + inName, err
	}
	if meant, found := t.label(); found {
		t.value = meant.value
	}
	f, _ := fieldNamed(t.field)
	return f.match(t, p)
}

// equal and contains avoid LIKE, so that % and _ need no escaping.
func equal(column string, t term, p *Params) string {
	if t.prefix {
		return "starts_with(lower(" + column + "), lower(" + p.Add(t.value) + "))"
	}
	return "lower(" + column + ") = lower(" + p.Add(t.value) + ")"
}

// equalLabel is for a name that Kubernetes keeps in lower case.
func equalLabel(column string, t term, p *Params) string {
	if t.prefix {
		return "starts_with(" + column + ", lower(" + p.Add(t.value) + "))"
	}
	return column + " = lower(" + p.Add(t.value) + ")"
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
	return ofOrganization(equal("o.name", t, p) + " OR " + equal("o.alias", t, p) + orID("o.id", t, p)), nil
}

// place is for the region and the seed.
func place(t term, p *Params) (string, error) {
	column := "coalesce(c." + t.field + ", '')"
	if t.is(Unknown) {
		return "lower(" + column + ") IN ('', '" + Unknown + "')", nil
	}
	return equal(column, t, p), nil
}

func seed(t term, p *Params) (string, error) {
	if t.past == nil || t.is(Unknown) {
		return place(t, p)
	}
	stillThere := "until > " + p.Add(t.past.Start)
	if t.past.LastSeed {
		stillThere += " AND until >= " + p.Add(t.past.End)
	}
	return `c.id IN (SELECT cluster_id
		FROM (SELECT *, lead(since, 1, 'infinity') OVER (PARTITION BY cluster_id ORDER BY since) AS until FROM fleetview.placements) AS stay
		WHERE since < ` + p.Add(t.past.End) + " AND " + stillThere + " AND " + equal("stay.seed", t, p) + ")", nil
}

func project(t term, p *Params) (string, error) {
	return "c.id IN (SELECT j.cluster_id FROM fleetview.projects j WHERE j.deleted IS NULL AND (" + equal("j.name", t, p) + " OR " + equal("j.alias", t, p) + "))", nil
}

// pool matches a pool's name, its worker's, or its machine type.
func pool(t term, p *Params) (string, error) {
	return "c.id IN (SELECT w.cluster_id FROM fleetview.node_pools w WHERE w.deleted IS NULL AND (" +
		equal("w.name", t, p) + " OR " + equal("w.worker", t, p) + " OR " + equal("w.machine_type", t, p) + ")) OR " +
		inFacts(workersPath+".machine_type", equal(reported, t, p)), nil
}

func status(t term, p *Params) (string, error) {
	matched, err := choose(t, fleet.LiveStatuses())
	return "c.status = ANY (" + p.Add(matched) + ")", err
}

// Unknown stands for a missing version, region, seed or pod source.
const Unknown = "unknown"

const (
	exact        = "exact"
	uncollected  = "uncollected"
	notMonitored = "not-monitored"
	unaccounted  = "unaccounted"
)

func source(t term, p *Params) (string, error) {
	matched, err := choose(t, append(fleet.PodSources(), exact, Unknown, uncollected, notMonitored, unaccounted))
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
	matches = "c.counted AND (" + matches + ")"
	if slices.Contains(matched, unaccounted) {
		matches = "(" + matches + " OR c.unaccounted)"
	}
	return matches, err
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
	if len(matched) > 0 {
		return matched, nil
	}
	var hint string
	if nearest := Nearest(t.value, all); nearest != "" {
		hint = " did you mean " + Term(t.field, nearest) + "?"
	}
	return nil, fmt.Errorf("%s: cannot be %q;%s %w", t.field, t.value, hint, OneOf(values))
}

// OneOf is the error for a value that is not in a closed set.
func OneOf[T ~string](values []T) error {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return errors.New("it takes one of " + strings.Join(texts, ", "))
}

// failure matches a kind. Any other text may also be part of the message.
func failure(t term, p *Params) (string, error) {
	matches := equal("c.failure_kind", t, p)
	if !slices.Contains(fleet.FailureKinds(), fleet.FailureKind(strings.ToLower(t.value))) {
		matches += " OR " + contains("c.failure", t, p)
	}
	return matches, nil
}
