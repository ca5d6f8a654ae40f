package landscape

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	poolLabel = "label_worker_gardener_cloud_pool"
	// controlPlanePods run in the seed. They are in every Prometheus, and part of no count.
	controlPlanePods = 7
)

var phases = []corev1.PodPhase{corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed, corev1.PodUnknown}

// scrape writes every series of the shoot's Prometheus into t, the empty target.
func (s *Shoot) scrape(t target) {
	if s.Hibernated {
		return
	}
	s.scrapeControlPlane(t.with("job", "kube-kubelet-seed", "type", "seed", "namespace", "shoot-control-plane"))
	if s.Workerless {
		return
	}

	s.scrapeJob(t.with("job", "kube-state-metrics", "type", "shoot"), cmp.Or(s.KubeState, Up), "kube-state-metrics", func(t target) {
		s.exportNodes(t)
		s.exportPods(t, "", func(pod Pod) bool { return s.Unrestricted || pod.Namespace == "kube-system" })
	})
	s.scrapeJob(t.with("job", "tenant-metrics"), cmp.Or(s.TenantMetrics, Absent), "tenant-metrics", func(t target) {
		s.exportPods(t, "tenant_", func(Pod) bool { return true })
	})
	for i, node := range s.Nodes {
		s.scrapeNode(t.with("instance", fmt.Sprintf("10.250.%d.%d", i/250, i%250+1)), node)
	}
}

// scrapeJob scrapes the one or two replicas of a kube-state-metrics.
func (s *Shoot) scrapeJob(t target, state Job, instance string, export func(target)) {
	t.scrape(state, export, "instance", instance)
	if state == HalfDown {
		t.scrape(Down, export, "instance", instance+"-2")
	} else if s.TwoReplicas {
		t.scrape(state, export, "instance", instance+"-2")
	}
}

func (s *Shoot) exportNodes(t target) {
	for _, node := range s.Nodes {
		n := t.with("node", node.Name)
		n.gauge("kube_node_info", 1, "kubelet_version", "v"+s.Version)
		n.gauge("kube_node_labels", 1, poolLabel, node.Pool, "label_kubernetes_io_hostname", node.Name)
		if node.Relabelled {
			before := n.aged(2 * time.Minute)
			before.gauge("kube_node_info", 1, "kubelet_version", "v1.0.0")
			before.gauge("kube_node_labels", 1, poolLabel, node.Pool, "label_restart", "pending")
			before.gauge("kube_node_labels", 1, "label_restart", "pending")
		}
		for _, status := range []corev1.ConditionStatus{corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown} {
			value := strings.ToLower(string(status))
			n.gauge("kube_node_status_condition", oneIf(cmp.Or(node.Ready, corev1.ConditionTrue) == status), "condition", "Ready", "status", value)
			n.gauge("kube_node_status_condition", oneIf(status == corev1.ConditionTrue), "condition", "DiskPressure", "status", value)
		}
		for _, metric := range []string{"kube_node_status_allocatable", "kube_node_status_capacity"} {
			n.gauge(metric, float64(node.CPUMillis)/1000, "resource", "cpu", "unit", "core")
			n.gauge(metric, float64(node.MemoryBytes), "resource", "memory", "unit", "byte")
			n.gauge(metric, float64(node.PodSlots), "resource", "pods", "unit", "integer")
			n.gauge(metric, 50e9, "resource", "ephemeral_storage", "unit", "byte")
		}
	}
}

func (s *Shoot) exportPods(t target, prefix string, visible func(Pod) bool) {
	if !t.wants(prefix + "kube_pod_") {
		return
	}
	for _, pod := range s.Pods {
		if !visible(pod) {
			continue
		}
		p := t.with("namespace", pod.Namespace, "pod", pod.Name)
		for _, phase := range phases {
			p.gauge(prefix+"kube_pod_status_phase", oneIf(cmp.Or(pod.Phase, corev1.PodRunning) == phase), "phase", string(phase))
		}
		resource := func(metric string, value float64, name, unit string) {
			if value > 0 { // finished pods keep these series too
				p.gauge(prefix+"kube_pod_container_resource_"+metric, value, "container", "app", "node", pod.Node, "resource", name, "unit", unit)
			}
		}
		resource("requests", pod.CPURequest, "cpu", "core")
		resource("limits", pod.CPULimit, "cpu", "core")
		resource("requests", pod.MemoryRequest, "memory", "byte")
		resource("limits", pod.MemoryLimit, "memory", "byte")
	}
}

func (s *Shoot) scrapeNode(t target, node Node) {
	state := func(configured Job) Job {
		if node.KubeletDown && configured != Absent {
			return Down
		}
		return configured
	}
	running := slices.DeleteFunc(slices.Clone(s.Pods), func(pod Pod) bool { return pod.Node != node.Name || !pod.running() })
	named := t.with("kubernetes_io_hostname", node.Name)

	kubelet := func(t target) { t.gauge("kubelet_running_pods", float64(len(running))) }
	named.scrape(state(Up), kubelet, "job", "kube-kubelet", "type", "shoot", "worker_gardener_cloud_pool", node.Pool)
	if node.Relabelled {
		named.aged(2*time.Minute).scrape(state(Up), kubelet, "job", "kube-kubelet", "type", "shoot", "restart", "pending")
	}

	t.scrape(state(cmp.Or(s.NodeExporter, Up)), node.export, "job", "node-exporter", "type", "shoot", "node", node.Name)
	named.scrape(state(Up), func(t target) {
		for _, pod := range running {
			if pod.Namespace == "kube-system" {
				pod.export(t, "")
			}
		}
	}, "job", "cadvisor", "type", "shoot")
	t.scrape(state(cmp.Or(s.TenantCadvisor, Absent)), func(t target) {
		for _, pod := range running {
			pod.export(t, "tenant_")
		}
	}, "job", "tenant-cadvisor")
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

func (p Pod) export(t target, prefix string) {
	t = t.with("namespace", p.Namespace, "pod", p.Name)
	// cAdvisor reports each container, and again their sum for the pod's cgroup.
	for _, container := range []string{"app", ""} {
		t.counter(prefix+"container_cpu_usage_seconds_total", p.CPUUsed, "container", container)
		t.gauge(prefix+"container_memory_working_set_bytes", p.MemoryUsed, "container", container)
	}
	t.counter(prefix+"container_network_receive_bytes_total", p.Receive, "interface", "eth0")
	t.counter(prefix+"container_network_transmit_bytes_total", p.Transmit, "interface", "eth0")
}

func (s *Shoot) scrapeControlPlane(t target) {
	t.scrape(Up, func(t target) {
		t.gauge("kubelet_running_pods", 250)
		for i := range controlPlanePods {
			pod := Pod{Namespace: "shoot-control-plane", Name: "kube-apiserver-" + strconv.Itoa(i), CPUUsed: 0.5, MemoryUsed: 1 << 30}
			t.gauge("kube_pod_status_phase", 1, "pod", pod.Name, "phase", "Running")
			pod.export(t, "")
		}
	}, "instance", "prometheus-cache")
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
