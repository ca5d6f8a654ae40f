// Package search turns the staff's search text into a condition on the view
// fleetview.cluster_states. What the user typed only ever becomes a parameter.
package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/history"
)

// Query is a search that has no mistake. A cluster must match all of its parts, so the zero value matches every cluster.
type Query struct{ parts []node }

// node is a term, or else a group. No group is negated: a minus before brackets has gone to the terms inside.
type node struct {
	term *term
	// either means that one of the parts must match, and not all.
	either bool
	parts  []node
}

// group takes the parts of a group of its own kind as its own, and is no group if it has one part.
func group(either bool, parts []node) node {
	var flat []node
	for _, part := range parts {
		if part.term == nil && part.either == either {
			flat = append(flat, part.parts...)
		} else {
			flat = append(flat, part)
		}
	}
	if len(flat) == 1 {
		return flat[0]
	}
	return node{either: either, parts: flat}
}

func queryOf(n node) Query {
	if n.term == nil && !n.either {
		return Query{n.parts}
	}
	return Query{[]node{n}}
}

func (q Query) root() node { return group(false, q.parts) }

func (n node) negated() node {
	if n.term != nil {
		t := *n.term
		t.exclude = !t.exclude
		return node{term: &t}
	}
	parts := make([]node, len(n.parts))
	for i, part := range n.parts {
		parts[i] = part.negated()
	}
	return group(!n.either, parts)
}

// terms returns them in the order in which they were typed.
func (n node) terms() []*term {
	if n.term != nil {
		return []*term{n.term}
	}
	var all []*term
	for _, part := range n.parts {
		all = append(all, part.terms()...)
	}
	return all
}

// write spells a node as a part of a search, with each of its terms as spell says.
func (n node) write(spell func(*term) string) string {
	if n.term != nil {
		return spell(n.term)
	}
	parts := make([]string, len(n.parts))
	for i, part := range n.parts {
		parts[i] = part.write(spell)
	}
	if n.either {
		return "(" + strings.Join(parts, " OR ") + ")"
	}
	return strings.Join(parts, " ")
}

// Name returns the search for a name, whatever characters it has. The name must pass CheckText.
func Name(name string) Query { return queryOf(node{term: &term{text: quote(name), value: name}}) }

// Parts returns the text of each: a term, or alternatives in brackets.
func (q Query) Parts() []string {
	texts := make([]string, len(q.parts))
	for i, part := range q.parts {
		texts[i] = part.write((*term).String)
	}
	return texts
}

// Without returns the search text less one of the Parts.
func (q Query) Without(index int) string {
	return strings.Join(slices.Delete(q.Parts(), index, index+1), " ")
}

// AboutVersions reports whether a term looks at the Kubernetes version.
func (q Query) AboutVersions() bool {
	return slices.ContainsFunc(q.root().terms(), func(t *term) bool {
		return slices.Contains([]string{versionField, kubeletField, imageField, kernelField, runtimeField, expiresField}, t.field)
	})
}

// Past is the time that a search is about, if that is not now. Such a search finds deleted clusters too.
type Past struct {
	history.Span
	// OfMonth is for a part of one month, and takes the tags that this ended with. Any other search takes the last known.
	OfMonth bool
	// LastSeed takes only the seed that each cluster ended on, so that no hour of a bill is found twice. Any other search takes each seed of that time.
	LastSeed bool
}

// InThePast makes it a search of that time.
func (q Query) InThePast(past *Past) {
	for _, t := range q.root().terms() {
		t.past = past
	}
}

// OfToday returns the first term that knows only the present, or "".
func (q Query) OfToday() string {
	for _, t := range q.root().terms() {
		meant, isLabel := t.label()
		if f, isField := fieldNamed(cmp.Or(t.field, meant.field)); (isField || isLabel) && !f.lasting {
			return t.String()
		}
	}
	return ""
}
