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

func nearestField(name string) string {
	name = strings.Trim(name, "+!"+minusSigns)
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
	if !typo {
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
		if i < 0 || i >= len(q.parts) {
			return false
		}
		t := q.parts[i].term
		return t != nil && (t.field == "" || t.implied) && !t.exclude
	}
	if !bare(index) {
		return nil
	}
	add := func(from, to int, reading string) {
		if query, err := Parse(reading); err == nil {
			all = append(all, Alternative{query, strings.Join(slices.Replace(q.Parts(), from, to, reading), " ")})
		}
	}
	addFields := func(from, to int, fields ...string) {
		var values []string
		for _, part := range q.parts[from:to] {
			values = append(values, part.term.value)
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
	if value := q.parts[index].term.value; strings.Contains(value, ":") {
		add(index, index+1, value)
	}
	addFields(index, index+1, versionField, sourceField, ownerField, namespaceField, "project", "pool", "condition", codeField, alertField, imageField, errorField)
	return all
}

// Word is one term of a search, for which another spelling may be suggested.
type Word struct {
	of   Query
	term *term
}

// Word returns one of the Parts, unless that is a group or has a minus.
func (q Query) Word(index int) (Word, bool) {
	t := q.parts[index].term
	return Word{of: q, term: t}, t != nil && !t.exclude
}

// QuietWords returns the names that stand after a minus or in an alternative. If one is misspelled, the list is not empty, but wrong.
func (q Query) QuietWords() []Word {
	var words []Word
	for _, part := range q.parts {
		for _, t := range part.terms() {
			word := Word{of: q, term: t}
			if (t.exclude || part.term == nil) && word.isName() {
				words = append(words, word)
			}
		}
	}
	return words
}

// isName is false for a version that is compared, and for a value that Parse or our labels vouch for.
func (w Word) isName() bool {
	name := w.name()
	_, isLabel := name.label()
	isVersion := (name.field == versionField || name.field == kubeletField) && !name.isExact()
	return !isLabel && !isVersion && w.KnownValues() != ""
}

// name is the term without its minus, and without a version that follows a name.
func (w Word) name() term {
	t := *w.term
	t.exclude = false
	if name, version := t.nameAndVersion(); version != "" {
		t.text = Term(t.field, name)
		t.value = name
		t.unquoted = ""
		t.prefix = false
	}
	return t
}

// Name returns the search for the word's name alone.
func (w Word) Name() Query { return queryOf(node{term: new(w.name())}) }

// KnownValues returns a statement that lists the values of the word's field, or "" if none can be suggested.
func (w Word) KnownValues() string {
	t := w.term
	switch f, _ := fieldNamed(t.field); {
	case t.is(Unknown) || w.name().value == "" || (f.compares && !hasNamedVersions(t.field) && comparison.MatchString(strings.TrimPrefix(t.value, "="))):
		return ""
	case t.field == "":
		return `SELECT DISTINCT unnest(ARRAY[name, organization_name, organization_alias, region, seed, organization_name || '/' || name] || string_to_array(name, '-'))
			FROM fleetview.cluster_states WHERE live`
	default:
		return f.known
	}
}

// Respelled returns the whole search with the nearest of the KnownValues in place of the word, or "".
func (w Word) Respelled(known []string) string {
	spelling := respell(w.name(), known)
	if spelling == "" {
		return ""
	}
	if _, version := w.term.nameAndVersion(); version != "" {
		spelling += ":" + version
		if w.term.prefix {
			spelling += "*"
		}
	}
	return w.of.root().write(func(t *term) string {
		if t != w.term {
			return t.String()
		}
		return (&term{text: spelling, exclude: t.exclude}).String()
	})
}

func respell(t term, known []string) string {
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
