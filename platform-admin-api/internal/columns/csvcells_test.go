package columns

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASpreadsheetKeepsNamesAsText(t *testing.T) {
	for _, name := range []string{
		"=1+1", "+cmd", "-cmd", "@SUM(A1)", "\tx", "\rx", "\nx", "  +A1", "\u00a0=A1", "＝A1", "'quoted",
		"007", "1e5", "1.30", "3/4", "12:30", "50%", "2026-01-02", "TRUE", "mar-1", "Sep2",
	} {
		assert.Equal(t, "'"+name, text(name))
	}
	for _, name := range []string{"", "web", "2fa", "a=b", "web-1", "marketing", "truest", "Größe"} {
		assert.Equal(t, name, text(name))
	}
	assert.Equal(t, "1.33.5", version("1.33.5"))
	assert.Equal(t, "'=A1", version("=A1"))
}

func TestNoSeparatorTurnsAPartOfANameIntoAFormula(t *testing.T) {
	assert.Equal(t, "Research;'=1+1;Lab", text("Research;=1+1;Lab"))
	for _, separator := range []string{";", "\t", "|", "\n", "\r", "\r\n"} {
		for _, formula := range []string{"=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1+1", `"=1+1"`} {
			for cell := range strings.SplitSeq(text("x"+separator+formula+separator+formula), separator) {
				assert.NotRegexp(t, `^[ "]*[=+@-]`, cell)
			}
		}
	}
	assert.Equal(t, "a '=1+1", text("a =1+1"))
	assert.Equal(t, "code = x; a - b", text("code = x; a - b"))
}
