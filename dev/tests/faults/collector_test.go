package faults_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const collected = `fleetview_collections_total{outcome="collected"}`

// halfWritten counts the snapshots that lack one of their 2 pool rows or 20 namespace rows.
const halfWritten = `
SELECT count(*) FROM fleetview.cluster_snapshots s
WHERE s.observed IS NOT NULL AND 22 <> (
    (SELECT count(*) FROM fleetview.node_pool_snapshots x JOIN tenant.node_pools p ON p.id = x.node_pool_id
     WHERE p.cluster_id = s.cluster_id AND x.observed = s.observed) +
    (SELECT count(*) FROM fleetview.namespace_snapshots x JOIN tenant.namespaces n ON n.id = x.namespace_id
     JOIN tenant.projects p ON p.id = n.project_id WHERE p.cluster_id = s.cluster_id AND x.observed = s.observed))`

func TestThreeReplicasShareTheWorkAndSurviveAKilledLeader(t *testing.T) {
	t.Parallel()
	const clusters, interval, timeout = 40, 3 * time.Second, 10 * time.Second
	// A job counts as stuck 12 seconds after its timeout. Before River's rescuer,
	// which looks every 30 seconds, can see that, a dead leader's lease of 15 must lapse and 5 pass to an election.
	const rescueTime = timeout + (12+30+15+5)*time.Second
	f := testfleet.NewTest(t, pgtest.New(t), clusters)
	f.ShareAnswers()
	for _, shoot := range f.Shoots {
		f.Landscape.Update(shoot, func(s *landscape.Shoot) { s.OnQuery = func() { time.Sleep(300 * time.Millisecond) } })
	}
	env := f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": interval.String(), "INVENTORY_TIMEOUT": timeout.String(), "INVENTORY_WORKERS": "4"})
	replicas := make([]*process.Process, 3)
	for i := range replicas {
		replicas[i] = process.Serve(t, "collector", env, "run")
	}
	f.AwaitRound(clusters)
	f.AwaitRound(clusters)
	for _, replica := range replicas {
		assert.Positive(t, testfleet.Metrics(t, replica)[collected], "every replica takes a share")
	}

	var leaderID string
	require.Eventually(t, func() bool {
		return f.Admin.QueryRow(t.Context(), `SELECT leader_id FROM fleetview_river.river_leader JOIN fleetview_river.river_job
			ON leader_id = ANY (attempted_by) AND kind = 'collect' AND state = 'running'`).Scan(&leaderID) == nil
	}, testfleet.WaitTimeout, 10*time.Millisecond, "the leader is in the middle of a collection")
	leader := slices.IndexFunc(replicas, func(p *process.Process) bool { return strings.Contains(p.Output(), leaderID) })
	replicas[leader].Kill()
	killed := time.Now()
	assert.Zero(t, f.Count(halfWritten))

	f.AwaitRound(clusters)
	t.Logf("every cluster was collected again %s after the kill", time.Since(killed).Round(time.Second))
	assert.Less(t, time.Since(killed), 2*interval+rescueTime)
	assert.Zero(t, f.Count(halfWritten))
	for _, shoot := range f.Shoots {
		assert.Zero(t, shoot.Overlaps(), "%s was read twice at once", shoot.Name)
	}
}

func TestHangingShootsDoNotHoldUpTheHealthy(t *testing.T) {
	t.Parallel()
	const clusters, hanging, interval = 60, 16, 5 * time.Second
	for name, c := range map[string]struct {
		workers string
		first   landscape.Fault
	}{
		"from their first attempt on":           {"64", landscape.Hang},
		"failing, and outnumbering the workers": {"8", landscape.Unavailable},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := testfleet.NewTest(t, pgtest.New(t), clusters)
			f.ShareAnswers()
			for i := range hanging {
				f.Break(i, c.first)
			}
			process.Serve(t, "collector", f.CollectorEnv(process.Env{
				"INVENTORY_INTERVAL": interval.String(), "INVENTORY_TIMEOUT": "1h", "INVENTORY_WORKERS": c.workers,
			}), "run")
			f.AwaitRound(clusters - hanging)
			for i := range hanging {
				f.Break(i, landscape.Hang)
			}

			f.AwaitRound(clusters - hanging)
			since := time.Now()
			for range 2 {
				f.AwaitRound(clusters - hanging)
			}
			assert.Equal(t, clusters-hanging, f.Count("SELECT count(*) FROM fleetview.cluster_snapshots WHERE attempted > $1", since),
				"the others hung all the while")
		})
	}
}

func TestNothingGrowsOverAHundredRounds(t *testing.T) {
	t.Parallel()
	const clusters, broken = 12, 3
	f := testfleet.NewTest(t, pgtest.New(t), clusters)
	f.ShareAnswers()
	f.Break(0, landscape.WrongPassword)
	f.Break(1, landscape.Unreachable)
	f.Break(2, landscape.Unavailable)
	collector := process.Serve(t, "collector", f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": "1s", "RECONCILE_INTERVAL": "1s"}), "run")

	// lowest watches up to a round, and keeps the least of each figure: work in flight only ever adds.
	lowest := func(round int) map[string]float64 {
		least := map[string]float64{"goroutines": math.Inf(1), "sockets and files": math.Inf(1), "jobs": math.Inf(1)}
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			metrics := testfleet.Metrics(c, collector)
			least["goroutines"] = min(least["goroutines"], metrics["go_goroutines"])
			least["sockets and files"] = min(least["sockets and files"], metrics["process_open_fds"])
			least["jobs"] = min(least["jobs"], float64(f.Count("SELECT count(*) FROM fleetview_river.river_job")))
			assert.GreaterOrEqual(c, metrics[collected], float64(round*(clusters-broken)))
		}, 2*testfleet.WaitTimeout, 300*time.Millisecond)
		return least
	}
	lowest(10)
	early := lowest(20)
	lowest(90)
	late := lowest(100)
	t.Logf("rounds 10 to 20: %v; rounds 90 to 100: %v", early, late)
	require.Positive(t, early["goroutines"]*early["sockets and files"])
	for figure := range early {
		// One leak a round would add 80. The pool of database connections may fill up.
		assert.LessOrEqual(t, late[figure], early[figure]+15, figure)
	}
}
