//go:build e2e

// Package tenant_test runs organization-api against a real API server, kube-state-metrics and Prometheus.
package tenant_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/kubename"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
	"github.com/fleetview-dev/fleetview/proto/organization/v1/organizationv1connect"
)

const (
	secret   = "a secret for tests"
	gibibyte = 1 << 30
	// A scrape is stamped before its counters are read, which on a busy machine skews a rate.
	rateTolerance = 0.1
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// shop is a project with three running pods and a pending one, on a cluster with two live nodes and a dead one.
type shop struct {
	acme                 *fundamentdb.Organization
	clusterID, projectID *string
	census               realstack.Census
	metrics              organizationv1connect.MetricsServiceClient
}

func startShop(t *testing.T, visibility realstack.PodVisibility) shop {
	project := &fundamentdb.Project{ID: uuid.New(), Name: "webshop", Namespaces: []*fundamentdb.Namespace{{Name: "frontend"}, {Name: "api"}, {Name: `odd"\.*`}}}
	readable := kubename.Namespace{Name: "frontend", Project: project.Name}.Readable()
	hashed := kubename.Namespace{Name: "api", Project: project.Name, ProjectID: project.ID}.Hashed()
	return start(t, startAPIServer(t), project, realstack.MonitoringOptions{Pods: visibility}, realstack.Workload{
		Nodes: []realstack.Node{{Name: "a"}, {Name: "b"}, {Name: "dead", Ready: corev1.ConditionUnknown}},
		Pods: []realstack.Pod{
			{Namespace: "kube-system", Node: "a"}, {Namespace: "frontend", Node: "a"}, // a stranger's, with the bare name
			{Namespace: readable, Node: "a"}, {Namespace: readable, Node: "b"}, {Namespace: hashed, Node: "b"},
			{Namespace: hashed, Phase: corev1.PodPending}, {Namespace: hashed, Node: "b", Phase: corev1.PodSucceeded},
		},
	})
}

func startAPIServer(t *testing.T) *realstack.APIServer {
	api, err := realstack.StartAPIServer(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, api.Close()) })
	return api
}

func start(t *testing.T, api *realstack.APIServer, project *fundamentdb.Project, options realstack.MonitoringOptions, workload realstack.Workload) shop {
	cluster := &fundamentdb.Cluster{Name: "web", Projects: []*fundamentdb.Project{project}}
	acme := &fundamentdb.Organization{Name: "acme", Members: []fundamentdb.Member{{User: uuid.New(), Role: "admin"}}, Clusters: []*fundamentdb.Cluster{cluster}}
	db := pgtest.New(t)
	require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin, acme))

	for i := range workload.Pods {
		workload.Pods[i].Name = fmt.Sprint("pod-", i)
	}
	require.NoError(t, api.Populate(t.Context(), workload))
	monitoring, err := api.StartMonitoring(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(monitoring.Close)
	require.NoError(t, api.CreateProject(t.Context(), "garden-acme", acme.ID.String()))
	require.NoError(t, api.CreateShoot(t.Context(), realstack.Shoot{Namespace: "garden-acme", Name: "web", ClusterID: cluster.ID.String()}, monitoring))
	census, err := api.Census(t.Context())
	require.NoError(t, err)

	service := process.Serve(t, "organization-api", process.Env{
		"DATABASE_URL": db.URL(database.LoginTenantAPI), "JWT_SECRET": secret, "GARDENER_KUBECONFIG": api.Kubeconfig,
	})
	return shop{
		acme: acme, clusterID: new(cluster.ID.String()), projectID: new(project.ID.String()), census: census,
		metrics: organizationv1connect.NewMetricsServiceClient(http.DefaultClient, service.URL),
	}
}

func request[T any](s shop, message *T) *connect.Request[T] {
	r := connect.NewRequest(message)
	r.Header().Set("Authorization", "Bearer "+tokens.Tenant(secret, s.acme.Members[0].User, s.acme.ID))
	r.Header().Set("Fun-Organization", s.acme.ID.String())
	return r
}

// onceScrapedTwice repeats its checks, because a rate needs two scrapes.
func onceScrapedTwice(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, 3*time.Minute, time.Second)
}

func causes(list []*pb.Unavailable) (each []string) {
	for _, cause := range list {
		reason := strings.TrimPrefix(cause.GetReason().String(), "UNAVAILABLE_REASON_")
		each = append(each, fmt.Sprintf("%s %s %d/%d", reason, cause.GetJob(), cause.GetNodesCovered(), cause.GetNodesTotal()))
	}
	return each
}

func newest(t require.TestingT, samples []*pb.Sample) float64 {
	require.NotEmpty(t, samples)
	return samples[len(samples)-1].GetValue()
}

