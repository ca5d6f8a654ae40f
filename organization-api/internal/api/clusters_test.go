package api_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/dev/hostdb"
)

func TestClustersComeWithTheirLatestSyncAndStayUntilTheirShootIsGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.web.Created, w.web.StatusMessage = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), "fine"
	w.web.Pools = append(w.web.Pools, &hostdb.Pool{Name: "gone", Deleted: true})
	w.web.Projects = append(w.web.Projects, &hostdb.Project{Name: "gone", Deleted: true})
	w.web.Syncs = []hostdb.Sync{
		{Event: "created", Status: "completed"},
		{Event: "updated", Status: "retrying", Retries: 2, Info: "quota"},
		{Event: "ready", Status: "completed"},
	}
	gone := &hostdb.Cluster{Name: "gone", Deleted: true, Status: "deleted"}
	w.acme.Clusters = append(w.acme.Clusters, gone,
		&hostdb.Cluster{Name: "leaving", Deleted: true}, &hostdb.Cluster{Name: "new", Status: hostdb.NoStatus})
	w.start(promsource.Mock)

	list := w.get("ListClusters", `{}`)
	assert.Equal(t, []string{"leaving DELETING eu-west 0 0", "new PROVISIONING eu-west 0 0", "web RUNNING eu-west 3 1"},
		list.rows("clusters", "name", "status", "region", "projectCount", "nodePoolCount"))
	assert.Equal(t, "{}", list.rows("clusters", "syncState")[1])

	assert.JSONEq(t, fmt.Sprintf(`{
		"id": %q, "name": "web", "region": "eu-west", "kubernetesVersion": "1.33", "status": "CLUSTER_STATUS_RUNNING",
		"created": "2026-01-02T03:04:05Z",
		"syncState": {"outboxStatus": "retrying", "outboxRetries": 2, "outboxError": "quota",
			"shootStatus": "ready", "shootMessage": "fine", "statusUpdatedAt": "2026-01-02T03:04:05Z"}}`, w.web.ID),
		w.get("GetCluster", ids(w.web.ID, w.shop.ID)).field("cluster"))

	_, err := w.call(w.as(w.admin), "GetCluster", ids(gone.ID, w.shop.ID))
	assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err))
}
