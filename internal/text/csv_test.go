package text

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASpreadsheetKeepsNamesAsText(t *testing.T) {
	for _, name := range []string{
		"=1+1", "+cmd", "-cmd", "@SUM(A1)", "\tx", "\rx", "\nx", "  +A1", "\u00a0=A1", "＝A1", "'quoted",
		"007", "1e5", "1.30", "3/4", "12:30", "50%", "2026-01-02", "TRUE", "mar-1", "Sep2", "march-1", "1-december", "June 2026", "1e-5", "(12)",
	} {
		assert.Equal(t, "'"+name, Cell(name))
	}
	for _, name := range []string{"", "web", "2fa", "e2e", "e2", "2e", "may", "a=b", "web-1", "marketing", "truest", "Größe"} {
		assert.Equal(t, name, Cell(name))
	}
}

func TestNoSeparatorTurnsAPartOfANameIntoAFormula(t *testing.T) {
	assert.Equal(t, "Research;'=1+1;Lab", Cell("Research;=1+1;Lab"))
	for _, separator := range []string{";", "\t", "|", "\n", "\r", "\r\n"} {
		for _, formula := range []string{"=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1+1", `"=1+1"`} {
			for cell := range strings.SplitSeq(Cell("x"+separator+formula+separator+formula), separator) {
				assert.NotRegexp(t, `^[ "]*[=+@-]`, cell)
			}
		}
	}
	assert.Equal(t, "a '=1+1", Cell("a =1+1"))
	assert.Equal(t, "code = x; a - b", Cell("code = x; a - b"))
}
