package text_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/text"
)

func FuzzLine(f *testing.F) {
	for _, seed := range []string{"", "a\x00b", "\xff\xfe", "\x1b[2J", "a\nb\tc", "\u202eevil", strings.Repeat("é", 50)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		line := text.Line(raw, 20)
		assert.True(t, utf8.ValidString(line))
		assert.LessOrEqual(t, utf8.RuneCountInString(line), 20)
		assert.False(t, strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }), "%q", line)
	})
}

func TestLineKeepsReadableText(t *testing.T) {
	assert.Equal(t, "Größe 大", text.Line("Größe\n大", 7))
	assert.Equal(t, "Größ…", text.Line("Größe 大", 5))
}
