package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Other search languages have operators that ours lacks, and people type sentences.
// Taken as part of a name, such a word would give a list that is wrong and looks right.

const orQuote = "; to search for the text itself, put it in double quotes"

var (
	foreignSyntax = regexp.MustCompile("[,|;(\\[\\]{}*≤≥≠：]|&&|^[" + minusSigns + "]|^[!~+^&'‘’`]|\\.\\.$")
	comparison    = regexp.MustCompile(`[<>=:]|\.\.`)
	dotted        = regexp.MustCompile(`^v?\d+\.[\d.]+$`)
	// smallWords are part of many names. One that stands alone joins nothing, and so is no slip.
	smallWords = strings.Fields(`not no without except excluding in on at of for from by with where has is are the than like contains
		to through until between lt le lte gt ge gte eq equals ne below under before older less above over after newer greater since`)
)

func findSlip(terms []*term) error {
	for i, t := range terms {
		var next term
		if i+1 < len(terms) {
			next = *terms[i+1]
		}
		word := strings.ToLower(t.String())
		if t.hasForeignSyntax() || (len(terms) > 1 && slices.Contains(smallWords, word)) || lacksColon(word, next) {
			return notUnderstood(t)
		}
		if lacksField(*t, next) {
			return fmt.Errorf("%s needs a field of its own, such as %s: or version:"+orQuote, next.text, t.field)
		}
	}
	return nil
}

func notUnderstood(t *term) error {
	return fmt.Errorf("%s is not understood. A search has words such as prod, -org:acme, version:1.33.0..1.33.4 or image:gardenlinux:<1877.2.0, "+
		"with OR and brackets"+orQuote, t)
}

// lacksField finds a bare version that is meant for the field before it. Only a runtime's can be taken for Kubernetes's.
func lacksField(t, next term) bool {
	if next.implied {
		return t.field == runtimeField
	}
	return hasNamedVersions(t.field) && dotted.MatchString(next.text)
}

func (t term) hasForeignSyntax() bool {
	if _, isLabel := t.label(); isLabel {
		return false
	}
	// A failure's message can hold a colon or an equals sign.
	f, _ := fieldNamed(t.field)
	bare := t.unquoted
	if f.pairs {
		bare = strings.Replace(bare, "=", "", 1)
	}
	if !f.compares && t.field != errorField && comparison.MatchString(bare) {
		return true
	}
	return foreignSyntax.MatchString(t.unquoted)
}

// lacksColon finds a field's name before its value. The status error is such a name too, and is meant unless a kind of failure follows.
func lacksColon(word string, next term) bool {
	if next.afterOR {
		return false
	}
	_, isField := fieldNamed(strings.TrimPrefix(word, "-"))
	if word == errorField {
		meant, _ := next.label()
		return meant.field == errorField
	}
	return isField && next.text != "" && (next.field == "" || next.implied)
}

// These are columns of the lists, and so are easily taken for fields.
var (
	identities = []string{"name", "cluster", "shoot", "id"}
	quantities = []string{"pod", "pods", "node", "nodes", "cpu", "cores", "memory"}
)

func unknownField(t term) error {
	var known []string
	for _, f := range fields {
		known = append(known, f.name+":")
	}
	var hint string
	switch nearest := nearestField(t.field); {
	case slices.Contains(identities, t.field):
		hint = " a word without a field matches names and ids;"
	case slices.Contains(quantities, t.field):
		hint = " no search looks at a number, so sort the list by that column;"
	case nearest != "":
		hint = " did you mean " + nearest + ":?"
	}
	return fmt.Errorf("%q is not a field;%s the fields are %s (put text with a colon in quotes)", t.field, hint, strings.Join(known, ", "))
}
