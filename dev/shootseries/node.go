package shootseries

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (s Scene) nodeTargets(index int, node Node) []target {
	var targets []target
	add := func(job string, export func(time.Duration, writer), labels ...string) {
		targets = append(targets, target{job, labels, node.Life, func(ago time.Duration, write writer) bool {
			up := !node.Dead.contains(ago) && !node.Down[job].contains(ago)
			if up {
				export(ago, write)
			}
			return up
		}})
	}
	own := slices.DeleteFunc(slices.Clone(s.Pods), func(pod Pod) bool { return pod.Node != node.Name })

	add("kube-kubelet", func(ago time.Duration, write writer) {
		var running float64
		for _, pod := range own {
			running += oneIf(pod.running().contains(ago))
		}
		write("kubelet_running_pods", running)
	}, "instance", fmt.Sprint("10.250.0.", index), "kubernetes_io_hostname", node.Name)
	for _, replica := range s.replicas() {
		add("node-exporter", node.export, "instance", "kube-apiserver:443", "node", node.Name, "pod", node.Name+replica)
	}
	exportInterfaces := func(ago time.Duration, write writer, prefix string, kept func(name string) bool) {
		interfaces := node.Interfaces
		if interfaces == nil {
			interfaces = map[string]float64{"eth0": 1, "tunl0": 1}
		}
		prefixed := func(metric string, value float64, labels ...string) { write(prefix+metric, value, labels...) }
		for name, share := range interfaces {
			if kept(name) {
				exportTraffic(prefixed, share*node.received(own, s.cached(ago)), "interface", name, "host_network", "true")
			}
		}
	}
	add("cadvisor", func(ago time.Duration, write writer) {
		exportInterfaces(ago, write, "", func(name string) bool { return name == "eth0" || name == "tunl0" || strings.HasPrefix(name, "en") })
	}, "instance", node.Name, "kubernetes_io_hostname", node.Name)
	add("tenant-cadvisor", func(ago time.Duration, write writer) {
		exportInterfaces(ago, write, "tenant_", func(name string) bool { return s.currentExtension() && strings.HasPrefix(name, "e") })
		for _, pod := range own {
			if pod.running().contains(ago) && !node.Blind.contains(ago) {
				s.exportUsage(pod, ago, node.received(own, s.cached(ago)), pod.writer("tenant_", write))
			}
		}
	}, "instance", node.Name)
	return targets
}

func (s Scene) cached(ago time.Duration) time.Duration {
	if s.CacheAge == nil {
		return ago
	}
	return ago + s.CacheAge(ago)
}

func (n Node) booted(ago time.Duration) time.Duration {
	if ago < n.Rebooted {
		return n.Rebooted
	}
	return n.Life.Since
}

func (n Node) export(ago time.Duration, write writer) {
	const busy = 1.0 * NodeCoresUsed / NodeCores
	for cpu := range NodeCores {
		for mode, share := range map[string]float64{"user": busy, "nice": 0, "idle": 1 - busy} {
			write("node_cpu_seconds_total", share*(n.booted(ago)-ago).Seconds(), "cpu", strconv.Itoa(cpu), "mode", mode)
		}
	}
	write("node_memory_MemTotal_bytes", NodeMemory)
	write("node_memory_MemAvailable_bytes", NodeMemory-NodeMemoryUsed*(1+oneIf(n.Spike.contains(ago))))
}

// received is what the node's pods have received since it booted.
func (n Node) received(pods []Pod, ago time.Duration) (bytes float64) {
	for _, pod := range pods {
		bytes += pod.ReceiveBytesPerSecond * (pod.running().elapsed(ago) - pod.running().elapsed(n.booted(ago)))
	}
	return bytes
}

// exportUsage writes the counters as they were when cAdvisor read them.
func (s Scene) exportUsage(p Pod, ago time.Duration, nodeReceived float64, write writer) {
	read := s.cached(ago)
	container := p.running()
	name := "first"
	if ago < p.Restarted {
		container.Since = p.Restarted
		if !p.SameSeries {
			name = "second"
		}
	}
	exportUse := func(share float64, over Span, labels ...string) {
		write("container_cpu_usage_seconds_total", share*p.Cores*(over.elapsed(read)+p.Busy.within(over).elapsed(read)), labels...)
		write("container_memory_working_set_bytes", share*p.MemoryBytes, labels...)
	}
	exportUse(oneIf(!p.Sandboxed), container, "container", "app", "name", name)
	if s.currentExtension() {
		exportUse(1, p.running())
	}

	received := cmp.Or(nodeReceived*oneIf(p.Spec.HostNetwork), p.ReceiveBytesPerSecond*p.running().elapsed(read))
	if p.Multihomed {
		received /= 2
	}
	exportTraffic(write, received, "interface", "eth0")
	if p.Multihomed && s.currentExtension() {
		exportTraffic(write, received, "interface", "net1")
	}
}

func exportTraffic(write writer, received float64, labels ...string) {
	write("container_network_receive_bytes_total", received, labels...)
	write("container_network_transmit_bytes_total", received/2, labels...)
}
