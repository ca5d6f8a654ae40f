package search

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// ownText has no quotation mark, semicolon or character beyond ASCII, which only the user's text could bring.
var ownText = regexp.MustCompile(`^[ -!#-:<-~\s]*$`)

// FuzzConditions holds the parser to this: any text is refused or becomes parameters that PostgreSQL can take, and any value can be searched for.
func FuzzConditions(f *testing.F) {
	for _, seed := range []string{
		"", "web -org:harbour", `region:"eu \"west\"" seed:eu-*`, "version:<=1.33.5 version:1.33 -version:>v1", "status:running error:tls source:kubelet",
		"(version:1.33.0..1.33.4 OR -(image:gardenlinux:<1877.2 kernel:6.1)) and runtime:containerd://1.7",
		"namespace:web* 019b4000-0000-7000-8000-000000000000", `"a:b" - -- : org:* "`, "version:99999999999999999999.1", "'; DROP TABLE x --", "\u00a0é\xff\x00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var params Params
		if query, err := Parse(text); err == nil {
			statement := strings.Join(query.Conditions(&params), " ")
			require.Regexp(t, ownText, statement)
			require.Equal(t, strings.Count(statement, "("), strings.Count(statement, ")"))
			for i, param := range params {
				require.Contains(t, statement, fmt.Sprint("$", i+1))
				require.True(t, utf8.ValidString(fmt.Sprint(param)))
				require.NotContains(t, fmt.Sprint(param), "\x00")
			}
		}
		if written := Term("region", text); CheckText(text) == nil && CheckText(written) == nil {
			query, err := Parse(written)
			require.NoError(t, err)
			require.Len(t, query.parts, 1)
			require.Equal(t, term{field: "region", value: text}, meaning(*query.parts[0].term))
		}
	})
}
