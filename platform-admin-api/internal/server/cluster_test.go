package server_test

import (
	"fmt"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func TestGetCluster(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)

	got := s.cluster(fleet.Find("production").ID)
	assert.Equal(t, "aws-eu1", got.GetShoot().GetSeed())
	assert.Equal(t, []int32{3, 28, 12}, []int32{got.Cluster.GetAutoscaleMin(), got.Cluster.GetAutoscaleMax(), got.Cluster.GetSnapshot().GetNodes()})
	assert.GreaterOrEqual(t, got.Cluster.GetSnapshot().GetAgeSeconds(), int32(240))
	assert.ElementsMatch(t, []string{"high439f 6", "genee16d 6"}, describe(got.GetNodePools(), func(p *fleetv1.NodePool) string {
		return fmt.Sprint(p.GetWorkerName(), " ", p.GetNodes())
	}))
	require.Equal(t, []string{"ml", "sandbox", "webshop"}, names(got.GetProjects()))
	assert.Equal(t, []string{"tnt-webshop--checkout 60", "tnt-webshop--frontend 60"},
		describe(got.GetProjects()[2].GetNamespaces(), func(n *fleetv1.Namespace) string { return fmt.Sprint(n.GetNameOnCluster(), " ", n.GetPods()) }))

	deleted := s.cluster(fleet.Find("decommissioned").ID)
	assert.Equal(t, fleetv1.ClusterStatus_CLUSTER_STATUS_DELETING, deleted.GetCluster().GetStatus())
	assert.NotNil(t, deleted.GetCluster().GetDeleted())
	assert.Len(t, deleted.GetFindings(), 1)

	assert.Nil(t, s.cluster(fleet.Find("100%_Größe").ID).GetShoot(), "a contested Shoot never stands for its cluster")
	asleep := s.cluster(fleet.Find("weekend").ID).GetCluster()
	assert.False(t, asleep.GetCounted())
	assert.EqualValues(t, 5, asleep.GetSnapshot().GetNodes(), "its last snapshot is still shown")
}

func TestANamespaceSaysWhyItsPodsAreUnknown(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	fleet.Find("billing").Projects = append(fleet.Find("billing").Projects, sample.Project("a", "b--c"), sample.Project("a--b", "c"))
	fleet.Find("preview").Projects = append(fleet.Find("preview").Projects, sample.Project("a", "b"))
	s := serve(t, fleet)
	s.exec("UPDATE fleetview.cluster_snapshots SET observed = now() WHERE cluster_id = $1", fleet.Find("production").ID)

	for cluster, reason := range map[string]string{
		"production": "not part of the last collection", "staging": "Enable the tenant-metrics extension",
		"billing": "same name on the cluster", "preview": "Never collected",
	} {
		namespace := s.cluster(fleet.Find(cluster).ID).GetProjects()[0].GetNamespaces()[0]
		assert.Nil(t, namespace.Pods, cluster)
		assert.Nil(t, namespace.GetObserved(), cluster)
		assert.Contains(t, namespace.GetPodsUnknownReason(), reason)
		assert.Contains(t, s.get("/platform/clusters/"+fleet.Find(cluster).ID.String()), reason)
	}
}

func TestAPoolsOutdatedRowIsNeverServed(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s, id := serve(t, fleet), fleet.Find("production").ID
	for unmatched, reason := range []string{"not part of the last collection", "cannot match the label of 1 of"} {
		s.exec("UPDATE fleetview.cluster_snapshots SET observed = now(), nodes = 2, nodes_ready = 2, nodes_unmatched = $2 WHERE cluster_id = $1", id, unmatched)
		pools := s.cluster(id).GetNodePools()
		require.Len(t, pools, 2)
		for _, pool := range pools {
			assert.Equal(t, []*int32{nil, nil}, []*int32{pool.Nodes, pool.NodesReady})
			assert.Contains(t, pool.GetNodesUnknownReason(), reason)
		}
		assert.Contains(t, s.get("/platform/clusters/"+id.String()), reason)
	}
}

func TestUnknownCapacityIsNotExplainedAsUnknownPods(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s, id := serve(t, fleet), fleet.Find("production").ID
	before := s.summary()
	s.exec("UPDATE fleetview.cluster_snapshots SET cpu_allocatable_m = NULL WHERE cluster_id = $1", id)

	assert.Contains(t, s.cluster(id).GetCluster().GetSnapshot().GetCapacityUnknownReason(), "kube_node_status_allocatable")
	page := s.get("/platform/clusters/" + id.String())
	assert.Contains(t, page, "Capacity is unknown")
	assert.NotContains(t, page, "Pods are unknown")
	assert.Equal(t, before.GetClustersCapacityUnknown()+1, s.summary().GetClustersCapacityUnknown())
	assert.Equal(t, before.GetClustersPodsUnknown(), s.summary().GetClustersPodsUnknown())
}

func TestListDriftFindings(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	list := func(request *fleetv1.ListDriftFindingsRequest) (all []*fleetv1.DriftFinding) {
		for request.PageSize = new(int32(3)); ; {
			response, err := s.api.ListDriftFindings(t.Context(), connect.NewRequest(request))
			require.NoError(t, err)
			all = append(all, response.Msg.GetFindings()...)
			if request.PageToken = response.Msg.NextPageToken; request.PageToken == nil {
				return all
			}
		}
	}
	assert.Equal(t, []string{
		"DRIFT_KIND_SHOOT_WITHOUT_CLUSTER /", "DRIFT_KIND_SHOOT_INVALID_CLUSTER_ID /", "DRIFT_KIND_SHOOT_UNLABELED acme/",
		"DRIFT_KIND_SHOOT_OF_DELETED_CLUSTER acme/decommissioned", "DRIFT_KIND_CLUSTER_WITHOUT_SHOOT globex/edge",
		"DRIFT_KIND_KUBERNETES_VERSION_MISMATCH globex/billing", "DRIFT_KIND_CLUSTER_WITH_SEVERAL_SHOOTS " + sample.FormulaName + "/100%_Größe",
	}, describe(list(&fleetv1.ListDriftFindingsRequest{}), func(f *fleetv1.DriftFinding) string {
		return fmt.Sprint(f.GetKind(), " ", f.GetOrganizationName(), "/", f.GetClusterName())
	}))
	assert.Len(t, list(&fleetv1.ListDriftFindingsRequest{OrganizationId: fleet.Organizations[1].ID.String()}), 2)
	assert.Len(t, list(&fleetv1.ListDriftFindingsRequest{Unowned: new(true)}), 2)

	// One pass gives all its findings the same time, so the id must break the tie.
	s.exec("UPDATE fleetview.drift_findings SET first_detected = now()")
	assert.Len(t, list(&fleetv1.ListDriftFindingsRequest{IncludeResolved: new(true)}), 8)
	assert.Len(t, list(&fleetv1.ListDriftFindingsRequest{
		IncludeResolved: new(true), Kind: fleetv1.DriftKind_DRIFT_KIND_KUBERNETES_VERSION_MISMATCH.Enum(),
	}), 2)
}
