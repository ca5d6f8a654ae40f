package search

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const seeds = 2000

var awkward = rapid.StringOfN(rapid.RuneFrom([]rune("ab1.-:*\"\\'%_<= \t\u00a0é")), 0, 12, -1)

func TestTermReadsBackAsItsValue(t *testing.T) {
	for seed := range seeds {
		value := awkward.Example(seed)
		terms, err := parse("first " + Term("region", value) + " last")
		require.NoError(t, err, value)
		require.Equal(t, []term{{value: "first"}, {field: "region", value: value}, {value: "last"}}, terms)
	}
}

func TestUsersTextNeverReachesTheStatement(t *testing.T) {
	const marker = "zzz"
	compiled := 0
	for seed := range seeds {
		text := fields[seed%len(fields)].name + ":" + awkward.Example(seed) + marker + awkward.Example(seeds+seed)
		var params Params
		if conditions, err := Conditions(text, &params); err == nil {
			require.NotContains(t, strings.Join(conditions, ""), marker, text)
			compiled++
		}
	}
	require.Greater(t, compiled, seeds/10)
}
