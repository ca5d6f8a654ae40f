// Package search turns the staff's search text into a condition on the view
// fleetview.cluster_states. What the user typed only ever becomes a parameter.
package search

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLength = 1000
	maxTerms  = 20

	// Chat programs and word processors put these in place of " and -.
	curlyQuotes = "“”„‟«»"
	minusSigns  = "-–—−"
)

// Query is a search that has no mistake. The zero value matches every cluster.
type Query struct{ terms []term }

// term is one word of a search.
type term struct {
	// text is the term as it was typed.
	text string
	// field is empty for a bare word.
	field, value string
	// unquoted is the part of the value that stood outside quotes. Only there can a character be an operator.
	unquoted string
	exclude  bool
	// prefix is set by a * that ends the value, outside quotes.
	prefix bool
	// implied means that the field was not typed, so the value may be part of a name too.
	implied bool
}

// is reports whether the value is that keyword, without quotes.
func (t term) is(keyword string) bool {
	return t.value == t.unquoted && strings.EqualFold(t.value, keyword)
}

// Parse reads a search. Its error says what is wrong with the text, and how to write it instead.
func Parse(text string) (Query, error) {
	terms, err := split(text)
	if err != nil {
		return Query{}, err
	}
	terms = joinLabels(terms)
	for i := range terms {
		if err := findMistake(terms, i); err != nil {
			return Query{}, err
		}
		if t := terms[i]; t.field == "" && bareVersion.MatchString(t.unquoted) && t.value == t.unquoted {
			terms[i].field = versionField
			terms[i].implied = true
		}
		if _, err := compile(terms[i], &Params{}); err != nil {
			return Query{}, err
		}
	}
	return Query{terms}, nil
}

// Name returns the search for a name, whatever characters it has. The name must pass CheckText.
func Name(name string) Query { return Query{[]term{{text: quote(name), value: name}}} }

// Words returns the terms as they were typed.
func (q Query) Words() []string {
	words := make([]string, len(q.terms))
	for i, t := range q.terms {
		words[i] = t.text
	}
	return words
}

// AboutVersions reports whether a term looks at the Kubernetes version.
func (q Query) AboutVersions() bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return t.field == versionField || t.field == kubeletField })
}

// With returns the search text with another word in place of one. An empty word removes it.
func (q Query) With(index int, word string) string {
	words := q.Words()
	words[index] = word
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// CheckText refuses what is too long, or what PostgreSQL cannot take as text.
func CheckText(text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return errors.New("it holds a NUL character or is not UTF-8")
	}
	if utf8.RuneCountInString(text) > maxLength {
		return fmt.Errorf("it is longer than %d characters", maxLength)
	}
	return nil
}

var needsNoQuotes = regexp.MustCompile(`^[\pL\pN][\pL\pN._/+-]*$`)

// Term writes a term that matches exactly this value of a field, whatever it holds. Without a field, it writes a bare word.
func Term(field, value string) string {
	if !needsNoQuotes.MatchString(value) || (strings.EqualFold(value, Unknown) && (field == regionField || field == seedField)) {
		value = quote(value)
	}
	if field == "" {
		return value
	}
	return field + ":" + value
}

func quote(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
}

func split(text string) ([]term, error) {
	if err := CheckText(text); err != nil {
		return nil, err
	}
	var terms []term
	for rest := strings.TrimSpace(text); rest != ""; rest = strings.TrimSpace(rest) {
		if len(terms) == maxTerms {
			return nil, fmt.Errorf("it has more than %d words", maxTerms)
		}
		next, after, err := cutTerm(rest)
		if err != nil {
			return nil, err
		}
		next.text = rest[:len(rest)-len(after)]
		terms = append(terms, next)
		rest = after
	}
	return terms, nil
}

// cutTerm reads the term that text starts with.
func cutTerm(text string) (t term, rest string, err error) {
	if first, size := utf8.DecodeRuneInString(text); strings.ContainsRune(minusSigns, first) && strings.IndexFunc(text[size:]+" ", unicode.IsSpace) > 0 {
		t.exclude = true
		text = text[size:]
	}
	if end := strings.IndexFunc(text, endsFieldName); end > 0 && text[end] == ':' {
		t.field = strings.ToLower(text[:end])
		text = text[end+1:]
	}
	t.value, t.unquoted, rest, err = cutValue(text)
	if err != nil {
		return t, "", err
	}
	if _, known := fieldNamed(t.field); known && rest == text {
		return t, "", fmt.Errorf("%s: needs a value, with no space after the colon", t.field)
	}
	// A script's unset variable must not widen its search. Only a cluster's region and seed can be empty.
	if _, known := fieldNamed(t.field); t.value == "" && (known || t.field == "") && t.field != regionField && t.field != seedField {
		return t, "", errors.New("a value in quotes is empty")
	}
	t.prefix = strings.HasSuffix(text[:len(text)-len(rest)], "*")
	if t.prefix {
		t.value = strings.TrimSuffix(t.value, "*")
		t.unquoted = strings.TrimSuffix(t.unquoted, "*")
	}
	return t, rest, nil
}

// cutValue reads up to the first space outside quotes.
func cutValue(text string) (value, unquoted, rest string, _ error) {
	var closers string // of the quote that is open
	var escaped bool
	for i, r := range text {
		switch {
		case closers == "" && unicode.IsSpace(r):
			return value, unquoted, text[i:], nil
		case closers == "" && r == '"':
			closers = `"`
		case closers == "" && strings.ContainsRune(curlyQuotes, r):
			closers = `"` + curlyQuotes
		case closers == "":
			value += string(r)
			unquoted += string(r)
		case !escaped && strings.ContainsRune(closers, r):
			closers = ""
		case !escaped && (strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`)):
			escaped = true
		default:
			escaped = false
			value += string(r)
		}
	}
	if closers != "" {
		return "", "", "", errors.New(`a quote is not closed; inside quotes, write \" for the character itself`)
	}
	return value, unquoted, "", nil
}

func endsFieldName(r rune) bool {
	return strings.ContainsRune(`:"`+curlyQuotes, r) || unicode.IsSpace(r)
}
