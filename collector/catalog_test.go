package main_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestEachCommandSyncs(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 2)
	rename := func(name string) {
		require.NoError(t, f.Database.Exec(t.Context(), "UPDATE tenant.organizations SET alias = '"+name+"'"))
	}
	const shows = "SELECT coalesce(bool_and(alias = $1), false) FROM fleetview.organizations"
	const writers = "SELECT count(DISTINCT xmin::text) FROM (SELECT xmin FROM fleetview.clusters UNION ALL SELECT xmin FROM fleetview.organizations) rows"
	admin := process.Env{"DATABASE_URL": f.Database.AdminURL(), "TZ": "Asia/Kolkata"}
	mock := f.CollectorEnv(process.Env{"PROMETHEUS_URL": "mock"})

	run(t, 0, admin, "migrate", "--dry-run")
	assert.Zero(t, f.Count("SELECT count(*) FROM fleetview.clusters"))
	assert.Contains(t, run(t, 0, admin, "migrate"), "Organizations: 1. Clusters: 2.")
	first := f.Count("SELECT max(xmin::text::bigint) FROM fleetview.clusters")
	run(t, 0, mock, "once")
	assert.Equal(t, first, f.Count("SELECT max(xmin::text::bigint) FROM fleetview.clusters"), "another time zone is no change")
	assert.Equal(t, 1, f.Count(writers))
	rename("once")
	run(t, 0, mock, "once")
	assert.Equal(t, 1, f.Count("SELECT ("+shows+")::int", "once"))

	for command, env := range map[string]process.Env{"run": mock, "sync": {"DATABASE_URL": f.Database.URL(database.LoginCollector)}} {
		started := time.Now()
		running := process.Serve(t, "collector", env, command)
		f.Await("SELECT beat > $1 AND interval_seconds = 10 FROM fleetview.worker_heartbeats WHERE name = 'catalog'", started)
		rename(command)
		f.Await(shows, command)
		require.NoError(t, running.Stop())
	}
}

func TestSyncOnlySyncsAndOutlastsAFailure(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 2)
	running := process.Serve(t, "collector", f.CollectorEnv(process.Env{"CATALOG_INTERVAL": "1s"}), "sync")
	f.Await("SELECT count(*) = 2 FROM fleetview.clusters")
	run(t, 0, process.Env{"DATABASE_URL": f.Database.AdminURL()}, "migrate")
	assert.Equal(t, 1, f.Count("SELECT interval_seconds FROM fleetview.worker_heartbeats"), "migrate does not know the interval, and leaves it")

	require.NoError(t, f.Database.Exec(t.Context(), "ALTER TABLE tenant.clusters RENAME shoot_status TO state"))
	f.Await("SELECT overdue FROM fleetview.worker_states WHERE name = 'catalog'")
	require.Eventually(t, func() bool {
		return testfleet.Metrics(t, running)[`fleetview_catalog_syncs_total{outcome="failed"}`] > 0
	}, testfleet.WaitTimeout, 50*time.Millisecond)
	assert.Contains(t, running.Output(), "clusters.shoot_status does not exist")
	require.NoError(t, f.Database.Exec(t.Context(), "ALTER TABLE tenant.clusters RENAME state TO shoot_status"))
	f.Await("SELECT NOT overdue FROM fleetview.worker_states WHERE name = 'catalog'")

	assert.Zero(t, f.Count(`SELECT (SELECT count(*) FROM fleetview.cluster_snapshots) + (SELECT count(*) FROM fleetview.gardener_shoots)
		+ (SELECT count(*) FROM fleetview.worker_heartbeats WHERE name <> 'catalog')`))
}

func TestEveryCommandNamesAColumnThatFundamentHasDropped(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.MigratedHost(t), 2)
	run(t, 0, f.CollectorEnv(nil), "once")
	require.NoError(t, f.Database.Exec(t.Context(), "ALTER TABLE tenant.node_pools DROP autoscale_max"))
	const missing = "node_pools.autoscale_max does not exist"
	assert.Contains(t, run(t, 1, process.Env{"DATABASE_URL": f.Database.AdminURL()}, "migrate"), missing)
	assert.Contains(t, run(t, 3, f.CollectorEnv(nil), "doctor"), missing)
	output := run(t, 3, f.CollectorEnv(nil), "once")
	assert.Contains(t, output, missing)
	assert.Contains(t, output, "2 collected", "by the last catalog")
}

func TestARoundGoesByTheShoots(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 5)
	require.NoError(t, f.Database.Exec(t.Context(), "UPDATE tenant.clusters SET shoot_status = 'error' WHERE name <> 'cluster-4'"))
	f.Landscape.Update(f.Shoots[1], func(s *landscape.Shoot) { s.Creating = true })
	f.Landscape.Update(f.Shoots[2], func(s *landscape.Shoot) { s.Testing, s.NoSecret = true, true })
	f.Landscape.Update(f.Shoots[3], func(s *landscape.Shoot) { s.Hibernated = true })
	f.Landscape.Update(f.Shoots[4], func(s *landscape.Shoot) { s.Hibernating, s.Updating, s.Fault = true, true, landscape.Unavailable })

	var report struct {
		NotMonitored int `json:"not_monitored"`
		Clusters     []struct{ Name, Outcome string }
	}
	require.NoError(t, json.Unmarshal([]byte(run(t, 0, f.CollectorEnv(nil), "once", "--output", "json")), &report))
	assert.Equal(t, []struct{ Name, Outcome string }{{"cluster-0", "collected"}, {"cluster-2", "not_monitored"}, {"cluster-4", "hibernated"}}, report.Clusters)
	assert.Equal(t, 1, report.NotMonitored)
	assert.Contains(t, run(t, 0, f.CollectorEnv(nil), "probe", "org-0/cluster-2"), "not monitored")
	for _, shoot := range f.Shoots[1:4] {
		assert.Zero(t, shoot.Queries())
	}

	f.Count("DELETE FROM fleetview.cluster_snapshots WHERE observed IS NOT NULL RETURNING 1")
	process.Serve(t, "collector", f.CollectorEnv(nil), "run")
	f.Await("SELECT coalesce(sum(nodes), 0) = $1 FROM fleetview.cluster_states WHERE status = 'error'", testfleet.NodesPerCluster)
}