func (s shop) checkCluster(t *testing.T, pods int, source string) {
	onceScrapedTwice(t, func(c *assert.CollectT) {
		now, err := s.metrics.GetClusterWorkloadMetrics(t.Context(), request(s, &pb.GetClusterWorkloadMetricsRequest{ClusterId: s.clusterID}))
		require.NoError(c, err)
		totals, nodes := now.Msg.GetTotals(), now.Msg.GetNodes()
		assert.EqualValues(c, pods, totals.GetPods().GetUsed())
		assert.Equal(c, source, now.Msg.GetPodsSource())
		assert.InEpsilon(c, 2*4*realstack.NodeBusyShare, totals.GetCpu().GetUsed(), rateTolerance)
		assert.EqualValues(c, 2*realstack.NodeMemoryUsedBytes/gibibyte, totals.GetMemory().GetUsed())
		assert.Equal(c, []float64{12, 48, 330}, []float64{totals.GetCpu().GetTotal(), totals.GetMemory().GetTotal(), totals.GetPods().GetTotal()})
		require.Len(c, nodes, 3)
		assert.Equal(c, []float64{3, 2}, []float64{nodes[0].GetPods().GetUsed(), nodes[1].GetPods().GetUsed()})
		assert.Nil(c, nodes[2].GetCpu(), "the dead node")
		assert.Contains(c, causes(now.Msg.GetUnavailable()), "PARTIAL node-exporter 2/3")
	})

	// As many points as Prometheus allows, of which only the last few have data.
	onceScrapedTwice(t, func(c *assert.CollectT) {
		stream, err := s.metrics.StreamOrgWorkloadMetrics(t.Context(),
			request(s, &pb.StreamOrgWorkloadMetricsRequest{WindowSeconds: new(int32(11_000)), StepSeconds: new(int32(1))}))
		require.NoError(c, err)
		defer stream.Close()
		for pending := true; pending; pending = strings.Contains(stream.Msg().String(), "REASON_PENDING") {
			require.True(c, stream.Receive(), stream.Err())
		}
		series := stream.Msg().GetTimeSeries()
		assert.EqualValues(c, pods, stream.Msg().GetTotals().GetPods().GetUsed())
		assert.EqualValues(c, pods, newest(c, series.GetPodCount()))
		assert.EqualValues(c, 2*realstack.NodeMemoryUsedBytes/gibibyte, newest(c, series.GetMemoryGib()))
		assert.Positive(c, newest(c, series.GetCpuCores()))
		assert.InEpsilon(c, 5*realstack.PodReceiveBytesPerSec/1e6, newest(c, series.GetNetworkReceiveMbS()), 2*rateTolerance, "each node's own interface, once")
		assert.Less(c, len(series.GetPodCount()), 10_000, "no zeros from before Prometheus started")
	})
}

func (s shop) project(t *testing.T, c require.TestingT) (*pb.GetProjectWorkloadMetricsResponse, *pb.GetProjectWorkloadTimeSeriesResponse) {
	now, err := s.metrics.GetProjectWorkloadMetrics(t.Context(), request(s, &pb.GetProjectWorkloadMetricsRequest{ProjectId: s.projectID}))
	require.NoError(c, err)
	past, err := s.metrics.GetProjectWorkloadTimeSeries(t.Context(), request(s, &pb.GetProjectWorkloadTimeSeriesRequest{ProjectId: s.projectID}))
	require.NoError(c, err)
	return now.Msg, past.Msg
}

func TestTenantMetricsOnStockGardener(t *testing.T) {
	t.Parallel()
	s := startShop(t, realstack.Stock)
	s.checkCluster(t, s.census.KubeletPods, "kubelet")

	now, past := s.project(t, t)
	assert.True(t, now.GetMetricsUnavailable())
	assert.Nil(t, now.GetTotals())
	assert.Empty(t, now.GetNamespaces())
	require.NotEmpty(t, past.GetUnavailable())
	assert.Equal(t, pb.UnavailableReason_UNAVAILABLE_REASON_JOB_MISSING, past.GetUnavailable()[0].GetReason())
	assert.Empty(t, append(past.GetPodCount(), past.GetMemoryGib()...))
}

func TestTenantMetricsWithTheExtension(t *testing.T) {
	t.Parallel()
	s := startShop(t, realstack.TenantMetrics)
	s.checkCluster(t, s.census.Pods, "tenant-metrics")

	onceScrapedTwice(t, func(c *assert.CollectT) {
		now, past := s.project(t, c)
		assert.Equal(c, []string{"PARTIAL tenant-cadvisor 2/3"}, causes(now.GetUnavailable()), "the dead node")
		assert.Contains(c, causes(past.GetUnavailable()), "PARTIAL tenant-cadvisor 2/3")
		assert.EqualValues(c, 4, now.GetTotals().GetPods().GetUsed())
		assert.InEpsilon(c, 3*realstack.PodCPUCores, now.GetTotals().GetCpu().GetUsed(), rateTolerance)
		require.Len(c, now.GetNamespaces(), 2)
		for _, namespace := range now.GetNamespaces() {
			running := 1.0
			if namespace.GetNamespace() == "tnt-webshop--frontend" {
				running = 2
			}
			assert.EqualValues(c, s.census.Namespaces[namespace.GetNamespace()], namespace.GetPods())
			assert.InDeltaSlice(c, []float64{0.2, 0.4, 0.25, 0.5, running * realstack.PodMemoryBytes / gibibyte}, []float64{
				namespace.GetCpuRequests(), namespace.GetCpuLimits(), namespace.GetMemoryRequestsGib(), namespace.GetMemoryLimitsGib(), namespace.GetMemoryGib(),
			}, 1e-9)
			assert.InEpsilon(c, running*realstack.PodReceiveBytesPerSec/1e6, namespace.GetNetworkReceiveMbS(), rateTolerance)
			assert.InEpsilon(c, running*realstack.PodTransmitBytesPerSec/1e6, namespace.GetNetworkTransmitMbS(), rateTolerance)
		}
		assert.EqualValues(c, 4, newest(c, past.GetPodCount()))
		assert.InDelta(c, 3.0*realstack.PodMemoryBytes/gibibyte, newest(c, past.GetMemoryGib()), 1e-9)
		assert.Positive(c, newest(c, past.GetNetworkReceiveMbS()))
	})
}
