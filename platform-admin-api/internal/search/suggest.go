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
			nearest, least = value, distance
		}
	}
	return nearest
}

var synonyms = map[string]string{
	"organization": "org", "organisation": "org", "tenant": "org", "ns": namespaceField, "k8s": versionField, "kubernetes": versionField, "v": versionField,
	"state": statusField, "os": imageField, "worker": "pool", "machine": "pool",
}

func nearestField(name string) string {
	name = strings.Trim(strings.ToLower(name), "(+!"+minusSigns)
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	if slices.Contains(names, name) {
		return name
	}
	return cmp.Or(synonyms[name], Nearest(name, names))
}

// Alternatives returns other searches that a bare word may stand for: a whole search that was put in quotes,
// or a value of a field that a bare word does not look at. Each can be parsed.
func (q Query) Alternatives(index int) (searches []string) {
	t := q.terms[index]
	if (t.field != "" && !t.implied) || t.exclude {
		return nil
	}
	if strings.Contains(t.value, ":") {
		searches = append(searches, t.value)
	}
	for _, field := range []string{versionField, sourceField, ownerField, namespaceField, "project", "pool", "condition", codeField, alertField, imageField, errorField} {
		searches = append(searches, Term(field, t.value))
	}
	return slices.DeleteFunc(searches, func(search string) bool {
		_, err := Parse(search)
		return err != nil
	})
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
			if known = append(known, string(kind)); !strings.EqualFold(kind.Name(), string(kind)) {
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

func knownInReport(path string) string {
	return distinct("jsonb_path_query(report, '"+path+"') #>> '{}'", "gardener_shoots WHERE deleted IS NULL")
}

func knownInNodeFacts(path string) string {
	return distinct("jsonb_path_query(node_facts, '"+path+"') #>> '{}'", "cluster_states WHERE live")
}
