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
	assert.Equal(t, history.Level{Hibernated: 30}, history.Period{Life: 60, Hibernated: 30}.Level(), "nothing is known of its size")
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
	assert.Equal(t, history.Growth{Before: 4, After: 4, Compared: 1, LeftOut: 1, LeftOutCores: 8}, growth)
	assert.Nil(t, growth.Cores(), "the one that is left out is no small part")
}

func TestAGapInOneWeekNeverHidesGrowth(t *testing.T) {
	first, last := history.GrowthWeeks(ten)
	for gap := range int64(7 * 24) {
		measured := first.Minutes() - 60*gap
		var growth history.Growth
		steady := func(span history.Span, cores int64) history.Week {
			return history.Week{Span: span, Measured: span.Minutes(), MillicoreMinutes: 1000 * cores * span.Minutes()}
		}
		growth.Add(history.Life{}, steady(first, 4), steady(last, 4))
		growth.Add(history.Life{}, history.Week{Span: first, Measured: measured, MillicoreMinutes: 4000 * measured}, steady(last, 32))
		if gained := growth.Cores(); gap <= 18 || gained != nil {
			assert.Equal(t, new(28.0), gained, "a gap of %d hours", gap)
		}
	}
}

func TestAReadingIsBetterOnlyIfItLosesNothing(t *testing.T) {
	stored := history.Period{Measured: 20, Hibernated: 20}
	withUse := stored
	withUse.Use.Minutes = 20
	withVirtualNode := stored
	withVirtualNode.Unmanaged.Nodes = 20
	for want, readings := range map[bool][]history.Period{
		true:  {{Measured: 21, Hibernated: 20}, {Measured: 40}, {Measured: 20, Hibernated: 21}, withUse, withVirtualNode},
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

func TestNodesThatSomethingExplainsAreNotOversized(t *testing.T) {
	// An hour of two nodes, each of 4 cores, 16 GiB and 87 pod slots, at a tenth of their capacity.
	idle := history.Period{Unit: history.Hour, Life: 60, Measured: 60, Capacity: history.Amounts{Millicores: 8000, Mebibytes: 32 << 10}}
	idle.Machines = []history.Machines{{Type: "m", Nodes: 2 * 60, Amounts: history.Amounts{Millicores: 8000 * 60, Mebibytes: 32 << 10 * 60}}}
	idle.PodSlots = 174 * 60
	idle.Use = history.Gauge{Minutes: 60, Peak: history.Amounts{Millicores: 800, Mebibytes: 3 << 10}}
	idle.Pods.Peak = 20

	for name, c := range map[string]struct {
		change    func(hour *history.Period, last bool)
		oversized bool
		need      history.Need
	}{
		"nothing":                {func(*history.Period, bool) {}, true, ""},
		"165 pods":               {func(h *history.Period, _ bool) { h.Pods.Peak = 165 }, false, history.NeedPodSlots},
		"a GPU":                  {func(h *history.Period, _ bool) { h.Accelerators = 60 }, false, history.NeedAccelerators},
		"requests of most cores": {func(h *history.Period, _ bool) { h.Requests.Peak.Millicores = 6000 }, false, history.NeedRequests},
		"requests of memory":     {func(h *history.Period, _ bool) { h.Requests.Peak.Mebibytes = 20 << 10 }, false, history.NeedRequests},
		"a rolling update of one half-used node": {func(h *history.Period, last bool) {
			nodeMinutes := int64(60)
			if last {
				nodeMinutes += 10
			}
			h.Machines = []history.Machines{{Type: "m", Nodes: nodeMinutes, Amounts: history.Amounts{Millicores: 4000 * nodeMinutes, Mebibytes: 16 << 10 * nodeMinutes}}}
			h.Use.Peak = history.Amounts{Millicores: 2000, Mebibytes: 8 << 10}
		}, false, ""},
	} {
		hours := make([]history.Period, 14*24)
		for i := range hours {
			hours[i] = idle
			c.change(&hours[i], i == len(hours)-1)
		}
		load := history.NewLoad(hours)
		assert.Equal(t, &c.oversized, load.Verdict(), name)
		assert.Equal(t, c.need, load.Need, name)
	}
}
