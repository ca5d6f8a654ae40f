package catalog

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyLongSyncsAreSpacedOutAndNoneBecomesOverdueByThat(t *testing.T) {
	const s = time.Second
	for took, want := range map[time.Duration]time.Duration{
		0: 10 * s, s: 10 * s, 1500 * time.Millisecond: 15 * s, 3 * s: 20 * s, 8 * s: 17 * s, 15 * s: 10 * s, time.Minute: 10 * s,
	} {
		assert.Equal(t, want, period(10*s, took), took)
	}
}
