package server_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

var systemOrganization = uuid.MustParse("019b4000-0000-7000-8000-000000000000")

func describe[T any](items []T, format func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, format(item))
	}
	return lines
}

func TestTheSummaryOnBothKindsOfHost(t *testing.T) {
	t.Parallel()
	for _, db := range []*pgtest.DB{pgtest.New(t), pgtest.MigratedHost(t)} {
		s := serveFrom(t, db, sample.Showcase(), waitTimeout)
		own := &fundamentdb.Cluster{Name: "the platform's own", Status: "error", Projects: []*fundamentdb.Project{sample.Project("infra", "dns")}}
		require.NoError(t, fundamentdb.InsertClusters(t.Context(), db.Admin, systemOrganization, own))

		got := s.summary()
		const nodes = 12 + 3 + 8 + 6 + 6 + 4 + 1
		for name, pair := range map[string][2]int32{
			"organizations": {4, got.GetOrganizations()}, "clusters": {16, got.GetClusters()},
			"attention": {3, got.GetClustersNeedingAttention()}, "stale": {3, got.GetClustersStale()},
			"failing": {4, got.GetClustersCollectionFailing()}, "unmeasured": {3, got.GetClustersUnmeasured()},
			"projects": {6, got.GetProjects()}, "namespaces": {6, got.GetNamespaces()}, "findings": {7, got.GetOpenFindings()},
			"nodes": {nodes, got.GetNodes()}, "ready": {nodes - 2, got.GetNodesReady()}, "pods": {680, got.GetPods()},
			"pod limit": {nodes * sample.NodePods, got.GetPodsAllocatable()},
			"cpu":       {nodes * sample.NodeMillicores, int32(got.GetCpuAllocatableM())},
			"memory":    {nodes * sample.NodeMebibytes, int32(got.GetMemoryAllocatableMi())},
		} {
			assert.Equal(t, pair[0], pair[1], name)
		}
		assert.Equal(t, []string{"1.34.1 1", "1.33.10 1", "1.33.5 4", "1.33.1 1", "1.32.9 3", " 6"},
			describe(got.GetClustersByVersion(), func(v *fleetv1.VersionCount) string {
				return fmt.Sprint(v.GetKubernetesVersion(), " ", v.GetClusters())
			}))
		assert.Equal(t, []string{"tenant-metrics true 2 360 0", "kubelet false 3 220 180", "kube-state-metrics true 1 100 0", " false 3 0 0"},
			describe(got.GetClustersByPodSource(), func(p *fleetv1.PodSourceCount) string {
				return fmt.Sprint(p.GetPodsSource(), " ", p.GetExact(), p.GetClusters(), p.GetPods(), p.GetPodsStale())
			}))
		assert.Nil(t, got.GetClustersByPodSource()[3].Pods)
		assert.Equal(t, []string{"unreachable gcp-us1 2", "ambiguous_shoot  1", "tls gcp-us2 1"},
			describe(got.GetCollectionFailures(), func(f *fleetv1.CollectionFailure) string {
				return fmt.Sprint(f.GetKind(), " ", f.GetSeed(), " ", f.GetClusters())
			}))

		_, err := s.api.GetCluster(t.Context(), connect.NewRequest(&fleetv1.GetClusterRequest{ClusterId: new(own.ID.String())}))
		assert.Equal(t, connect.CodeNotFound, connect.CodeOf(err))
	}
}

func TestOrganizationsAddUpToTheFleet(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	listed, err := s.api.ListOrganizations(t.Context(), connect.NewRequest(&fleetv1.ListOrganizationsRequest{}))
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{sample.FormulaName, "acme", "globex", "initech"}, names(listed.Msg.GetOrganizations()))

	// Two Shoots are in no organization's garden namespace.
	assert.EqualValues(t, 2, s.summary().GetOpenFindingsUnowned())
	sums := map[protoreflect.Name]int64{"open_findings": 2}
	for _, organization := range listed.Msg.GetOrganizations() {
		one, err := s.api.GetOrganization(t.Context(), connect.NewRequest(&fleetv1.GetOrganizationRequest{OrganizationId: organization.Id}))
		require.NoError(t, err)
		assert.True(t, proto.Equal(organization, one.Msg.GetOrganization()), organization.GetName())
		assert.Equal(t, organization.GetName() == "acme", organization.GetListedPublicly())
		assert.Len(t, s.clusters(&fleetv1.ListClustersRequest{OrganizationId: organization.GetId()}), int(organization.GetClusters()))
		for field, value := range organization.ProtoReflect().Range {
			if field.Kind() == protoreflect.Int32Kind || field.Kind() == protoreflect.Int64Kind {
				sums[field.Name()] += value.Int()
			}
		}
	}
	summary := s.summary().ProtoReflect()
	for _, name := range []protoreflect.Name{"clusters_use_unknown", "cpu_used_m", "memory_used_mi"} {
		delete(sums, name) // the fleet's use is in its trend
	}
	assert.Len(t, sums, 19)
	for name, sum := range sums {
		assert.Equal(t, summary.Get(summary.Descriptor().Fields().ByName(name)).Int(), sum, name)
	}

	for _, id := range []uuid.UUID{systemOrganization, fleet.Organizations[4].ID, uuid.New()} {
		_, err := s.api.GetOrganization(t.Context(), connect.NewRequest(&fleetv1.GetOrganizationRequest{OrganizationId: new(id.String())}))
		assert.Equal(t, connect.CodeNotFound, connect.CodeOf(err))
	}
}

func TestUnknownIsNeverZero(t *testing.T) {
	t.Parallel()
	fleet := &sample.Fleet{Heartbeats: sample.Beating()}
	waiting := fleet.Cluster(fleet.Organization("acme", ""), &fundamentdb.Cluster{Name: "waiting", Created: time.Now()}, nil, nil)
	s := serve(t, fleet)
	got := s.summary()
	assert.Equal(t, []*int32{nil, nil, nil, nil}, []*int32{got.Nodes, got.NodesReady, got.Pods, got.PodsAllocatable})
	assert.Equal(t, []*int64{nil, nil}, []*int64{got.CpuAllocatableM, got.MemoryAllocatableMi})
	assert.Equal(t, new(int32(0)), got.ClustersStale, "a known zero is set")
	assert.Nil(t, s.cluster(waiting.ID).GetCluster().GetSnapshot())
	assert.Nil(t, s.cluster(waiting.ID).GetCluster().AutoscaleMax)

	s.exec("INSERT INTO fleetview.cluster_snapshots (cluster_id, observed, nodes, nodes_ready) VALUES ($1, now(), 0, 0)", waiting.ID)
	assert.Equal(t, new(int32(0)), s.summary().Nodes)
	assert.Nil(t, s.summary().Pods)
}
