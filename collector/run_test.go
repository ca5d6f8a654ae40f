package main_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
)

// In a test's lifetime, no cluster's slot in this interval comes up.
const year = "8760h"

func TestRunTakesWhatIsDueFromTheDatabase(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 4)
	env := f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": year})
	first := process.Serve(t, "collector", env, "run")
	f.Await("SELECT count(observed) = 4 FROM fleetview.cluster_snapshots")
	require.NoError(t, first.Stop())

	f.Count("UPDATE fleetview.cluster_snapshots SET (attempted, observed) = (now() - interval '2 years', NULL) WHERE cluster_id = $1 RETURNING 1", f.Clusters[0].ID)
	second := process.Serve(t, "collector", env, "run")
	added := &fundamentdb.Cluster{Name: "added"}
	require.NoError(t, fundamentdb.InsertClusters(t.Context(), f.Admin, f.Organizations[0].ID, added))
	require.NoError(t, f.Landscape.Add(&landscape.Shoot{Namespace: "garden-new", ClusterID: added.ID.String()}))
	f.Await("SELECT count(observed) = 5 FROM fleetview.cluster_snapshots")

	for range 2 { // passes with nothing to do
		f.Await("SELECT beat > $1 AND interval_seconds = 8760 * 3600 FROM fleetview.worker_heartbeats WHERE name = 'inventory'", time.Now())
	}
	for i, want := range []int64{2, 1, 1, 1} {
		assert.Equal(t, want, f.Shoots[i].Queries(), "a restart collects only what is overdue")
	}
	metrics := testfleet.Metrics(t, second)
	assert.InDelta(t, 2, metrics[`fleetview_collections_total{outcome="collected"}`], 0)
	assert.InDelta(t, 2, metrics["fleetview_resolver_cache_entries"], 0)
	assert.Positive(t, metrics["fleetview_oldest_snapshot_age_seconds"])
	assert.Positive(t, metrics["fleetview_collection_duration_seconds_sum"])
	for series := range metrics {
		assert.NotContains(t, series, added.ID.String())
	}
}

func TestRunRetriesOnlyWhatMayPass(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 2)
	f.Break(0, landscape.Unavailable)
	f.Break(1, landscape.HTML)
	process.Serve(t, "collector", f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": year}), "run")
	f.Await("SELECT count(*) = 1 FROM fleetview.cluster_snapshots WHERE failures > 1 AND attempted >= failing_since + interval '5 seconds'")
	f.Break(0, landscape.NoFault)
	f.Await("SELECT count(observed) = 1 FROM fleetview.cluster_snapshots")
	assert.EqualValues(t, 1, f.Shoots[1].Queries())
}

func TestRunHealsRotationsWithoutAFailure(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 2)
	collector := process.Serve(t, "collector", f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": "1s"}), "run")
	f.AwaitRound(2)
	f.AwaitRound(2)
	assert.EqualValues(t, 4, f.Landscape.Garden.Reads(), "a second round reads nothing from the garden")

	f.Landscape.RotatePassword(f.Shoots[0])
	require.NoError(t, f.Landscape.RotateCA(f.Shoots[1]))
	f.AwaitRound(2)
	assert.NotContains(t, collector.Output(), "a collection failed")
}

func TestRunStopsWithoutBlamingAShootThatHangs(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 1)
	f.Break(0, landscape.Hang)
	collector := process.Serve(t, "collector", f.CollectorEnv(process.Env{"INVENTORY_TIMEOUT": "1h"}), "run")
	require.Eventually(t, func() bool { return f.Shoots[0].Queries() > 0 }, testfleet.WaitTimeout, 10*time.Millisecond)
	require.NoError(t, collector.Stop())
	assert.Zero(t, f.Count("SELECT count(*) FROM fleetview.cluster_snapshots"))
	assert.Zero(t, f.Count("SELECT count(*) FROM fleetview_river.river_job WHERE state = 'running'"), "nothing is left to wait for a rescue")
}

func TestSchedulingPassesDoNotPileUpBehindASlowOne(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 0)
	// Each pass now takes as long as four are apart.
	require.NoError(t, f.Database.Exec(t.Context(), `
		CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1); RETURN NEW; END';
		CREATE TRIGGER slowly BEFORE INSERT ON fleetview.worker_heartbeats FOR EACH ROW EXECUTE FUNCTION slowly()`))
	process.Serve(t, "collector", f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": "1s", "PROMETHEUS_URL": "mock"}), "run")
	f.Await("SELECT coalesce(max(id) > 20 AND count(*) < 6, false) FROM fleetview_river.river_job")
}

func TestABigRoundRefreshesTheQueuesStatistics(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 1)
	require.NoError(t, f.Database.Exec(t.Context(), `
		INSERT INTO tenant.clusters (organization_id, name, region, kubernetes_version, shoot_status)
		SELECT organization_id, n, region, kubernetes_version, 'ready' FROM tenant.clusters, generate_series(1, 500) n;
		ALTER TABLE fleetview_river.river_job SET (autovacuum_enabled = false)`))
	process.Serve(t, "collector", f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": year, "PROMETHEUS_URL": "mock"}), "run")
	f.Await("SELECT reltuples >= 500 FROM pg_class WHERE oid = 'fleetview_river.river_job'::regclass")
}
