package landscape

import (
	"cmp"
	"fmt"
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

// What each control plane requests in its seed.
const (
	ControlPlaneCores   = 1.5
	ControlPlaneMemory  = 6 << 30
	ControlPlaneVolumes = 35 << 30
)

var phases = []corev1.PodPhase{corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed, corev1.PodUnknown}

// scrape writes every series of the shoot's Prometheus into t, the empty target.
func (s *Shoot) scrape(t target) {
	if s.Hibernated {
		return
	}
	t.gap = s.Gap
	s.scrapeControlPlane(t.with("type", "seed", "namespace", "shoot-control-plane"))
	t.scrape("blackbox-apiserver", Up, func(t target) {
		t.zero = s.ProbeFails
		t.gauge("probe_success", oneIf(!s.APIServerDown))
	})
	apiServer := map[bool]Job{false: Up, true: Down}[s.APIServerDown]
	t.scrape("kube-apiserver", apiServer, func(target) {})
	t.gauge("ALERTS", 1, "alertname", "NotYetFiring", "alertstate", "pending", "severity", "critical")
	for name, severity := range s.Alerts {
		t.gauge("ALERTS", 1, "alertname", name, "alertstate", "firing", "severity", severity, "visibility", "all")
	}
	s.Etcd.scrape(t)
	if s.Workerless {
		return
	}
	if s.WaitingPods >= 0 {
		t.scrape("cluster-autoscaler", Up, func(t target) {
			t.gauge("cluster_autoscaler_unschedulable_pods_count", float64(s.WaitingPods), "type", "unschedulable")
			t.gauge("cluster_autoscaler_unschedulable_pods_count", 9, "type", "scheduler_unprocessed")
		})
	}

	s.scrapeJob(t.with("type", "shoot"), cmp.Or(s.KubeState, Up), "kube-state-metrics", func(t target) {
		s.exportNodes(t)
		s.exportPods(t, "", func(pod Pod) bool { return s.Unrestricted || pod.Namespace == "kube-system" })
	})
	s.scrapeJob(t, cmp.Or(s.TenantMetrics, Absent), "tenant-metrics", func(t target) {
		s.exportPods(t, "tenant_", func(Pod) bool { return true })
	})
	for i, node := range s.Nodes {
		s.scrapeNode(t.with("instance", fmt.Sprintf("10.250.%d.%d", i/250, i%250+1)), node)
	}
}

// scrapeJob scrapes the one or two replicas of a kube-state-metrics.
func (s *Shoot) scrapeJob(t target, state Job, job string, export func(target)) {
	t.scrape(job, state, export, "instance", job)
	if state == HalfDown {
		t.scrape(job, Down, export, "instance", job+"-2")
	} else if s.TwoReplicas {
		t.scrape(job, state, export, "instance", job+"-2")
	}
}

func (s *Shoot) exportNodes(t target) {
	for _, node := range s.Nodes {
		n := t.with("node", node.Name)
		n.life = node.Life
		n.gauge("kube_node_info", 1, "kubelet_version", "v"+cmp.Or(node.Kubelet, s.Version), "os_image", cmp.Or(node.System, "Garden Linux 1877.2"),
			"kernel_version", cmp.Or(node.Kernel, "6.12.40-cloud-amd64"), "container_runtime_version", cmp.Or(node.Runtime, "containerd://2.1.4"))
		n.gauge("kube_node_spec_unschedulable", oneIf(node.Cordoned))
		n.gauge("kube_node_labels", 1, poolLabel, node.Pool, "label_kubernetes_io_hostname", node.Name,
			"label_node_kubernetes_io_instance_type", cmp.Or(node.MachineType, "m5.xlarge"))
		if node.Relabelled {
			before := n.aged(2 * time.Minute)
			before.gauge("kube_node_info", 1, "kubelet_version", "v1.0.0")
			before.gauge("kube_node_labels", 1, poolLabel, node.Pool, "label_restart", "pending")
			before.gauge("kube_node_labels", 1, "label_restart", "soon")
		}
		for _, status := range []corev1.ConditionStatus{corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown} {
			value := strings.ToLower(string(status))
			n.gauge("kube_node_status_condition", oneIf(cmp.Or(node.Ready, corev1.ConditionTrue) == status), "condition", "Ready", "status", value)
			n.gauge("kube_node_status_condition", oneIf(status == corev1.ConditionTrue), "condition", "AlwaysTrue", "status", value)
			for _, pressure := range []string{"DiskPressure", "MemoryPressure"} {
				holds := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[node.Pressure == pressure]
				n.gauge("kube_node_status_condition", oneIf(status == holds), "condition", pressure, "status", value)
			}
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
		if !visible(pod) || pod.Unheard {
			continue
		}
		p := t.with("namespace", pod.Namespace, "pod", pod.Name)
		for _, phase := range phases {
			p.gauge(prefix+"kube_pod_status_phase", oneIf(cmp.Or(pod.Phase, corev1.PodRunning) == phase), "phase", string(phase))
		}
		if pod.HostNetwork && (prefix == "" || !s.OldExtension) {
			p.gauge(prefix+"kube_pod_info", 1, "host_network", "true")
		}
		if prefix != "" && !s.OldExtension {
			p.gauge(prefix+"kube_pod_status_qos_class", oneIf(pod.CPURequest+pod.CPULimit+pod.MemoryRequest+pod.MemoryLimit == 0), "qos_class", "BestEffort")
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

func (s *Shoot) scrapeControlPlane(t target) {
	t.scrape("kube-kubelet-seed", Up, func(t target) {
		t.gauge("kubelet_running_pods", 250)
		if !s.Unmetered {
			t.gauge("metering:cpu_requests:sum_by_namespace", ControlPlaneCores)
			t.gauge("metering:memory_requests:sum_by_namespace", ControlPlaneMemory)
			t.gauge("metering:persistent_volume_claims:sum_by_namespace", ControlPlaneVolumes)
		}
		for i := range controlPlanePods {
			pod := Pod{Namespace: "shoot-control-plane", Name: "kube-apiserver-" + strconv.Itoa(i), CPUUsed: 0.5, MemoryUsed: 1 << 30}
			t.gauge("kube_pod_status_phase", 1, "pod", pod.Name, "phase", "Running")
			pod.export(t, "", Pod{})
		}
	}, "instance", "prometheus-cache")
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
