//go:build e2e

package realstack

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const poolLabel = "worker.gardener.cloud/pool"

// Workload is what runs in the shoot.
type Workload struct {
	Nodes []Node
	Pods  []Pod
}

// Node is a node with 4 cores and 16 GiB, of which 3920m, 15000Mi and 110 pods are allocatable.
type Node struct {
	Name string
	// Pool is the worker name, or empty for a node in no pool.
	Pool string
	// Ready is true when empty. A node whose Ready is unknown answers no scrape.
	Ready corev1.ConditionStatus
}

// Pod is a pod with one container that requests 100m and 128Mi, with limits of twice that.
type Pod struct {
	Namespace, Name string
	// Node is empty for a pod that is not scheduled.
	Node string
	// Phase is Running when empty.
	Phase corev1.PodPhase
	// Labels matter only to the size of a list.
	Labels map[string]string
	// Shape, if set, changes its spec.
	Shape func(*corev1.PodSpec)
}

// Populate creates the nodes and the pods, with their namespaces.
func (a *APIServer) Populate(ctx context.Context, workload Workload) error {
	created := map[string]bool{}
	for _, pod := range workload.Pods {
		if !created[pod.Namespace] {
			created[pod.Namespace] = true
			if err := a.CreateNamespace(ctx, pod.Namespace); err != nil {
				return err
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	address := netip.MustParseAddr("10.250.0.0") // only ever a label: nothing dials it
	for _, node := range workload.Nodes {
		address = address.Next()
		object := node.object(address)
		group.Go(func() error { return a.Client.Create(ctx, object) })
	}
	for _, pod := range workload.Pods {
		group.Go(func() error {
			object := pod.object()
			if err := a.Client.Create(ctx, object); err != nil {
				return fmt.Errorf("create pod %s/%s: %w", pod.Namespace, pod.Name, err)
			}
			object.Status.Phase = cmp.Or(pod.Phase, corev1.PodRunning)
			for _, container := range object.Spec.InitContainers {
				if pod.Node != "" { // as its kubelet would
					object.Status.InitContainerStatuses = append(object.Status.InitContainerStatuses, corev1.ContainerStatus{Name: container.Name})
				}
			}
			return a.Client.Status().Update(ctx, object)
		})
	}
	return group.Wait()
}

func (n Node) object(address netip.Addr) *corev1.Node {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.Name, Labels: map[string]string{corev1.LabelHostname: n.Name, corev1.LabelOSStable: "linux"}},
		Status: corev1.NodeStatus{
			Capacity:    resources("4", "16Gi"),
			Allocatable: resources("3920m", "15000Mi"),
			Addresses:   []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address.String()}},
			Conditions: []corev1.NodeCondition{
				{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionFalse},
				{Type: corev1.NodeReady, Status: cmp.Or(n.Ready, corev1.ConditionTrue)},
			},
		},
	}
	node.Status.Capacity[corev1.ResourcePods] = resource.MustParse("110")
	node.Status.Allocatable[corev1.ResourcePods] = resource.MustParse("110")
	if n.Pool != "" {
		node.Labels[poolLabel] = n.Pool
	}
	return node
}

func (p Pod) object() *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: p.Name, Labels: p.Labels},
		Spec: corev1.PodSpec{NodeName: p.Node, Containers: []corev1.Container{{
			Name:      "app",
			Image:     "registry.example.com/app:1",
			Resources: corev1.ResourceRequirements{Requests: resources("100m", "128Mi"), Limits: resources("200m", "256Mi")},
		}}},
	}
	if p.Shape != nil {
		p.Shape(&pod.Spec)
	}
	return pod
}

func resources(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}
