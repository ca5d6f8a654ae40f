//go:build e2e

package conformance

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/dev/shootseries"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// A history covers the last 20 minutes of a scene. Its 61 steps are enough for VictoriaMetrics to use its cache.
const (
	historyLength = 20 * time.Minute
	step          = 20 * time.Second
)

// The two ways to read a moment, as a failure names them.
const current, inHistory = "the current", "the history's"

// number is what we say of one measure. A nil value is unknown.
type number struct {
	value *float64
	// lowerBound and inexact are the two ways in which a value says that it may be wrong.
	lowerBound, inexact bool
}

func (n number) flagged() bool { return n.value == nil || n.lowerBound || n.inexact }

// reading has the names of shootseries.Truth. Only the namespace web and the pool a are read.
type reading map[string]number

func (r reading) flagged() string {
	return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(name string) bool { return !r[name].flagged() }), ", ")
}

// now reads the snapshot and the live numbers, and returns the jobs' states too.
func (l loaded) now(t *testing.T, ago time.Duration) (reading, shootmetrics.Jobs) {
	t.Helper()
	usage, err := shootmetrics.ReadUsage(t.Context(), l.at(ago))
	require.NoError(t, err)
	web := usage.In("web")
	reserved := func(value *float64) number {
		return number{value: value, lowerBound: web.Gaps.Doubted[shootmetrics.InitOrder] || web.Gaps.Doubted[shootmetrics.PodResources] || web.Gaps.OldExtension}
	}
	r := reading{
		"nodes": {}, "ready nodes": {}, "a nodes": {}, "allocatable": {}, "capacity": {value: usage.Capacity.Cores},
		"web requests": reserved(web.Requests.Cores), "web memory requests": reserved(web.Requests.MemoryBytes), "web limits": reserved(web.Limits.Cores),
	}
	r.addUse("", shootmetrics.Moment{Resources: usage.Used, Gaps: usage.Gaps, PodSource: usage.Pods.Source})
	delete(r, "receive")
	delete(r, "transmit")
	r.addUse("web ", shootmetrics.Moment{
		Resources: web.Used, Gaps: web.Gaps, ReceiveBytesPerSecond: web.ReceiveBytesPerSecond, TransmitBytesPerSecond: web.TransmitBytesPerSecond,
	})

	snapshot, err := shootmetrics.ReadInventory(t.Context(), l.at(ago))
	require.Equal(t, usage.Jobs, snapshot.Jobs)
	if promresolver.KindOf(err) == shootmetrics.KindNoData {
		return r, usage.Jobs
	}
	require.NoError(t, err)
	require.Equal(t, usage.Pods, snapshot.Pods, "staff and tenants see the same pods")
	r["nodes"], r["ready nodes"] = number{value: new(float64(snapshot.Nodes.Total))}, number{value: new(float64(snapshot.Nodes.Ready))}
	checkNodeFacts(t, snapshot)
	if snapshot.Pools != nil {
		r["a nodes"] = number{value: new(float64(snapshot.Pools["a"].Total))}
	}
	if millis := snapshot.CPUAllocatableMillis; millis != nil {
		r["allocatable"] = number{value: new(float64(*millis) / 1000)}
	}
	return r, usage.Jobs
}

// checkNodeFacts compares with the counts of nodes, which are checked against the scene. There a dead node is cordoned and under pressure, and has an alert.
func checkNodeFacts(t *testing.T, snapshot shootmetrics.Inventory) {
	t.Helper()
	facts, nodes, dead := snapshot.NodeFacts, snapshot.Nodes.Total, snapshot.Nodes.Total-snapshot.Nodes.Ready
	for _, tallies := range [][]fleet.Tally{facts.Kubelets, facts.Systems, facts.Kernels, facts.Runtimes, facts.MachineTypes} {
		require.Zero(t, fleet.Untallied(nodes, tallies), tallies)
	}
	require.Equal(t, []int32{dead, dead, 0}, []int32{*facts.Cordoned, *facts.UnderPressure, fleet.Untallied(dead, facts.Pressures)})
	if nodes > 0 {
		want := []string{"1.33.4", "6.12.40-cloud-amd64", "containerd://2.1.4"}
		require.Equal(t, want, []string{facts.Kubelets[0].Value, facts.Kernels[0].Value, facts.Runtimes[0].Value})
	}
	if dead > 0 {
		require.Equal(t, []fleet.Alert{{Name: "NodeDown", Severity: "critical"}}, facts.Alerts)
	}
}

