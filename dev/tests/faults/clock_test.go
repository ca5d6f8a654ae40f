package faults_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
)

// awaitWork waits until every worker has reported, and that many clusters were collected, from now on by the database's clock.
func (p platform) awaitWork(clusters int) {
	p.t.Helper()
	var since time.Time
	require.NoError(p.t, p.Admin.QueryRow(p.t.Context(), "SELECT now()").Scan(&since))
	p.Await("SELECT count(*) = 3 FROM fleetview.worker_heartbeats WHERE beat BETWEEN $1 AND now()", since)
	p.Await("SELECT count(*) = $1 FROM fleetview.cluster_states WHERE observed BETWEEN $2 AND now() AND NOT stale", clusters, since)
}

func TestWorkGoesOnWhenTheDatabasesClockSteps(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, after time.Duration }{
		"back, to the wrong time": {0, -2 * time.Hour},
		"back, to the right time": {2 * time.Hour, 0},
		"back by minutes":         {0, -4 * time.Minute},
		"forward":                 {0, 2 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := pgtest.WithClock(t)
			db.SetClock(t, c.before)
			p := platform{Test: testfleet.NewTest(t, db, platformClusters), t: t}
			sleeper, deleted := p.Shoots[0], p.Shoots[1]
			p.startCollector()
			p.awaitWork(platformClusters)
			p.Landscape.Update(sleeper, func(s *landscape.Shoot) { s.Hibernated = true })
			p.Await("SELECT count(*) = 1 FROM fleetview.clusters WHERE NOT counted")

			db.SetClock(t, c.after)
			p.Landscape.Update(sleeper, func(s *landscape.Shoot) { s.Hibernated = false })
			p.Landscape.Remove(deleted)
			p.awaitWork(platformClusters - 1)
			p.Await("SELECT count(*) = 1 FROM fleetview.drift_findings WHERE cluster_id = $1 AND resolved IS NULL", deleted.ClusterID)
			p.Await("SELECT count(*) = 0 FROM fleetview.gardener_shoots WHERE last_seen > now()")
		})
	}
}

func TestAfterTheClockStepsBackNothingLooksFreshAndASuccessorTakesOver(t *testing.T) {
	t.Parallel()
	db := pgtest.WithClock(t)
	p := platform{Test: testfleet.NewTest(t, db, platformClusters), t: t}
	leader := p.startCollector()
	p.awaitWork(platformClusters)
	p.Break(0, landscape.Hang)
	require.Eventually(t, func() bool { return p.Shoots[0].InFlight() > 0 }, testfleet.WaitTimeout, 10*time.Millisecond)
	leader.Kill()

	db.SetClock(t, -2*time.Hour)
	assert.Equal(t, 3, p.Count("SELECT count(*) FROM fleetview.worker_states WHERE overdue"))
	assert.Equal(t, platformClusters, p.Count("SELECT count(*) FROM fleetview.cluster_states WHERE stale"))

	p.Break(0, landscape.NoFault)
	p.Break(1, landscape.Unavailable)
	// With these intervals, only what is due at once is done.
	process.Serve(t, "collector", p.CollectorEnv(process.Env{"INVENTORY_INTERVAL": "10m", "RECONCILE_INTERVAL": "10m"}), "run")
	p.Await("SELECT count(*) = $1 FROM fleetview.cluster_snapshots WHERE attempted <= now()", platformClusters)
	p.Await("SELECT count(*) = 0 FROM fleetview.worker_states WHERE overdue")
	assert.Equal(t, 1, p.Count("SELECT count(*) FROM fleetview.cluster_states WHERE stale AND failure_kind = 'unreachable'"))
	assert.Equal(t, 1, p.Count("SELECT count(*) FROM fleetview.cluster_states WHERE stale"))
}
