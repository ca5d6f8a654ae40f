package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func TestEverythingWorksWithoutFundamentsSchema(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	file := func() []map[string]string {
		rows := s.table("/platform/clusters.csv")
		for _, row := range rows {
			delete(row, "gardener_age_seconds")
		}
		return rows
	}
	before := file()
	s.exec("DROP SCHEMA tenant CASCADE")
	for _, path := range append(everyPath(fleet), "/platform/clusters?query=namespace:tnt-webshop--frontend+version:1.33+org:acme") {
		s.get(path)
	}
	assert.Equal(t, before, file())
}

func TestClustersInErrorAddToTheTotalsWhileTheyRun(t *testing.T) {
	t.Parallel()
	fleet := &sample.Fleet{Heartbeats: sample.Beating()}
	acme, measured := fleet.Organization("acme", ""), &sample.Snapshot{Observed: time.Now(), Nodes: 3, Pods: 20, Source: "tenant-metrics"}
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "runs", Status: "error"}, &sample.Shoot{}, measured)
	fleet.Cluster(acme, &fundamentdb.Cluster{Name: "never created", Status: "error"}, &sample.Shoot{Creating: true}, nil)
	s := serve(t, fleet)
	row := s.table("/platform/organizations.csv")[0]
	assert.Equal(t, []string{"3", "20", "20", "0"}, []string{row["nodes"], row["pods"], row["pods_exact"], row["clusters_unmeasured"]})

	s.exec("DELETE FROM fleetview.cluster_snapshots")
	row = s.table("/platform/organizations.csv")[0]
	assert.Equal(t, []string{"", "", "", "1"}, []string{row["nodes"], row["pods"], row["pods_exact"], row["clusters_unmeasured"]})
}

func TestATestingShootIsUnmeasuredButNeitherFailingNorStale(t *testing.T) {
	t.Parallel()
	fleet := &sample.Fleet{Heartbeats: sample.Beating()}
	// The last release recorded a failure for such a Shoot.
	cluster := fleet.Cluster(fleet.Organization("acme", ""), &fundamentdb.Cluster{Name: "trial"}, &sample.Shoot{Testing: true},
		&sample.Snapshot{ErrorKind: "no_monitoring", Error: "no secret"})
	s := serve(t, fleet)
	summary, got := s.summary(), s.cluster(cluster.ID).GetCluster()
	assert.Nil(t, summary.Nodes)
	assert.Equal(t, []int32{1, 1, 0, 0},
		[]int32{summary.GetClustersUnmeasured(), summary.GetClustersNotMonitored(), summary.GetClustersStale(), summary.GetClustersCollectionFailing()})
	assert.Equal(t, []bool{true, false, false}, []bool{got.GetNotMonitored(), got.GetStale(), got.GetCollectionFailing()})
	for _, path := range []string{"/platform", "/platform/clusters", "/platform/clusters/" + cluster.ID.String()} {
		assert.Contains(t, s.get(path), "not monitored", path)
		assert.NotRegexp(t, "never been collected|No monitoring", s.get(path), path)
	}
	assert.Equal(t, []string{"trial"}, s.search("source:not-monitored"))
	assert.Empty(t, s.search("source:uncollected"))
}

func TestWhatReadsDeleted(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	gone := fleet.Cluster(fleet.Organizations[0], &fundamentdb.Cluster{Name: "gone", Deleted: true, Status: "deleted"}, &sample.Shoot{Deleted: true}, nil)
	s := serve(t, fleet)
	for cluster, want := range map[*fundamentdb.Cluster]string{gone: "Deleted", fleet.Find("orphaned"): "Deleted", fleet.Find("decommissioned"): "Deleting"} {
		assert.Contains(t, s.get("/platform/clusters/"+cluster.ID.String()), `">`+want+"</span>", cluster.Name)
		assert.Equal(t, want == "Deleted", s.cluster(cluster.ID).GetCluster().GetStatus() == fleetv1.ClusterStatus_CLUSTER_STATUS_DELETED, cluster.Name)
	}
}

func TestWithoutTheLegacyColumnsWhatNoShootSaysIsUnknown(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serveFrom(t, pgtest.MigratedHost(t, pgtest.Announced), fleet, waitTimeout)
	unknown := s.cluster(fleet.Find("preview").ID)
	require.NotEmpty(t, unknown.GetNodePools())
	assert.Equal(t, []*string{nil, nil, nil},
		[]*string{unknown.GetCluster().Region, unknown.GetCluster().RequestedKubernetesVersion, unknown.GetNodePools()[0].MachineType})
	for _, path := range append(everyPath(fleet), "/platform/clusters/"+fleet.Find("preview").ID.String()) {
		assert.NotContains(t, s.get(path), "nil&gt;", path)
	}
	assert.Contains(t, s.search(`region:""`), "preview")
}
