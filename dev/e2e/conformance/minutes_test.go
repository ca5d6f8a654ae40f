//go:build e2e

package conformance

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/shootseries"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// readAll reads a span as the collector does, from a shoot that seems some times as large as it is.
func readAll(t *testing.T, l loaded, read history.Span, factor int) history.Period {
	past := shootmetrics.Past{Target: l.target}
	past.Target.Client = landscape.Inflated(l.target.Client, factor)
	sumOf := func(newest func(context.Context, history.Span) (shootmetrics.Minutes, error)) history.Period {
		var measured []history.Minute
		for left := read; !left.Empty(); {
			minutes, err := newest(t.Context(), left)
			require.NoError(t, err)
			measured = append(minutes.Measured, measured...)
			left.End = minutes.Since
		}
		var hours []history.Period
		for start := history.Hour.Floor(read.Start); start.Before(read.End); start = start.Add(time.Hour) {
			hours = append(hours, history.NewHour(start, read, nil, measured))
		}
		return history.Fold(history.Day, read.Start, read, hours)
	}
	sum := sumOf(past.NodeTime)
	sum.Details = sumOf(past.Details).Details
	return sum
}

// A larger shoot is cut into more requests, then sampled each 5 minutes, then its pods each 15, and last its cores are shared out.
func TestALargeShootKeepsItsBillAndAMemoryPeakOfOneScrape(t *testing.T) {
	var scenes []shootseries.Scene
	for i := range 5 {
		s := small()
		s.Length = 130 * minute
		s.Seed = uint64(i)
		spike := time.Duration(60+i) * minute
		s.Nodes[0].Spike = span{Since: spike + minute, Until: spike}
		scenes = append(scenes, s)
	}
	onEachStore(t, scenes, func(t *testing.T, all []loaded) {
		for _, l := range all {
			end := l.end.Truncate(time.Minute)
			for _, factor := range []int{1, 200, 1000, 20_000} {
				what := fmt.Sprintf("seed %d, %d times as large", l.Seed, factor)
				sum := readAll(t, l, history.Span{Start: end.Add(-2 * time.Hour), End: end}, factor)
				assert.Equal(t, []int64{120, 240}, []int64{sum.Measured, history.AllMachines(sum.Machines).Nodes}, what)
				assert.Equal(t, int64(3*shootseries.NodeMemoryUsed>>20), sum.Use.Peak.Mebibytes, what)
				// The first step and the last may be cut off before their sample.
				require.InDelta(t, 120, sum.Use.Minutes, 8, what)
				require.InDelta(t, 120, sum.Pods.Minutes, 28, what)
				assert.InDelta(t, 2000, sum.Use.Sum.Millicores/sum.Use.Minutes, 20, what)
				assert.Equal(t, []int64{2 * sum.Pods.Minutes, 250 * sum.Pods.Minutes}, []int64{sum.Pods.Sum, sum.Requests.Sum.Millicores}, what)
			}
		}
	})
}

// Each scene has its two steady nodes, and one of another type that lives for 90 of the 120 minutes that are read.
func TestANodeThatLivedNinetyMinutesGivesNinetyNodeMinutes(t *testing.T) {
	const ksm = "kube-state-metrics"
	outage := span{Since: 70 * minute, Until: 50 * minute}
	cases := []struct {
		name   string
		change func(*shootseries.Scene)
		// unknown is how many minutes must be, at least and at most. They are all within the third node's life.
		unknown [2]int64
	}{
		{"alone", func(*shootseries.Scene) {}, [2]int64{}},
		{"with doubled exporters", func(s *shootseries.Scene) { s.Doubled = true }, [2]int64{}},
		{"without a staleness marker", func(s *shootseries.Scene) {
			s.Restart = span{Since: 15*minute + 20*second, Until: 14*minute + 40*second}
		}, [2]int64{}},
		{"on a store with no other job", func(s *shootseries.Scene) {
			s.Lacks = []string{"kube-kubelet", "node-exporter", "cadvisor", "tenant-metrics", "tenant-cadvisor", "kube-apiserver", "blackbox-apiserver"}
		}, [2]int64{}},
		{"with one scrape that failed", func(s *shootseries.Scene) { s.Down = spans{ksm: {Since: 61 * minute, Until: 60 * minute}} }, [2]int64{}},
		{"with a gap shorter than the lookback", func(s *shootseries.Scene) { s.Restart = span{Since: 64 * minute, Until: 60 * minute} }, [2]int64{3, 3}},
		{"with Prometheus down", func(s *shootseries.Scene) { s.Restart = outage }, [2]int64{19, 19}},
		{"with doubled exporters down", func(s *shootseries.Scene) { s.Doubled, s.Down = true, spans{ksm: outage} }, [2]int64{19, 20}},
		{"with a probe that never succeeds", func(s *shootseries.Scene) { s.ProbeFails = shootseries.Always }, [2]int64{}},
		{"with the API server down", func(s *shootseries.Scene) { s.APIServerDown, s.Frozen = outage, spans{ksm: outage} }, [2]int64{16, 19}},
	}
	const seeds = 3
	var scenes []shootseries.Scene
	for _, c := range cases {
		for seed := range uint64(seeds) {
			s := small()
			s.Length, s.Seed = 130*minute, seed
			addNode(&s, span{Since: 105 * minute, Until: 15 * minute})
			s.Nodes[2].MachineType = "burst"
			c.change(&s)
			scenes = append(scenes, s)
		}
	}

	onEachStore(t, scenes, func(t *testing.T, all []loaded) {
		for i, l := range all {
			c, end := cases[i/seeds], l.end.Truncate(time.Minute)
			read := history.Span{Start: end.Add(-2 * time.Hour), End: end}
			sum := readAll(t, l, read, 1)

			unknown := 120 - sum.Measured
			assert.True(t, c.unknown[0] <= unknown && unknown <= c.unknown[1], "%s, seed %d: %d minutes are unknown", c.name, l.Seed, unknown)
			require.Len(t, sum.Machines, 2, c.name)
			burst, steady := sum.Machines[0], sum.Machines[1]
			assert.InDelta(t, 90-unknown, burst.Nodes, 1, "%s, seed %d", c.name, l.Seed)
			assert.Equal(t, 2*sum.Measured, steady.Nodes, c.name)
			assert.Equal(t, history.Amounts{Millicores: burst.Nodes * shootseries.NodeCores * 1000, Mebibytes: burst.Nodes * shootseries.NodeMemory >> 20}, burst.Amounts, c.name)
			if l.Lacks != nil {
				assert.Equal(t, history.Details{}, sum.Details, "all else is unknown")
				continue
			}
			assert.InDelta(t, 3000, sum.Use.Peak.Millicores, 30, c.name)
			assert.InDelta(t, 2750, sum.Use.Sum.Millicores/sum.Use.Minutes, 100, c.name)
			assert.InDelta(t, sum.Measured, sum.Use.Minutes, 6, c.name)
			assert.Equal(t, []int64{3 * shootseries.NodeMemoryUsed >> 20, 250, 2}, []int64{sum.Use.Peak.Mebibytes, sum.Requests.Peak.Millicores, sum.Pods.Peak}, c.name)
			assert.Equal(t, fleet.PodsFromTenantMetrics, sum.Pods.Source, c.name)
		}
	})
}

