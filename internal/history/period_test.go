package history_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/internal/history"
)

var ten = time.Date(2026, 11, 5, 10, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return ten.Add(time.Duration(n) * time.Minute) }

func TestEachMinuteOfALifeHasOneKind(t *testing.T) {
	two := history.Figures{Machines: []history.Machines{{Type: "m", Nodes: 2}}}
	hour := history.NewHour(ten, history.Span{Start: minute(5), End: minute(50)},
		[]history.Span{{Start: minute(19).Add(time.Second), End: minute(30).Add(59 * time.Second)}},
		[]history.Minute{
			{Start: minute(4), Figures: two}, {Start: minute(5), Figures: two}, // the first is from before its creation
			{Start: minute(20), Figures: two}, {Start: minute(21)}, // while it was said to sleep
			{Start: minute(40)}, {Start: minute(50), Figures: two},
		})
	assert.Equal(t, []int64{45, 3, 9, 4}, []int64{hour.Life, hour.Measured, hour.Hibernated, history.AllMachines(hour.Machines).Nodes})
}

func TestAClusterCannotFillTheDatabaseWithMachineTypes(t *testing.T) {
	var m history.Minute
	for i := range int64(100) {
		m.Start, m.Machines = ten, append(m.Machines, history.Machines{Type: fmt.Sprint("type-", i), Nodes: 100 - i})
	}
	machines := history.NewHour(ten, history.Day.Around(ten), nil, []history.Minute{m}).Machines
	assert.Len(t, machines, 31)
	assert.Equal(t, history.Machines{Type: "other", Nodes: 70 * 71 / 2}, machines[0])
	assert.Equal(t, int64(5050), history.AllMachines(machines).Nodes)

	hours := make([]history.Period, 100)
	for i := range hours {
		hours[i].Machines = m.Machines[i : i+1]
	}
	assert.Equal(t, machines, history.Fold(history.Month, ten, history.Day.Around(ten), hours).Machines)
}

func TestUnknownTimeBesideASleepIsNotTakenForSleep(t *testing.T) {
	four := history.Figures{Machines: []history.Machines{{Type: "m", Nodes: 4 * 10}}}
	assert.Equal(t, int64(4*30), history.Period{Life: 60, Hibernated: 30, Measured: 10, Figures: four}.Level().Nodes)
	assert.Zero(t, history.Period{Life: 60, Hibernated: 30}.Level(), "nothing is known of its size")
	assert.Equal(t, history.Basis{Known: 60, Life: 60}, history.Period{Life: 60, Hibernated: 60}.Level().Capacity)
}

func TestNightsThatWereNotSeenAsSleepAreNoGrowth(t *testing.T) {
	const half = 7 * 12 * 60
	first, last := history.GrowthWeeks(ten)
	week := func(span history.Span, hibernated int64) history.Week {
		return history.Week{Span: span, Measured: half, Hibernated: hibernated, MillicoreMinutes: 8000 * half}
	}
	var growth history.Growth
	growth.Add(history.Life{}, week(first, 0), week(last, half))
	assert.Nil(t, growth.Cores())
	growth.Add(history.Life{}, week(first, half), week(last, half))
	assert.Equal(t, history.Growth{Before: 4, After: 4, Compared: 1, LeftOut: 1}, growth)
}

func TestAReadingIsBetterOnlyIfItLosesNothing(t *testing.T) {
	stored := history.Period{Measured: 20, Hibernated: 20}
	withUse := stored
	withUse.Use.Minutes = 20
	for want, readings := range map[bool][]history.Period{
		true:  {{Measured: 21, Hibernated: 20}, {Measured: 40}, {Measured: 20, Hibernated: 21}, withUse},
		false: {stored, {Hibernated: 60}, {Measured: 39}, {}},
	} {
		for _, reading := range readings {
			assert.Equal(t, want, reading.Better(stored), reading)
		}
	}
}

func TestOversizedNeedsNineTenthsOfTwoWeeksAndBothPeaksUnderThreeTenths(t *testing.T) {
	const enough = 14 * 24 * 54
	load := func(minutes, cpu, memory int64) history.Load {
		return history.Load{Minutes: minutes, Capacity: history.Amounts{Millicores: 1000, Mebibytes: 1000}, Peak: history.Amounts{Millicores: cpu, Mebibytes: memory}}
	}
	assert.Equal(t, new(true), load(enough, 299, 299).Verdict())
	assert.Equal(t, new(false), load(enough, 300, 0).Verdict())
	assert.Equal(t, new(false), load(enough, 0, 300).Verdict())
	assert.Nil(t, load(enough-1, 0, 0).Verdict())
	assert.False(t, history.Load{Minutes: enough}.Oversized(), "a cluster without nodes")
}
