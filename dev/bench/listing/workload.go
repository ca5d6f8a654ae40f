//go:build e2e

package listing

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/internal/kubename"
)

const (
	nodeCount         = 100
	podCount          = 3000
	namespaceCount    = 40
	podsPerDeployment = 5
)

// workload has pods named and labelled as a Deployment's are. They have none of
// the annotations and owners that real ones do, which flatters the lists.
func workload() realstack.Workload {
	random := rand.New(rand.NewPCG(1, 1))
	var w realstack.Workload
	for i := range nodeCount {
		pool := kubename.Worker([]string{"general", "general", "High Memory", "gpu"}[i%4])
		w.Nodes = append(w.Nodes, realstack.Node{Name: fmt.Sprintf("shoot--acme--web-%s-z1-%05x", pool, random.IntN(1<<20)), Pool: pool})
	}
	for deployment := range podCount / podsPerDeployment {
		namespace := "kube-system"
		if n := deployment % namespaceCount; n > 0 {
			namespace = fmt.Sprintf("tnt-project%d--team%d", n/4, n%4)
		}
		app := fmt.Sprintf("app-%d", deployment)
		hash := fmt.Sprintf("%010x", random.Int64N(1<<40))
		for range podsPerDeployment {
			pod := realstack.Pod{
				Namespace: namespace, Name: fmt.Sprintf("%s-%s-%05x", app, hash, random.IntN(1<<20)), Node: w.Nodes[random.IntN(nodeCount)].Name,
				Labels: map[string]string{"app.kubernetes.io/name": app, "pod-template-hash": hash},
			}
			switch chance := random.IntN(100); {
			case chance < 5:
				pod.Phase = corev1.PodSucceeded
			case chance < 7:
				pod.Phase = corev1.PodFailed
			case chance < 10:
				pod.Phase = corev1.PodPending
				pod.Node = ""
			}
			w.Pods = append(w.Pods, pod)
		}
	}
	return w
}
