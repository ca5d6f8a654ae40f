//go:build e2e

package stack

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

func TestSnapshotEqualsTheAPIServersLists(t *testing.T) {
	t.Parallel()
	for name, setup := range map[string]struct {
		pods   realstack.PodVisibility
		source string
	}{
		"stock Gardener":                  {realstack.Stock, "kubelet"},
		"unrestricted kube-state-metrics": {realstack.Unrestricted, "kube-state-metrics"},
		"tenant-metrics":                  {realstack.TenantMetrics, "tenant-metrics"},
	} {
		t.Run(name, func(t *testing.T) {
			shop := newShop(t)
			api, _, census := shop.run(t, realstack.MonitoringOptions{Pods: setup.pods})
			fromRealStack := collect(t, shop.db, api.Kubeconfig)
			assert.Equal(t, shop.expected(census, setup.source), fromRealStack)

			t.Run("the simulator agrees", func(t *testing.T) {
				twin := newShop(t) // with a database of its own, so that no row is left from the real stack
				assert.Equal(t, fromRealStack, collect(t, twin.db, landscape.New(t, twin.simulated(setup.pods)).Kubeconfig))
			})
		})
	}
}

// simulated gives the simulator the nodes and pods that Populate gives the API server.
func (s *shop) simulated(pods realstack.PodVisibility) *landscape.Shoot {
	shoot := &landscape.Shoot{ClusterID: s.cluster.ID.String(), Unrestricted: pods == realstack.Unrestricted}
	if pods == realstack.TenantMetrics {
		shoot.TenantMetrics, shoot.TenantCadvisor = landscape.Up, landscape.Up
	}
	for _, node := range s.workload.Nodes {
		shoot.Nodes = append(shoot.Nodes, landscape.Node{
			Name: node.Name, Pool: node.Pool, Ready: node.Ready, KubeletDown: node.Ready == corev1.ConditionUnknown,
			CPUMillis: 3920, MemoryBytes: 15000 << 20, PodSlots: 110,
		})
	}
	for _, pod := range s.workload.Pods {
		shoot.Pods = append(shoot.Pods, landscape.Pod{Namespace: pod.Namespace, Name: pod.Name, Phase: pod.Phase, Node: pod.Node})
	}
	return shoot
}
