package api_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

func TestClustersComeNewestFirstWithTheirLatestSyncAndStayUntilTheirShootIsGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.web.Created, w.web.StatusMessage = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), "fine"
	w.web.Pools = append(w.web.Pools, &fundamentdb.Pool{Name: "gone", Deleted: true})
	w.web.Projects = append(w.web.Projects, &fundamentdb.Project{Name: "gone", Deleted: true})
	w.web.Syncs = []fundamentdb.Sync{
		{Event: "created", Status: "completed"},
		{Event: "updated", Status: "retrying", Retries: 2, Info: "quota"},
		{Event: "ready", Status: "completed"},
		{Event: "api_available", Status: "completed"},
	}
	gone := &fundamentdb.Cluster{Name: "gone", Deleted: true, Status: "deleted"}
	w.acme.Clusters = append(w.acme.Clusters, gone,
		&fundamentdb.Cluster{Name: "leaving", Deleted: true}, &fundamentdb.Cluster{Name: "new", Status: fundamentdb.NoStatus, Created: time.Now()})
	w.start(gardenconn.Mock)

	list := w.get("ListClusters", `{}`)
	assert.Equal(t, []string{"new PROVISIONING eu-west 0 0", "leaving DELETING eu-west 0 0", "web RUNNING eu-west 3 1"},
		list.rows("clusters", "name", "status", "region", "projectCount", "nodePoolCount"))
	assert.Equal(t, "{}", list.rows("clusters", "syncState")[0])

	assert.JSONEq(t, fmt.Sprintf(`{
		"id": %q, "name": "web", "region": "eu-west", "kubernetesVersion": "1.33", "status": "CLUSTER_STATUS_RUNNING",
		"created": "2026-01-02T03:04:05Z",
		"syncState": {"outboxStatus": "retrying", "outboxRetries": 2, "outboxError": "quota",
			"shootStatus": "ready", "shootMessage": "fine", "statusUpdatedAt": "2026-01-02T03:04:05Z"}}`, w.web.ID),
		w.get("GetCluster", ids(w.web.ID, w.shop.ID)).field("cluster"))

	_, err := w.call(w.as(w.admin), "GetCluster", ids(gone.ID, w.shop.ID))
	assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err))
}

func TestAPoolsFailedSyncShowsOnItsCluster(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.web.Syncs = []fundamentdb.Sync{{Event: "created", Status: "completed"}, {Event: "reconcile", Status: "completed", At: time.Now()}}
	w.web.Pools[0].Syncs = []fundamentdb.Sync{{Event: "created", Status: "failed", Retries: 5, Info: "quota"}}
	w.start(gardenconn.Mock)
	assert.Regexp(t, `^RUNNING \{outboxStatus:failed,outboxRetries:5,outboxError:quota,`, w.get("ListClusters", `{}`).rows("clusters", "status", "syncState")[0])
}

func TestAShootWithNoPrometheusToAskIsNotAsked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	reasons := map[*fundamentdb.Cluster]string{
		w.addCluster("trial", func(s *landscape.Shoot) { s.Testing = true }):     "NOT_MONITORED",
		w.addCluster("asleep", func(s *landscape.Shoot) { s.Hibernated = true }): "HIBERNATED",
	}
	w.start(gardenconn.PerShoot)
	for cluster, reason := range reasons {
		for _, method := range []string{"GetClusterWorkloadMetrics", "GetClusterWorkloadTimeSeries"} {
			assert.Equal(t, []string{reason}, w.get(method, ids(cluster.ID, w.shop.ID)).rows("unavailable", "reason"))
		}
	}
	assert.Zero(t, w.queries())
	assert.Empty(t, w.log())
}
