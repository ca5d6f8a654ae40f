//go:build e2e

package realstack

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
)

// Census is what the API server lists: the truth that a snapshot must equal.
type Census struct {
	Nodes NodeCount
	// Pools is keyed by worker name.
	Pools map[string]NodeCount
	// Pods and Namespaces count the pods that have not finished.
	Pods       int
	Namespaces map[string]int
	// KubeletPods are the pods that run on a node that still answers.
	KubeletPods int

	PodsAllocatable, CPUAllocatableM, MemoryAllocatableMi int64
}

// NodeCount counts nodes, and those of them that are ready.
type NodeCount struct{ Total, Ready int }

func (c NodeCount) with(node corev1.Node) NodeCount {
	c.Total++
	if readiness(node) == corev1.ConditionTrue {
		c.Ready++
	}
	return c
}

// Census lists the nodes and the pods, and counts them.
func (a *APIServer) Census(ctx context.Context) (Census, error) {
	nodes, pods, err := a.list(ctx)
	census := Census{Pools: map[string]NodeCount{}, Namespaces: map[string]int{}}
	answers := map[string]bool{}
	for _, node := range nodes {
		answers[node.Name] = readiness(node) != corev1.ConditionUnknown
		census.Nodes = census.Nodes.with(node)
		if pool := node.Labels[poolLabel]; pool != "" {
			census.Pools[pool] = census.Pools[pool].with(node)
		}
		census.PodsAllocatable += node.Status.Allocatable.Pods().Value()
		census.CPUAllocatableM += node.Status.Allocatable.Cpu().MilliValue()
		census.MemoryAllocatableMi += node.Status.Allocatable.Memory().Value() >> 20
	}
	for _, pod := range pods {
		if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			census.Pods++
			census.Namespaces[pod.Namespace]++
		}
		if pod.Status.Phase == corev1.PodRunning && answers[pod.Spec.NodeName] {
			census.KubeletPods++
		}
	}
	return census, err
}

func (a *APIServer) list(ctx context.Context) ([]corev1.Node, []corev1.Pod, error) {
	var nodes corev1.NodeList
	var pods corev1.PodList
	err := errors.Join(a.Client.List(ctx, &nodes), a.Client.List(ctx, &pods))
	return nodes.Items, pods.Items, err
}

func readiness(node corev1.Node) corev1.ConditionStatus {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status
		}
	}
	return corev1.ConditionUnknown
}
