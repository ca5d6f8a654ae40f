// Package text makes untrusted text fit for the database and for a terminal.
package text

import (
	"strings"
	"unicode"
)

// Line returns valid UTF-8 on one line, without control characters, of at most limit characters.
func Line(raw string, limit int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsPrint(r):
			return unicode.ReplacementChar
		}
		return r
	}, raw))
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	return string(runes)
}

// Name is Line for a name in a table.
func Name(raw string) string { return Line(raw, 80) }
