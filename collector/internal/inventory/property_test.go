package inventory_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/kubename"
)

func TestTheSnapshotEqualsTheSimulatorsTruth(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sources := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		cluster, namespaces := drawRows(t)
		shoot := drawShoot(t, cluster, namespaces)
		w.add(cluster, shoot)
		result := w.collect(cluster)
		require.Equal(t, inventory.Collected, result.Outcome, result.Message)

		truth, got := w.landscape.Truth(shoot), w.numbers(cluster)
		want := numbers{
			Nodes: &truth.Nodes, Ready: &truth.NodesReady, CPU: new(int(truth.CPUMillis)), PodSlots: new(int(truth.PodSlots)),
			Memory: new(int(math.Round(float64(truth.MemoryBytes) / (1 << 20)))), Observed: got.Observed,
			Pools: map[string]int{}, PoolsReady: map[string]int{}, Namespaces: map[string]int{}, Source: expectedSource(shoot, truth),
		}
		for _, pool := range cluster.Pools {
			worker := kubename.Worker(pool.Name)
			// An empty pool may be unknown only beside nodes that could be its own.
			if _, known := got.Pools[pool.Name]; known || truth.PoolNodes[worker] > 0 || truth.PoolNodes[""]+truth.PoolNodes["stranger"] == 0 {
				want.Pools[pool.Name], want.PoolsReady[pool.Name] = truth.PoolNodes[worker], truth.PoolNodesReady[worker]
			}
		}
		switch want.Source {
		case "kubelet":
			want.Pods = &truth.KubeletPods
		case "tenant-metrics", "kube-state-metrics":
			want.Pods = &truth.Pods
			for _, n := range namespaces {
				want.Namespaces[n.Project+"/"+n.Name] = truth.NamespacePods[n.Readable()] + truth.NamespacePods[n.Hashed()]
			}
		}
		require.Equal(t, want, got)
		sources[want.Source]++
	})
	require.Len(t, sources, 4, "the draws must reach every source, and none: %v", sources)
}

func expectedSource(shoot *landscape.Shoot, truth landscape.Truth) string {
	tenantPods := false
	for _, pod := range shoot.Pods {
		tenantPods = tenantPods || pod.Namespace != "kube-system"
	}
	switch {
	case shoot.TenantMetrics == landscape.Up:
		return "tenant-metrics"
	case shoot.Unrestricted && tenantPods:
		return "kube-state-metrics"
	case truth.Kubelets > 0:
		return "kubelet"
	}
	return ""
}

func drawRows(t *rapid.T) (*fundamentdb.Cluster, []kubename.Namespace) {
	distinct := func(label string, most int, names ...string) []string {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(names), 0, most, rapid.ID[string]).Draw(t, label)
	}
	cluster := &fundamentdb.Cluster{Name: "random"}
	for _, name := range distinct("pools", 4, "general", "general-2", "High Memory", "8xlarge", "---", "Größe") {
		cluster.Pools = append(cluster.Pools, &fundamentdb.Pool{Name: name})
	}
	var namespaces []kubename.Namespace
	for _, name := range distinct("projects", 3, "webshop", "customer-portal", "ml", "2fa") {
		project := &fundamentdb.Project{ID: uuid.New(), Name: name}
		for _, namespace := range distinct("namespaces", 3, "api", "prod", "kube-system", "training-jobs") {
			project.Namespaces = append(project.Namespaces, &fundamentdb.Namespace{Name: namespace})
			namespaces = append(namespaces, kubename.Namespace{Name: namespace, Project: name, ProjectID: project.ID})
		}
		cluster.Projects = append(cluster.Projects, project)
	}
	return cluster, namespaces
}

func drawShoot(t *rapid.T, cluster *fundamentdb.Cluster, namespaces []kubename.Namespace) *landscape.Shoot {
	shoot := &landscape.Shoot{
		Unrestricted: rapid.Bool().Draw(t, "unrestricted"), TwoReplicas: rapid.Bool().Draw(t, "two replicas"),
		TenantMetrics: rapid.SampledFrom([]landscape.Job{landscape.Absent, landscape.Up, landscape.Down, landscape.Stale}).Draw(t, "tenant job"),
	}
	workers, nodeNames, namespaceNames := []string{"", "stranger"}, []string{""}, []string{"kube-system", "api"}
	for _, pool := range cluster.Pools {
		workers = append(workers, kubename.Worker(pool.Name))
	}
	for _, namespace := range namespaces {
		namespaceNames = append(namespaceNames, namespace.Readable(), namespace.Hashed())
	}

	for i := range rapid.IntRange(0, 8).Draw(t, "nodes") {
		shoot.Nodes = append(shoot.Nodes, landscape.Node{
			Name: fmt.Sprint("node-", i), Pool: rapid.SampledFrom(workers).Draw(t, "pool"),
			Ready:     rapid.SampledFrom([]corev1.ConditionStatus{"True", "False", "Unknown"}).Draw(t, "ready"),
			CPUMillis: rapid.Int64Range(1, 448_000).Draw(t, "cpu"), MemoryBytes: rapid.Int64Range(1, 1<<44).Draw(t, "memory"),
			PodSlots:    rapid.Int64Range(0, 250).Draw(t, "slots"),
			KubeletDown: rapid.IntRange(0, 4).Draw(t, "kubelet") == 4, Relabelled: rapid.Bool().Draw(t, "relabelled"),
		})
		nodeNames = append(nodeNames, shoot.Nodes[i].Name)
	}
	for i := range rapid.IntRange(0, 30).Draw(t, "pods") {
		shoot.Pods = append(shoot.Pods, landscape.Pod{
			Name: fmt.Sprint("pod-", i), Namespace: rapid.SampledFrom(namespaceNames).Draw(t, "namespace"), Node: rapid.SampledFrom(nodeNames).Draw(t, "node"),
			Phase: rapid.SampledFrom([]corev1.PodPhase{"Running", "Pending", "Unknown", "Succeeded", "Failed"}).Draw(t, "phase"),
		})
	}
	return shoot
}
