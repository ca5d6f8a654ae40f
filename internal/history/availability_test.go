package history

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Of 40,000 minutes, 99.95% leaves 20.
func TestAVerdictIsOnlyAsSureAsTheUnknownMinutesAllow(t *testing.T) {
	var target Target
	require.NoError(t, target.UnmarshalText([]byte("99.95")))
	for _, c := range []struct {
		down, unknown int64
		want          Verdict
	}{{20, 0, Met}, {10, 10, Met}, {21, 0, Missed}, {21, 30_000, Missed}, {20, 1, Undecided}, {0, 21, Undecided}, {0, 40_000, Undecided}} {
		var usage Usage
		usage.Unknown = 40_000
		usage.Hibernated = 5_000
		usage.Up = 40_000 - c.down - c.unknown
		usage.Down = c.down
		assert.Equal(t, c.want, usage.Availability(target).Verdict(), "%+v", c)
	}
}