func (r reading) addUse(prefix string, m shootmetrics.Moment) {
	gaps := m.Gaps
	young, sandboxed := gaps.Doubted[shootmetrics.Young], gaps.Doubted[shootmetrics.Sandboxed]
	r[prefix+"cores"] = number{value: m.Cores, lowerBound: gaps.Cores.Partial() || young || sandboxed}
	r[prefix+"memory"] = number{value: m.MemoryBytes, lowerBound: gaps.MemoryBytes.Partial() || sandboxed}
	r[prefix+"pods"] = number{value: m.Pods, lowerBound: m.PodSource == fleet.PodsFromKubelet}
	r[prefix+"receive"] = number{m.ReceiveBytesPerSecond, gaps.Network.Partial() || young || gaps.OtherInterfaces, gaps.HostTraffic}
	r[prefix+"transmit"] = number{m.TransmitBytesPerSecond, gaps.Network.Partial() || young || gaps.OtherInterfaces, gaps.HostTraffic}
}

// history reads the cluster's and the namespace's, by the time before the scene's end.
func (l loaded) history(t *testing.T, step time.Duration) map[time.Duration]reading {
	t.Helper()
	over := shootmetrics.Range{Start: l.end.Add(-historyLength), End: l.end, Step: step}
	whole, err := shootmetrics.ReadHistory(t.Context(), l.target, over)
	require.NoError(t, err)
	web, err := shootmetrics.ReadNamespaceHistory(t.Context(), l.target, []string{"web"}, over)
	require.NoError(t, err)

	history := map[time.Duration]reading{}
	for ago := time.Duration(0); ago <= historyLength; ago += step {
		history[ago] = reading{}
		history[ago].addUse("", shootmetrics.Moment{})
		history[ago].addUse("web ", shootmetrics.Moment{})
	}
	for prefix, moments := range map[string][]shootmetrics.Moment{"": whole, "web ": web} {
		for _, moment := range moments {
			require.Contains(t, history, l.end.Sub(moment.At))
			history[l.end.Sub(moment.At)].addUse(prefix, moment)
		}
	}
	return history
}

// assertTrueOrFlagged holds a reading to the tolerances in docs/numbers.md.
func (l loaded) assertTrueOrFlagged(t *testing.T, r reading, ago time.Duration, what string) {
	t.Helper()
	lag := 70 * time.Second
	if l.store == realstack.VictoriaMetrics && what == inHistory && ago < time.Minute {
		lag += time.Minute
	}
	if l.Restart != (shootseries.Span{}) {
		lag = 3 * time.Minute
	}
	if l.Frozen != nil {
		lag = 6 * time.Minute
	}
	truth := l.Truth(ago, lag)
	for name, n := range r {
		if n.value == nil || n.inexact {
			continue
		}
		tolerance := 1e-6
		if isRate(name) {
			tolerance = l.rateTolerance(ago)
		}
		assert.LessOrEqual(t, *n.value, truth[name].Most*(1+tolerance)+1e-6, "%s %s, %s ago", what, name, ago)
		if !n.lowerBound {
			assert.GreaterOrEqual(t, *n.value, truth[name].Least*(1-tolerance), "%s %s, %s ago", what, name, ago)
		}
	}
}

func (l loaded) rateTolerance(ago time.Duration) float64 {
	if l.CacheAge == nil {
		return 0.001
	}
	lately := func(event time.Duration) bool { return event > 0 && event >= ago && event < ago+5*time.Minute }
	young := lately(l.Restart.Until) ||
		slices.ContainsFunc(l.Pods, func(p shootseries.Pod) bool { return lately(p.Life.Since) || lately(p.Restarted) }) ||
		slices.ContainsFunc(l.Nodes, func(n shootseries.Node) bool {
			return lately(n.Rebooted) || lately(n.Dead.Until) || lately(n.Down["cadvisor"].Until) || lately(n.Down["tenant-cadvisor"].Until)
		})
	if young {
		return 0.25
	}
	return 0.1
}
