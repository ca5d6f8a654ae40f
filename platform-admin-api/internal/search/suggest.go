package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Nearest returns the known value that was most likely meant, or "" if none is near. One that starts with the text is nearest.
func Nearest(text string, known []string) (nearest string) {
	text = strings.ToLower(text)
	least := max(1, utf8.RuneCountInString(text)/2) + 1
	for _, value := range slices.SortedFunc(slices.Values(known), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
		lower := strings.ToLower(value)
		distance := levenshtein.ComputeDistance(text, lower)
		if strings.HasPrefix(lower, text) {
			distance = min(distance, 1)
		}
		if 0 < distance && distance < least {
			nearest = value
			least = distance
		}
	}
	return nearest
}

// These are columns of the lists, and so are easily taken for fields.
var (
	identities = []string{"name", "cluster", "shoot", "id"}
	quantities = []string{"pod", "pods", "node", "nodes", "cpu", "cores", "memory"}
)

func nearestField(name string) string {
	name = strings.Trim(strings.ToLower(name), "(+!"+minusSigns)
	var names []string
	for _, f := range fields {
		if f.name == name || slices.Contains(f.synonyms, name) {
			return f.name
		}
		names = append(names, f.name)
	}
	nearest := Nearest(name, names)
	// The fields' names are short, so half of the letters would lead from almost any word to one of them.
	typo := levenshtein.ComputeDistance(name, nearest) <= 2 || strings.HasPrefix(nearest, name)
	if !typo || slices.Contains(identities, name) || slices.Contains(quantities, name) {
		return ""
	}
	return nearest
}

// Alternative is another reading of some bare words.
type Alternative struct {
	// Query has only that reading, and Search is the whole search with it.
	Query  Query
	Search string
}

// Alternatives returns what a bare word may stand for: a whole search that was put in quotes, or a value of
// a field that a bare word does not look at. With the bare words around it, it may be one such as Garden Linux 1592.9.
func (q Query) Alternatives(index int) (all []Alternative) {
	bare := func(i int) bool {
		return 0 <= i && i < len(q.terms) && (q.terms[i].field == "" || q.terms[i].implied) && !q.terms[i].exclude
	}
	if !bare(index) {
		return nil
	}
	add := func(from, to int, reading string) {
		if query, err := Parse(reading); err == nil {
			all = append(all, Alternative{query, strings.Join(slices.Replace(q.Words(), from, to, reading), " ")})
		}
	}
	addFields := func(from, to int, fields ...string) {
		var values []string
		for _, t := range q.terms[from:to] {
			values = append(values, t.value)
		}
		for _, field := range fields {
			add(from, to, Term(field, strings.Join(values, " ")))
		}
	}

	from := index
	to := index + 1
	for bare(from - 1) {
		from--
	}
	for bare(to) {
		to++
	}
	if to-from > 1 {
		addFields(from, to, "project", imageField, errorField)
	}
	if value := q.terms[index].value; strings.Contains(value, ":") {
		add(index, index+1, value)
	}
	addFields(index, index+1, versionField, sourceField, ownerField, namespaceField, "project", "pool", "condition", codeField, alertField, imageField, errorField)
	return all
}

// KnownValues returns a statement that lists the values of a word's field, or "" if none can be suggested.
func (q Query) KnownValues(index int) string {
	t := q.terms[index]
	switch f, _ := fieldNamed(t.field); {
	case t.exclude || t.is(Unknown) || strings.IndexAny(t.value, "<>") == 0:
		return ""
	case t.field == "":
		return `SELECT DISTINCT unnest(ARRAY[name, organization_name, organization_alias, region, seed, organization_name || '/' || name] || string_to_array(name, '-'))
			FROM fleetview.cluster_states WHERE live`
	default:
		return f.known
	}
}

// Respell returns a word with the nearest of the KnownValues, or "".
func (q Query) Respell(index int, known []string) string {
	t := q.terms[index]
	if _, spelledRight := t.label(); spelledRight {
		return ""
	}
	switch t.field {
	case errorField:
		for _, kind := range fleet.FailureKinds() {
			known = append(known, string(kind))
			if !strings.EqualFold(kind.Name(), string(kind)) {
				known = append(known, kind.Name())
			}
		}
	case versionField, kubeletField:
		// With = a version must be whole.
		if half, exact := strings.CutPrefix(t.value, "="); exact && slices.Contains(known, half) {
			return Term(t.field, half)
		}
	}
	if slices.ContainsFunc(known, func(value string) bool { return strings.EqualFold(value, t.value) }) {
		return ""
	}
	if nearest := Nearest(t.value, known); nearest != "" {
		return Term(t.field, nearest)
	}
	return ""
}

// KnownOrganizations lists their names and aliases.
const KnownOrganizations = "SELECT unnest(ARRAY[name, alias]) FROM fleetview.organizations WHERE live"

const knownVersions = `SELECT DISTINCT unnest(ARRAY[v, substring(v FROM '^\d+\.\d+')]) FROM (SELECT DISTINCT ltrim(shoot_version, 'v') FROM fleetview.clusters WHERE live) AS s (v)`

func distinct(value, from string) string {
	return "SELECT DISTINCT " + value + " FROM fleetview." + from
}

func knownInFacts(path string) string {
	return distinct("jsonb_path_query(facts, '"+path+"') #>> '{}'", "gardener_shoots WHERE deleted IS NULL")
}

func knownInNodeFacts(path string) string {
	return distinct("jsonb_path_query(node_facts, '"+path+"') #>> '{}'", "cluster_states WHERE live")
}
