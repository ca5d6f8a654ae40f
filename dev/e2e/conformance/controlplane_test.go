//go:build e2e

package conformance

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/shootseries"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// served adds up two hours of a control plane, with or without the nodes.
func served(t *testing.T, l loaded, withNodes bool) (sum history.Serving) {
	end := l.end.Truncate(time.Minute)
	read := history.Span{Start: end.Add(-2 * time.Hour), End: end}
	past := shootmetrics.Past{Target: l.target}
	ask := past.Probes
	if withNodes {
		ask = past.NodeTime
	}
	minutes, err := ask(t.Context(), read)
	require.NoError(t, err)
	require.Equal(t, read.Start, minutes.Since)
	minutes.Probes.Judge(history.Transitions{})
	var hours []history.Period
	for start := history.Hour.Floor(read.Start); start.Before(end); start = start.Add(time.Hour) {
		hour := history.NewHour(start, read, nil, nil)
		hour.Serving = minutes.Probes.In(start)
		hours = append(hours, hour)
	}
	return history.Fold(history.Day, read.Start, read, hours).Serving
}

func TestEachStoreGivesTheSameMinutesOfAvailability(t *testing.T) {
	outage := span{Since: 70 * minute, Until: 50 * minute}
	stop := func(s *shootseries.Scene, when span) {
		s.ProbeFails = when
		s.APIServerDown = when
	}
	cases := []struct {
		name   string
		change func(*shootseries.Scene)
		want   history.Uptime
	}{
		{"all is well", func(*shootseries.Scene) {}, history.Uptime{Up: 120}},
		{"the API server stops", func(s *shootseries.Scene) { stop(s, outage) }, history.Uptime{Up: 100, Down: 20}},
		{"its load balancer does", func(s *shootseries.Scene) { s.ProbeFails = outage }, history.Uptime{Up: 100, Down: 20}},
		{"one probe fails", func(s *shootseries.Scene) { s.ProbeFails = span{Since: 61 * minute, Until: 60 * minute} }, history.Uptime{Up: 119, Down: 1}},
		{"it began before the reading", func(s *shootseries.Scene) { s.ProbeFails = span{Since: 125 * minute} }, history.Uptime{Down: 120}},
		{"a gap shorter than the lookback", func(s *shootseries.Scene) { s.Restart = span{Since: 63 * minute, Until: 60 * minute} }, history.Uptime{Up: 117}},
		{"one scrape is missing", func(s *shootseries.Scene) { s.Restart = span{Since: 61 * minute, Until: 60 * minute} }, history.Uptime{Up: 119}},
		{"the seed dies", func(s *shootseries.Scene) {
			stop(s, outage)
			s.Restart = span{Since: 68 * minute, Until: 53 * minute}
		}, history.Uptime{Up: 100, Down: 5}},
		{"the probe has never succeeded", func(s *shootseries.Scene) { s.ProbeFails = shootseries.Always }, history.Uptime{Unproven: 120}},
		{"nor is the API server well", func(s *shootseries.Scene) { stop(s, shootseries.Always) }, history.Uptime{Down: 120}},
		{"the store lacks the probe", func(s *shootseries.Scene) { s.Lacks = []string{"blackbox-apiserver"} }, history.Uptime{}},
	}
	const seeds = 4
	var scenes []shootseries.Scene
	for _, c := range cases {
		for seed := range uint64(seeds) {
			s := small()
			s.Length = 130 * minute
			s.Seed = seed / 2
			s.Doubled = seed%2 == 1
			c.change(&s)
			scenes = append(scenes, s)
		}
	}
	onEachStore(t, scenes, func(t *testing.T, all []loaded) {
		for i, l := range all {
			c := cases[i/seeds]
			what := fmt.Sprintf("%s, seed %d, doubled: %t", c.name, l.Seed, l.Doubled)
			got := served(t, l, true).Uptime
			assert.Equal(t, got, served(t, l, false).Uptime, what)
			if !l.Doubled || l.Seed == 0 {
				assert.Equal(t, c.want, got, what)
				continue
			}
			// Two probes that are out of step may disagree on the first minute of a change, and on the last.
			assert.InDelta(t, c.want.Up, got.Up, 1, what)
			assert.InDelta(t, c.want.Down, got.Down, 2, what)
			assert.Equal(t, c.want.Unproven, got.Unproven, what)
		}
	})
}

func TestTheControlPlanesRequestsAreNeverDoubledOrTakenForZero(t *testing.T) {
	cases := []struct {
		name    string
		change  func(*shootseries.Scene)
		minutes int64
	}{
		{"all is well", func(*shootseries.Scene) {}, 120},
		{"a month ends", func(s *shootseries.Scene) { s.MonthEnded = 60 * minute }, 120},
		{"the rule lacks its input", func(s *shootseries.Scene) { s.Unmetered = span{Since: 70 * minute, Until: 50 * minute} }, 100},
		{"a gap shorter than the lookback", func(s *shootseries.Scene) { s.Restart = span{Since: 63 * minute, Until: 60 * minute} }, 117},
		{"the store lacks the job", func(s *shootseries.Scene) { s.Lacks = []string{"kube-kubelet-seed"} }, 0},
	}
	var scenes []shootseries.Scene
	for i, c := range cases {
		s := small()
		s.Length = 130 * minute
		s.Seed = uint64(i)
		c.change(&s)
		scenes = append(scenes, s)
	}
	onEachStore(t, scenes, func(t *testing.T, all []loaded) {
		for i, c := range cases {
			meter := func(each int64) history.Meter { return history.Meter{Minutes: c.minutes, Sum: c.minutes * each} }
			assert.Equal(t, history.ControlPlane{
				Millicores: meter(shootseries.ControlPlaneCores * 1000), Mebibytes: meter(shootseries.ControlPlaneMemory >> 20), VolumeMebibytes: meter(shootseries.ControlPlaneVolumes >> 20),
			}, served(t, all[i], true).ControlPlane, c.name)
		}
	})
}

func TestOnlyTheLeadersBackupsCount(t *testing.T) {
	scenes := []shootseries.Scene{small(), small(), small()}
	scenes[1].LeaderChanged = 2 * minute
	scenes[2].LeaderChanged = 20 * minute
	scenes[2].Seed = 1
	onEachStore(t, scenes, func(t *testing.T, all []loaded) {
		for _, l := range all {
			snapshot, err := shootmetrics.ReadInventory(t.Context(), l.at(0))
			require.NoError(t, err)
			want := &fleet.Signals{EtcdShares: map[string]float64{}, Backups: map[string]fleet.Backup{}, PoolNodes: map[string]int32{"a": 2}}
			if l.LeaderChanged > 0 {
				want.EtcdShares["main"] = shootseries.EtcdShare
				want.Backups["Full"] = fleet.Backup{Age: new(shootseries.BackupAge)}
				want.Backups["Incr"] = fleet.Backup{Age: new(shootseries.BackupAge), Required: true}
				want.WaitingPods = new(int32(shootseries.WaitingPods))
			}
			assert.Equal(t, want, snapshot.NodeFacts.Signals, "the leader changed %s ago", l.LeaderChanged)
		}
	})
}
