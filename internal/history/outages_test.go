package history

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Days come in any order and more than once, as they do while history catches up.
func TestOutagesHoldEachDownMinuteOnceHoweverTheDaysCome(t *testing.T) {
	first := time.Date(2026, 2, 27, 0, 0, 0, 0, time.UTC)
	const days = 3
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		hours := make([]Period, days*24)
		var runs []Outage
		change := []int{2, 30, 600, 3000}[seed%4]
		down := random.IntN(2) == 0
		var total int64
		for minute := range len(hours) * 60 {
			at := first.Add(time.Duration(minute) * time.Minute)
			hour := &hours[minute/60]
			hour.Unit = Hour
			hour.Start = at.Truncate(time.Hour)
			down = down != (random.IntN(change) == 0)
			if !down {
				continue
			}
			total++
			hour.DownBits |= 1 << (minute % 60)
			if len(runs) == 0 || !runs[len(runs)-1].End.Equal(at) {
				runs = append(runs, Outage{Span: Span{Start: at}})
			}
			runs[len(runs)-1].End = at.Add(time.Minute)
			runs[len(runs)-1].Down++
		}

		var stored []Outage
		for _, day := range append(random.Perm(days), random.IntN(days)) {
			stored = OutagesAround(Day.Around(first.AddDate(0, 0, day)), stored, hours[day*24:][:24], nil)
		}
		require.LessOrEqual(t, len(stored), days*maxOutagesPerDay, "seed %d", seed)
		for i, outage := range stored {
			total -= outage.Down
			require.True(t, i == 0 || !outage.Start.Before(stored[i-1].End), "seed %d: two overlap", seed)
		}
		require.Zero(t, total, "seed %d", seed)
		if len(runs) <= maxOutagesPerDay {
			require.Equal(t, runs, stored, "seed %d", seed)
		}
	}
}
