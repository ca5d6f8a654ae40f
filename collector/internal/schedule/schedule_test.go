package schedule_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/collector/internal/schedule"
)

const interval = 15 * time.Minute

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// counted imitates ids that differ only in their last bytes.
func counted(n int) uuid.UUID {
	id := uuid.MustParse("019b4000-2000-7000-8000-000000000000")
	binary.BigEndian.PutUint32(id[12:], uint32(n))
	return id
}

func TestNewAndOverdueClustersGoAtOnce(t *testing.T) {
	for n := range 100 {
		assert.True(t, schedule.Due(counted(n), schedule.History{}, interval).Before(noon))
		assert.False(t, schedule.Due(counted(n), schedule.History{Attempted: noon.Add(-interval)}, interval).After(noon))
	}
}

func TestABurstSpreadsOverTheIntervalAndThenKeepsItsSlots(t *testing.T) {
	const clusters, buckets = 6000, 15
	var perMinute [buckets]int
	for n := range clusters {
		slot := schedule.Due(counted(n), schedule.History{Attempted: noon}, interval)
		perMinute[slot.Sub(noon)/time.Minute]++
		late := slot.Add(time.Duration(n) * time.Millisecond)
		assert.Equal(t, slot.Add(interval), schedule.Due(counted(n), schedule.History{Attempted: late}, interval), "a late start must not drift")
	}
	for _, count := range perMinute {
		assert.InEpsilon(t, clusters/buckets, count, 0.2)
	}
}

func TestRetriesDoubleUpToTheInterval(t *testing.T) {
	slot := schedule.Due(counted(1), schedule.History{Attempted: noon}, interval)
	for failures, want := range map[int]time.Duration{
		1: 5 * time.Second, 2: 10 * time.Second, 3: 20 * time.Second, 8: 640 * time.Second, 9: interval, 1 << 30: interval,
	} {
		due := schedule.Due(counted(1), schedule.History{Attempted: slot, Failed: slot, Failures: failures}, interval)
		assert.Equal(t, want, due.Sub(slot), "after %d failures", failures)
	}
}
