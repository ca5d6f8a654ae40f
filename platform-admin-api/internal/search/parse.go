// Package search turns the staff's search text into a condition on the view
// fleetview.cluster_states. What the user typed only ever becomes a parameter.
package search

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLength = 1000
	maxTerms  = 20
)

// term is one word of a search.
type term struct {
	// field is empty for a bare word.
	field, value string
	exclude      bool
	// prefix is set by a * that ends a field's value, outside quotes.
	prefix bool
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

// Term writes a term that matches exactly this value of a field, whatever it holds.
func Term(field, value string) string {
	if value == "" || strings.ContainsAny(value, `"*`) || strings.ContainsFunc(value, unicode.IsSpace) {
		value = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
	}
	return field + ":" + value
}

func parse(text string) ([]term, error) {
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
		terms, rest = append(terms, next), after
	}
	return terms, nil
}

// cutTerm reads the term that text starts with.
func cutTerm(text string) (t term, rest string, err error) {
	if after, found := strings.CutPrefix(text, "-"); found && strings.IndexFunc(after+" ", unicode.IsSpace) > 0 {
		t.exclude, text = true, after
	}
	if end := strings.IndexFunc(text, endsFieldName); end > 0 && text[end] == ':' {
		t.field, text = strings.ToLower(text[:end]), text[end+1:]
	}

	var value strings.Builder
	var quoted, escaped bool
	end := len(text)
	for i, r := range text {
		if !quoted && unicode.IsSpace(r) {
			end = i
			break
		}
		switch {
		case !escaped && r == '"':
			quoted = !quoted
		case !escaped && quoted && (strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`)):
			escaped = true
		default:
			escaped = false
			value.WriteRune(r)
		}
	}
	if quoted {
		return t, "", errors.New(`a quote is not closed; inside quotes, write \" for the character itself`)
	}
	if _, known := fieldNamed(t.field); known && end == 0 {
		return t, "", fmt.Errorf("%s: needs a value, with no space after the colon", t.field)
	}
	t.value = value.String()
	if t.field != "" && strings.HasSuffix(text[:end], "*") {
		t.prefix, t.value = true, strings.TrimSuffix(t.value, "*")
	}
	return t, text[end:], nil
}

func endsFieldName(r rune) bool { return r == ':' || r == '"' || unicode.IsSpace(r) }
