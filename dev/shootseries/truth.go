package shootseries

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"
)

// Bounds is the least and the most that a number was. They are equal if nothing came or went.
type Bounds struct{ Least, Most float64 }

// Truth adds up the nodes and pods of the time from lag before a moment up to it. It never
// looks at a series. A namespace's numbers and a pool's have its name before theirs.
func (s Scene) Truth(ago, lag time.Duration) map[string]Bounds {
	truth := map[string]Bounds{}
	add := func(name string, value float64, life Span) {
		bounds := truth[name]
		if life.contains(ago) && life.contains(ago+lag) {
			bounds.Least += value
		}
		if life.Since > ago && life.Until <= ago+lag {
			bounds.Most += value
		}
		truth[name] = bounds
	}
	for _, node := range s.Nodes {
		for name, value := range map[string]float64{
			"nodes": 1, node.Pool + " nodes": 1, "cores": NodeCoresUsed, "memory": NodeMemoryUsed, "capacity": NodeCores * node.size(), "allocatable": NodeCores * node.size(),
		} {
			add(name, value, node.Life)
		}
		if node.Dead == (Span{}) {
			add("ready nodes", 1, node.Life)
		} else {
			add("ready nodes", 1, Span{node.Life.Since, node.Dead.Since})
			add("ready nodes", oneIf(node.Dead.Until > 0), Span{node.Dead.Until, node.Life.Until})
		}
	}
	for _, pod := range s.Pods {
		in := pod.Namespace + " "
		object := &corev1.Pod{Spec: pod.Spec}
		requests := resource.PodRequests(object, resource.PodResourcesOptions{})
		limits := resource.PodLimits(object, resource.PodResourcesOptions{})
		for name, value := range map[string]float64{
			"pods": 1, in + "pods": 1, in + "requests": requests.Cpu().AsApproximateFloat64(), in + "limits": limits.Cpu().AsApproximateFloat64(),
			in + "memory requests": requests.Memory().AsApproximateFloat64(),
		} {
			add(name, value, pod.unfinished())
		}
		own := pod.ReceiveBytesPerSecond * oneIf(!pod.Spec.HostNetwork)
		for name, value := range map[string]float64{in + "cores": pod.Cores, in + "memory": pod.MemoryBytes, in + "receive": own, in + "transmit": own / 2} {
			add(name, value, pod.running())
		}
	}
	// A rate is a mean, which holds what was used in the minutes around the moment.
	ago, lag = max(0, ago-90*time.Second), lag+5*time.Minute+min(ago, 90*time.Second)
	for _, pod := range s.Pods {
		add(pod.Namespace+" cores", pod.Cores, pod.Busy.within(pod.running()))
		add("receive", pod.ReceiveBytesPerSecond, pod.running())
		add("transmit", pod.ReceiveBytesPerSecond/2, pod.running())
	}
	return truth
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
