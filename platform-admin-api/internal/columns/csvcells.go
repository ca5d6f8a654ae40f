package columns

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// These write the cells of a CSV file.

func boolean(value *bool) string {
	if value == nil {
		return ""
	}
	return strconv.FormatBool(*value)
}

func decimal(amount float64) string {
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(amount, 'f', 6, 64), "0"), ".")
}

func whole[T int32 | int64](n *T) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(int64(*n), 10)
}

func instant(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

var (
	// What a spreadsheet would read as a formula, a number, a date or a truth value.
	// A leading apostrophe is here too, so that a reader can always strip one.
	notText = regexp.MustCompile(`(?i)^(?:[\t\r\n']|[\s\pZ]*[=+\-@＝＋－＠]|[\s\d.,:/%$€()e+-]*\d[\s\d.,:/%$€()e+-]*$|(?:true|false)$|` +
		`(?:\d+[ /-])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[ /-]?\d*$)`)
	// A program that splits a line at another separator starts a cell there, and takes no notice of our quotes.
	formulaAfterSeparator = regexp.MustCompile(`([;|\t\r\n])([ \pZ"]*[=+\-@＝＋－＠]|')|( )(=\S)`)
	fullVersion           = regexp.MustCompile(`^\d+\.\d+\.\d+$`)
)

// text puts an apostrophe before free text that a spreadsheet would not keep as it is, and before any formula within it.
func text(free string) string {
	guarded := formulaAfterSeparator.ReplaceAllString(free, "$1$3'$2$4")
	if notText.MatchString(free) {
		return "'" + guarded
	}
	return guarded
}

func version(running string) string {
	if fullVersion.MatchString(running) {
		return running
	}
	return text(running)
}

// joined puts several values into one cell, each once.
func joined[T any](items []T, value func(T) string) string {
	var values []string
	for _, item := range items {
		v := value(item)
		if v != "" && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return version(strings.Join(values, " | "))
}
