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

// Chat programs and word processors put these in place of " and -.
const (
	curlyQuotes = "“”„‟«»"
	minusSigns  = "-–—−"
)

// term is one word of a search.
type term struct {
	// text is the term as it was typed, without its minus.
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
	// afterOR means that it starts an alternative, and so is not the value of the word before it.
	afterOR bool
	// past is set by Query.InThePast.
	past *Past
}

// is reports whether the value is that keyword, without quotes.
func (t term) is(keyword string) bool {
	return t.value == t.unquoted && strings.EqualFold(t.value, keyword)
}

func (t *term) String() string {
	if t.exclude {
		return "-" + t.text
	}
	return t.text
}

var needsNoQuotes = regexp.MustCompile(`^[\pL\pN][\pL\pN._/+-]*$`)

// Term writes a term that matches exactly this value of a field, whatever it holds. Without a field, it writes a bare word.
func Term(field, value string) string {
	isKeyword := strings.EqualFold(value, Unknown) && slices.Contains([]string{regionField, seedField, "provider", "purpose"}, field)
	if field == "" {
		isKeyword = strings.EqualFold(value, "OR") || strings.EqualFold(value, "AND")
	}
	if isKeyword || !needsNoQuotes.MatchString(value) || strings.Contains(value, "..") {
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

// cutTerm reads the term that text starts with.
func cutTerm(text string) (t term, rest string, err error) {
	typed := text
	if end := strings.IndexFunc(text, endsFieldName); end > 0 && text[end] == ':' {
		t.field = strings.ToLower(text[:end])
		typed = text[end+1:]
	}
	if label := labelAt(t.field, typed); label != "" {
		rest = typed[len(label):]
		t.text = text[:len(text)-len(rest)]
		t.value = strings.Join(strings.Fields(label), " ")
		return t, rest, nil
	}

	t.value, t.unquoted, rest, err = cutValue(typed)
	if err != nil {
		return t, "", err
	}
	t.text = text[:len(text)-len(rest)]
	_, known := fieldNamed(t.field)
	switch {
	case t.field != "" && !known:
		return t, "", unknownField(t)
	case rest == typed:
		return t, "", fmt.Errorf("%s: needs a value, with no space after the colon", t.field)
	// A script's unset variable must not widen its search. Only a cluster's region and seed can be empty.
	case t.value == "" && t.field != regionField && t.field != seedField:
		return t, "", errors.New("a value in quotes is empty")
	}

	t.prefix = strings.HasSuffix(t.text, "*")
	if t.prefix {
		t.value = strings.TrimSuffix(t.value, "*")
		t.unquoted = strings.TrimSuffix(t.unquoted, "*")
	}
	if t.field == "" && bareVersion.MatchString(t.text) {
		t.field = versionField
		t.implied = true
	}
	return t, rest, nil
}

// cutValue reads up to the first space or closing bracket outside quotes.
func cutValue(text string) (value, unquoted, rest string, _ error) {
	var closers string // of the quote that is open
	var escaped bool
	for i, r := range text {
		switch {
		case closers == "" && isGap(r):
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

func isGap(r rune) bool { return unicode.IsSpace(r) || r == ')' }

// startsWithGap is also true at the end of the text.
func startsWithGap(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return text == "" || isGap(first)
}

func endsFieldName(r rune) bool { return strings.ContainsRune(`:"`+curlyQuotes, r) || isGap(r) }
