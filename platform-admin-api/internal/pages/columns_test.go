package pages

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASpreadsheetKeepsNamesAsText(t *testing.T) {
	for _, name := range []string{
		"=1+1", "+cmd", "-cmd", "@SUM(A1)", "\tx", "\rx", "\nx", "  =A1", "\u00a0=A1", "＝A1", "'quoted",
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
