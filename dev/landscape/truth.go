package landscape

import corev1 "k8s.io/api/core/v1"

// Truth is what a shoot's API server would list. It is counted from the nodes
// and pods themselves, never from their series.
type Truth struct {
	Nodes, NodesReady                int
	PoolNodes, PoolNodesReady        map[string]int
	CPUMillis, MemoryBytes, PodSlots int64
	// Pods are those that have not finished.
	Pods          int
	NamespacePods map[string]int
	// KubeletPods are the running pods on nodes whose kubelet is up, and Kubelets those nodes.
	KubeletPods, Kubelets int
}

// Truth counts a shoot's nodes and pods.
func (l *Landscape) Truth(shoot *Shoot) Truth {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	truth := Truth{PoolNodes: map[string]int{}, PoolNodesReady: map[string]int{}, NamespacePods: map[string]int{}}
	reporting := map[string]bool{}
	for _, node := range shoot.Nodes {
		truth.Nodes++
		truth.PoolNodes[node.Pool]++
		if node.Ready == "" || node.Ready == corev1.ConditionTrue {
			truth.NodesReady++
			truth.PoolNodesReady[node.Pool]++
		}
		truth.CPUMillis += node.CPUMillis
		truth.MemoryBytes += node.MemoryBytes
		truth.PodSlots += node.PodSlots
		if !node.KubeletDown {
			reporting[node.Name] = true
			truth.Kubelets++
		}
	}
	for _, pod := range shoot.Pods {
		if pod.Phase != corev1.PodSucceeded && pod.Phase != corev1.PodFailed {
			truth.Pods++
			truth.NamespacePods[pod.Namespace]++
		}
		if pod.running() && reporting[pod.Node] {
			truth.KubeletPods++
		}
	}
	return truth
}

func (p Pod) running() bool { return p.Phase == "" || p.Phase == corev1.PodRunning }