func TestABillCountsMachines(t *testing.T) {
	const cores = shootseries.NodeCores
	virtual := func(size float64) func(*shootseries.Scene) {
		return func(s *shootseries.Scene) {
			s.Nodes = append(s.Nodes, shootseries.Node{Name: "virtual", Size: size, Life: shootseries.Always})
		}
	}
	replaced := func(first, second float64) func(*shootseries.Scene) {
		return func(s *shootseries.Scene) {
			s.Nodes = append(s.Nodes,
				shootseries.Node{Name: "reused", Pool: "a", MachineType: "first", Size: first, Life: until(30 * minute)},
				shootseries.Node{Name: "reused", Pool: "a", MachineType: "second", Size: second, Life: since(30 * minute)})
		}
	}
	// A bill has the minutes of nodes and of cores, by type.
	type bill = map[string][2]int64
	usual := [2]int64{240, 240 * cores}
	cases := []struct {
		name   string
		change func(*shootseries.Scene)
		want   bill
	}{
		{"a virtual node of 10,000 cores", virtual(2500), bill{"large": usual, "unmanaged": {120, 120 * 10_000}}},
		{"one that cannot be true", virtual(1e12), bill{"large": usual, "unmanaged": {120, 120 * (4 << 20)}}},
		{"one that outlasts the machines", func(s *shootseries.Scene) {
			virtual(2500)(s)
			s.Nodes[0].Life, s.Nodes[1].Life, s.Pods = until(30*minute), until(30*minute), nil
		}, bill{"large": {180, 180 * cores}, "unmanaged": {120, 120 * 10_000}}},
		{"a store that keeps only the machine type", func(s *shootseries.Scene) {
			s.Nodes[0].Pool, s.Nodes[1].Pool, s.Lacks = "", "", []string{"label_kubernetes_io_hostname"}
		}, bill{"large": usual}},
		{"a store that drops all labels", func(s *shootseries.Scene) { s.Lacks = []string{"kube_node_labels"} }, bill{"unknown": usual}},
		{"a larger node takes a name", replaced(1, 4), bill{"large": usual, "first": {90, 90 * cores}, "second": {30, 120 * cores}}},
		{"a smaller one does", replaced(4, 1), bill{"large": usual, "first": {90, 360 * cores}, "second": {30, 30 * cores}}},
		{"a node with GPUs", func(s *shootseries.Scene) { s.Nodes[0].GPUs = 2 }, bill{"large": usual}},
	}
	const seeds = 4
	var scenes []shootseries.Scene
	for _, c := range cases {
		for seed := range uint64(seeds) {
			s := small()
			s.Length, s.Seed, s.Doubled = 130*minute, seed, seed%2 == 1
			c.change(&s)
			scenes = append(scenes, s)
		}
	}

	onEachStore(t, scenes, func(t *testing.T, all []loaded) {
		for i, l := range all {
			c, end := cases[i/seeds], l.end.Truncate(time.Minute)
			what := fmt.Sprintf("%s, seed %d", c.name, l.Seed)
			sum := readAll(t, l, history.Span{Start: end.Add(-2 * time.Hour), End: end}, 1)
			require.EqualValues(t, 120, sum.Measured, what)
			billed := history.AllMachines(sum.Machines)
			assert.Equal(t, billed.Millicores/1000/cores*shootseries.NodePodSlots, sum.PodSlots, what)
			assert.EqualValues(t, 120*l.Nodes[0].GPUs, sum.Accelerators, what)

			rows := sum.Machines
			if sum.Unmanaged.Nodes > 0 {
				rows = append(rows, history.Machines{Type: "unmanaged", Nodes: sum.Unmanaged.Nodes, Amounts: sum.Unmanaged.Amounts})
			}
			require.Len(t, rows, len(c.want), what)
			for _, row := range rows {
				require.Contains(t, c.want, row.Type, what)
				want := c.want[row.Type]
				// The scene does not end on a whole minute, so each node may gain or lose one.
				assert.InDelta(t, want[0], row.Nodes, float64(1+want[0]/121), "%s: %s", what, row.Type)
				assert.Equal(t, want[1]/want[0]*1000*row.Nodes, row.Millicores, "%s: %s", what, row.Type)
			}
		}
	})
}
