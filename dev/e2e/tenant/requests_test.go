//go:build e2e

package tenant_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduler "k8s.io/component-helpers/resource"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

func amounts(millicores int) corev1.ResourceList {
	return corev1.ResourceList{"cpu": resource.MustParse(fmt.Sprint(millicores, "m")), "memory": resource.MustParse(fmt.Sprint(millicores, "Mi"))}
}

// add gives a pod a container. Those of the kinds "sidecar" and "init" are init containers.
func add(spec *corev1.PodSpec, kind string, millicores int) {
	container := corev1.Container{
		Name: fmt.Sprint(kind, len(spec.Containers)+len(spec.InitContainers)), Image: "registry.example.com/app:1",
		Resources: corev1.ResourceRequirements{Requests: amounts(millicores), Limits: amounts(2 * millicores)},
	}
	switch kind {
	case "app":
		spec.Containers = append(spec.Containers, container)
		return
	case "sidecar":
		container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	}
	spec.InitContainers = append(spec.InitContainers, container)
}

// shapes has a pod in each namespace. Only those called random may have a count that depends on the order of init containers.
func shapes() map[string]func(*corev1.PodSpec) {
	sandboxed := func(spec *corev1.PodSpec) { spec.RuntimeClassName = new("sandboxed") }
	all := map[string]func(*corev1.PodSpec){
		"kube-system":  func(spec *corev1.PodSpec) { spec.HostNetwork = true },
		"host-network": func(spec *corev1.PodSpec) { spec.HostNetwork = true },
		"plain":        func(*corev1.PodSpec) {},
		"sidecar":      func(spec *corev1.PodSpec) { add(spec, "sidecar", 1000) },
		"init":         func(spec *corev1.PodSpec) { add(spec, "init", 2000); add(spec, "init", 500) },
		"both":         func(spec *corev1.PodSpec) { add(spec, "sidecar", 1000); add(spec, "init", 50) },
		"overhead":     sandboxed,
		"best-effort":  func(spec *corev1.PodSpec) { spec.Containers[0].Resources = corev1.ResourceRequirements{} },
		"pod-level": func(spec *corev1.PodSpec) {
			spec.Resources = new(spec.Containers[0].Resources)
			spec.Containers[0].Resources = corev1.ResourceRequirements{}
		},
		"no-limit": func(spec *corev1.PodSpec) { sandboxed(spec); spec.Containers[0].Resources.Limits = nil },
	}
	for seed := range uint64(40) {
		all[fmt.Sprint("random-", seed)] = func(spec *corev1.PodSpec) {
			random := rand.New(rand.NewPCG(seed, 0))
			for range random.IntN(5) {
				add(spec, []string{"app", "sidecar", "init"}[random.IntN(3)], 1+random.IntN(1000))
			}
			if random.IntN(3) == 0 {
				sandboxed(spec)
			}
		}
	}
	return all
}

// startShapes returns the answer once it has rates, and each namespace's pod as the API server admitted it.
func startShapes(t *testing.T) (answer *pb.GetClusterWorkloadMetricsResponse, pods map[string]*corev1.Pod) {
	api, workload := startAPIServer(t), realstack.Workload{Nodes: []realstack.Node{{Name: "a"}}}
	require.NoError(t, api.Client.Create(t.Context(),
		&nodev1.RuntimeClass{ObjectMeta: metav1.ObjectMeta{Name: "sandboxed"}, Handler: "kata", Overhead: &nodev1.Overhead{PodFixed: amounts(120)}}))
	for namespace, shape := range shapes() {
		workload.Pods = append(workload.Pods, realstack.Pod{Namespace: namespace, Node: "a", Shape: shape})
	}
	s := start(t, api, &fundamentdb.Project{Name: "unused"}, realstack.MonitoringOptions{Pods: realstack.TenantMetrics}, workload)

	onceScrapedTwice(t, func(c *assert.CollectT) {
		now, err := s.metrics.GetClusterWorkloadMetrics(t.Context(), request(s, &pb.GetClusterWorkloadMetricsRequest{ClusterId: s.clusterID}))
		require.NoError(c, err)
		answer = now.Msg
		assert.NotNil(c, answer.GetTotals().GetCpu())
		assert.NotContains(c, causes(answer.GetUnavailable()), "PARTIAL tenant-cadvisor 1/1")
	})
	require.Len(t, answer.GetNamespaces(), len(workload.Pods))
	assert.Equal(t, "tenant-metrics", answer.GetPodsSource())

	var list corev1.PodList
	require.NoError(t, api.Client.List(t.Context(), &list))
	pods = map[string]*corev1.Pod{}
	for _, pod := range list.Items {
		pods[pod.Namespace] = &pod
	}
	require.NotEmpty(t, pods["overhead"].Spec.Overhead)
	return answer, pods
}

// assertReserved compares a namespace with what the scheduler reserves for its pod.
func assertReserved(t *testing.T, row *pb.NamespaceUsage, pod *corev1.Pod, lowerBound bool) {
	t.Helper()
	requests, limits := scheduler.PodRequests(pod, scheduler.PodResourcesOptions{}), scheduler.PodLimits(pod, scheduler.PodResourcesOptions{})
	want := []float64{
		requests.Cpu().AsApproximateFloat64(), limits.Cpu().AsApproximateFloat64(),
		requests.Memory().AsApproximateFloat64() / gibibyte, limits.Memory().AsApproximateFloat64() / gibibyte,
	}
	for i, got := range []*float64{row.CpuRequests, row.CpuLimits, row.MemoryRequestsGib, row.MemoryLimitsGib} {
		require.NotNil(t, got, pod.Namespace)
		if !lowerBound || *got > want[i] {
			assert.InDelta(t, want[i], *got, 1e-9, pod.Namespace)
		}
	}
}

func TestRequestsAreWhatTheSchedulerReserves(t *testing.T) {
	t.Parallel()
	answer, pods := startShapes(t)
	require.Equal(t, []string{"PARTIAL tenant-metrics 0/0", "PARTIAL tenant-metrics 0/0"}, causes(answer.GetUnavailable()))
	assert.Equal(t, []string{"pod-level"}, answer.GetUnavailable()[1].GetNamespaces())
	unordered := answer.GetUnavailable()[0].GetNamespaces()
	assert.Less(t, len(unordered), len(pods)/4)
	for _, name := range unordered {
		assert.Contains(t, name, "random")
	}
	for _, row := range answer.GetNamespaces() {
		pod := pods[row.GetNamespace()]
		assertReserved(t, row, pod, slices.Contains(unordered, pod.Namespace) || pod.Spec.Resources != nil)
		assert.InDelta(t, float64(realstack.PodMemoryBytes)/gibibyte, row.GetMemoryGib(), 1e-9, "once, also in a sandbox: %s", pod.Namespace)
		require.NotNil(t, row.NetworkReceiveMbS)
		assert.Equal(t, pod.Spec.HostNetwork, row.GetNetworkReceiveMbS() == 0, pod.Namespace)
	}
}
