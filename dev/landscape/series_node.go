package landscape

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// scrapeNode scrapes the jobs that have a target on each node.
func (s *Shoot) scrapeNode(t target, node Node) {
	t.life = node.Life
	scrape := func(t target, job string, state Job, export func(t target, running []Pod)) {
		if state != Absent && (node.KubeletDown || slices.Contains(node.Down, job)) {
			state = Down
		}
		t.scrape(job, state, func(t target) {
			var running []Pod
			for _, pod := range s.Pods {
				if pod.Node == node.Name && pod.running() {
					running = append(running, pod)
				}
			}
			export(t, running)
		})
	}
	named := t.with("type", "shoot", "kubernetes_io_hostname", node.Name)

	kubelet := func(t target, running []Pod) { t.gauge("kubelet_running_pods", float64(len(running))) }
	scrape(named.with("worker_gardener_cloud_pool", node.Pool), "kube-kubelet", Up, kubelet)
	if node.Relabelled {
		scrape(named.aged(2*time.Minute).with("restart", "pending"), "kube-kubelet", Up, kubelet)
	}

	scrape(t.with("type", "shoot", "node", node.Name), "node-exporter", cmp.Or(s.NodeExporter, Up), func(t target, _ []Pod) { node.export(t) })
	scrape(named, "cadvisor", Up, func(t target, running []Pod) {
		host := trafficOf(running)
		for _, name := range []string{"eth0", "tunl0"} {
			host.exportTraffic(t.with("host_network", "true", "interface", name), "")
		}
		for _, pod := range running {
			if pod.Namespace == "kube-system" {
				pod.export(t, "", host)
			}
		}
	})
	scrape(t, "tenant-cadvisor", cmp.Or(s.TenantCadvisor, Absent), func(t target, running []Pod) {
		host := trafficOf(running)
		if !s.OldExtension {
			host.exportTraffic(t.with("host_network", "true", "interface", "eth0"), "tenant_")
		}
		for _, pod := range running {
			pod.export(t, "tenant_", host)
		}
	})
}

func (n Node) export(t target) {
	cores := max(1, (n.CPUMillis+999)/1000)
	busy := n.CPUUsed / float64(cores)
	for core := range int(cores) {
		for mode, rate := range map[string]float64{"idle": 1 - busy, "user": 0.75 * busy, "system": 0.25 * busy} {
			t.counter("node_cpu_seconds_total", rate, "cpu", strconv.Itoa(core), "mode", mode)
		}
	}
	free := float64(n.MemoryBytes - n.MemoryUsedBytes)
	t.gauge("node_memory_MemTotal_bytes", float64(n.MemoryBytes))
	t.gauge("node_memory_MemAvailable_bytes", free)
	t.gauge("node_memory_MemFree_bytes", free/2)
}

// trafficOf is what passes a node's own interface.
func trafficOf(running []Pod) (host Pod) {
	for _, pod := range running {
		host.Receive += pod.Receive
		host.Transmit += pod.Transmit
	}
	return host
}

func (p Pod) export(t target, prefix string, host Pod) {
	t = t.with("namespace", p.Namespace, "pod", p.Name)
	t.young = p.Young
	// cAdvisor reports each container, and again their sum for the pod's cgroup.
	for _, container := range []string{"app", ""} {
		t.counter(prefix+"container_cpu_usage_seconds_total", p.CPUUsed, "container", container)
		t.gauge(prefix+"container_memory_working_set_bytes", p.MemoryUsed, "container", container)
	}
	if p.HostNetwork {
		p = host
	}
	p.exportTraffic(t.with("interface", "eth0"), prefix)
}

func (p Pod) exportTraffic(t target, prefix string) {
	t.counter(prefix+"container_network_receive_bytes_total", p.Receive)
	t.counter(prefix+"container_network_transmit_bytes_total", p.Transmit)
}
