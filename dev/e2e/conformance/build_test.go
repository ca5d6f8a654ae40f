//go:build e2e

package conformance

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetview-dev/fleetview/dev/shootseries"
)

const (
	minute, second = time.Minute, time.Second
	gib            = 1 << 30
)

type (
	span  = shootseries.Span
	spans = map[string]shootseries.Span
)

func since(ago time.Duration) span { return span{Since: ago} }

func until(ago time.Duration) span { return span{Since: shootseries.Always.Since, Until: ago} }

// small has two nodes, a system pod on the first one's network, and a web pod on the second.
func small() shootseries.Scene {
	s := shootseries.Scene{}
	addNode(&s, shootseries.Always)
	addNode(&s, shootseries.Always)
	addDaemon(&s, "node-0", shootseries.Always)
	addPods(&s, 1, "node-1", shootseries.Always)
	return s
}

func addNode(s *shootseries.Scene, life span) string {
	name := fmt.Sprint("node-", len(s.Nodes))
	s.Nodes = append(s.Nodes, shootseries.Node{Name: name, Pool: "a", Life: life})
	return name
}

func addDaemon(s *shootseries.Scene, node string, life span) {
	s.Pods = append(s.Pods, shootseries.Pod{Namespace: "kube-system", Name: "proxy-" + node, Node: node, Life: life, MemoryBytes: 1 << 20, Spec: corev1.PodSpec{HostNetwork: true}})
}

// addPods adds web pods that each use 0.5 cores, 1 GiB and 10 MB/s, and request 0.25 cores. It returns the last.
func addPods(s *shootseries.Scene, count int, node string, life span) *shootseries.Pod {
	for range count {
		s.Pods = append(s.Pods, shootseries.Pod{
			Namespace: "web", Name: fmt.Sprint("pod-", len(s.Pods)), Node: node, Life: life,
			Cores: 0.5, MemoryBytes: gib, ReceiveBytesPerSecond: 10e6, Spec: corev1.PodSpec{Containers: []corev1.Container{container("app", 250)}},
		})
	}
	return &s.Pods[len(s.Pods)-1]
}

// amounts is as many MiB as millicores.
func amounts(millicores int64) corev1.ResourceList {
	return corev1.ResourceList{"cpu": *resource.NewMilliQuantity(millicores, resource.DecimalSI), "memory": *resource.NewQuantity(millicores<<20, resource.BinarySI)}
}

// container has limits of twice its requests.
func container(name string, millicores int64) corev1.Container {
	return corev1.Container{Name: name, Resources: corev1.ResourceRequirements{Requests: amounts(millicores), Limits: amounts(2 * millicores)}}
}

func sidecar(name string, millicores int64) corev1.Container {
	c := container(name, millicores)
	c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	return c
}
