package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func TestWhichClustersAreStale(t *testing.T) {
	t.Parallel()
	within, beyond := sample.Ago(150*time.Minute), sample.Ago(190*time.Minute)
	old := func() *sample.Snapshot { return &sample.Snapshot{Observed: beyond} }
	readyAt := func(at time.Time) []fundamentdb.Event {
		return []fundamentdb.Event{{Type: "status_ready", At: sample.Ago(20 * time.Hour)}, {Type: "status_ready", At: at}, {Type: "status_error", At: within}}
	}
	fleet := &sample.Fleet{Heartbeats: sample.Beating()}
	acme := fleet.Organization("acme", "")
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "fresh"}, nil, &sample.Snapshot{Observed: within})
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "just created", Created: within}, nil, nil)
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "just ready", Events: readyAt(within)}, nil, old())
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "just woke"}, &sample.Shoot{Woke: within}, old())
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "hibernated"}, &sample.Shoot{Hibernated: true}, old())
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "not ready", Status: "error"}, nil, old())
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "stale: old"}, nil, old())
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "stale: never tried"}, nil, nil)
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "stale: only failed"}, nil, &sample.Snapshot{ErrorKind: "tls"})
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "stale: ready long ago", Events: readyAt(beyond)}, nil, nil)
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "stale: woke long ago"}, &sample.Shoot{Woke: beyond}, old())
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "stale: contested"}, &sample.Shoot{Contested: true, Hibernated: true, Woke: within}, old())
	s := serve(t, fleet)
	stale := func() []string {
		return names(s.clusters(&fleetv1.ListClustersRequest{Filter: fleetv1.ClusterFilter_CLUSTER_FILTER_STALE.Enum()}))
	}

	for _, cluster := range s.clusters(&fleetv1.ListClustersRequest{}) {
		assert.Equal(t, strings.HasPrefix(cluster.GetName(), "stale"), cluster.GetStale(), cluster.GetName())
	}
	assert.Len(t, stale(), 6)
	assert.EqualValues(t, 6, s.summary().GetClustersStale())
	assert.Zero(t, s.summary().GetOpenFindings(), "staleness is no drift")

	s.exec("UPDATE fleetview.worker_heartbeats SET interval_seconds = 600 WHERE name = 'inventory'")
	assert.Len(t, stale(), 10, "the allowance follows the heartbeat")
	s.exec("DELETE FROM fleetview.worker_heartbeats WHERE name = 'inventory'")
	assert.Empty(t, stale())
}

func TestWhichHeartbeatsAreOverdue(t *testing.T) {
	t.Parallel()
	s := serve(t, &sample.Fleet{})
	beat := func(name string, minutesAgo int, mock bool) sample.Heartbeat {
		return sample.Heartbeat{Name: name, Beat: sample.Ago(time.Duration(minutesAgo) * time.Minute), Interval: time.Hour, Mock: mock}
	}
	for name, c := range map[string]struct {
		heartbeats           []sample.Heartbeat
		inventory, reconcile bool
	}{
		"none":           {nil, true, true},
		"both in time":   {[]sample.Heartbeat{beat("inventory", 150, false), beat("reconcile", 150, false)}, false, false},
		"inventory late": {[]sample.Heartbeat{beat("inventory", 181, false), beat("reconcile", 1, false)}, true, false},
		"reconcile late": {[]sample.Heartbeat{beat("inventory", 1, false), beat("reconcile", 181, false)}, false, true},
		"no reconcile":   {[]sample.Heartbeat{beat("inventory", 1, false)}, false, true},
		"mock mode":      {[]sample.Heartbeat{beat("inventory", 1, true)}, false, false},
		"mock and late":  {[]sample.Heartbeat{beat("inventory", 181, true)}, true, false},
	} {
		assert.NoError(t, sample.Beat(t.Context(), s.db.Admin, c.heartbeats...))
		summary, page := s.summary(), s.get("/platform")
		assert.Equal(t, c.inventory, summary.GetInventoryHeartbeat().GetOverdue(), name)
		assert.Equal(t, c.reconcile, summary.GetReconcileHeartbeat().GetOverdue(), name)
		assert.Equal(t, c.inventory, strings.Contains(page, "No collector is running"), name)
		assert.Equal(t, c.reconcile && !c.inventory, strings.Contains(page, "Gardener is not being read"), name)
		assert.Equal(t, strings.HasPrefix(name, "mock"), strings.Contains(page, "mock mode"), name)
		assert.Equal(t, len(c.heartbeats) == 2, summary.OpenFindings != nil, "%s: drift is unknown until reconcile has run", name)
	}
}

func TestAnOverdueCatalogShowsOnEveryPage(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	for age, want := range map[time.Duration]string{
		0: "has never been read", 150 * time.Minute: "", 181 * time.Minute: "should be every 60 min",
	} {
		heartbeats := sample.Beating()
		if heartbeats[0].Beat = sample.Ago(age); age == 0 {
			heartbeats = heartbeats[1:]
		}
		assert.NoError(t, sample.Beat(t.Context(), s.db.Admin, heartbeats...))
		assert.Equal(t, want != "", s.summary().GetCatalogHeartbeat().GetOverdue(), age)
		for _, path := range everyPath(fleet)[:6] {
			page := s.get(path)
			assert.Equal(t, want != "", strings.Contains(page, "The list of clusters is out of date"), path)
			assert.Contains(t, page, want, path)
		}
	}
}

func TestWithoutACollectorNothingIsSaidToBeFresh(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	s.exec("UPDATE fleetview.cluster_snapshots SET observed = now(); UPDATE fleetview.clusters SET up_since = now()")
	assert.Equal(t, new(int32(0)), s.summary().ClustersStale)

	for _, stop := range []string{
		// The inventory's own allowance is not used up yet.
		"UPDATE fleetview.worker_heartbeats SET beat = now() - interval '2 minutes', interval_seconds = CASE name WHEN 'catalog' THEN 30 ELSE 900 END",
		"DELETE FROM fleetview.worker_heartbeats",
	} {
		s.exec(stop)
		assert.Nil(t, s.summary().ClustersStale)
		assert.Nil(t, s.cluster(fleet.Find("production").ID).GetCluster().Stale)
		assert.Empty(t, s.table("/platform/clusters.csv")[0]["stale"]+s.table("/platform/organizations.csv")[0]["clusters_stale"])
		assert.Regexp(t, `(?s)No collector is running.*No collector says which numbers are stale`, s.get("/platform"))
		for _, list := range []string{"?filter=stale", "?query=is:stale", "?query=stale"} {
			assert.NotContains(t, s.get("/platform/clusters"+list), "0 clusters")
			assert.Contains(t, s.fetch(s.client, "/platform/clusters.csv"+list).header.Get("Fleetview-Empty-Reason"), "It is unknown which clusters are stale")
		}
	}
}

func TestEachRowOfAFileHasTheAgeOfItsGardenerFacts(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	s.exec(`UPDATE fleetview.worker_heartbeats SET beat = now() - interval '3 days' WHERE name = 'reconcile';
		UPDATE fleetview.gardener_shoots SET last_seen = now() - interval '3 days'`)
	for _, row := range append(s.table("/platform/clusters.csv"), s.table("/platform/organizations.csv")...) {
		age, err := time.ParseDuration(row["gardener_age_seconds"] + "s")
		require.NoError(t, err)
		assert.InDelta(t, 72, age.Hours(), 0.1)
		read, err := time.Parse(time.RFC3339, row["gardener_observed"])
		require.NoError(t, err)
		assert.WithinDuration(t, sample.Ago(72*time.Hour), read, waitTimeout)
	}
}
