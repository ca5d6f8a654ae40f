package shootseries

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"
)

func (s Scene) targets(end time.Time) []target {
	targets := s.controlPlaneTargets(end)
	for _, replica := range s.replicas() {
		for job, export := range map[string]func(time.Duration, writer){"kube-state-metrics": s.exportStock, "tenant-metrics": s.exportTenant} {
			targets = append(targets, target{job, []string{"instance", job + replica}, Always, func(ago time.Duration, write writer) bool {
				if s.Down[job].contains(ago) {
					return false
				}
				if s.Frozen[job].contains(ago) {
					ago = s.Frozen[job].Since
				}
				export(ago, write)
				return true
			}})
		}
	}
	for i, node := range s.Nodes {
		targets = append(targets, s.nodeTargets(i, node)...)
	}
	return targets
}

func (s Scene) replicas() []string {
	if s.Doubled {
		return []string{"", "-2"}
	}
	return []string{""}
}

func (s Scene) exportStock(ago time.Duration, write writer) {
	for _, node := range s.Nodes {
		if !node.Life.contains(ago) {
			continue
		}
		write("kube_node_info", 1, "node", node.Name, "kubelet_version", "v1.33.4", "os_image", "Linux of "+node.Pool,
			"kernel_version", "6.12.40-cloud-amd64", "container_runtime_version", "containerd://2.1.4")
		write("kube_node_spec_unschedulable", oneIf(node.Dead.contains(ago)), "node", node.Name)
		write("kube_node_status_condition", oneIf(node.Dead.contains(ago)), "node", node.Name, "condition", "DiskPressure", "status", "true")
		if node.Dead.contains(ago) {
			write("ALERTS", 1, "node", node.Name, "alertname", "NodeDown", "alertstate", "firing", "severity", "critical")
		}
		hostname := node.Name
		if slices.Contains(s.Lacks, "label_kubernetes_io_hostname") {
			hostname = ""
		}
		write("kube_node_labels", 1, "node", node.Name, "label_kubernetes_io_hostname", hostname, "label_worker_gardener_cloud_pool", node.Pool,
			"label_node_kubernetes_io_instance_type", cmp.Or(node.MachineType, "large"))
		write("kube_node_status_condition", oneIf(!node.Dead.contains(ago)), "node", node.Name, "condition", "Ready", "status", "true")
		write("kube_node_status_condition", oneIf(node.Dead.contains(ago)), "node", node.Name, "condition", "Ready", "status", "unknown")
		for name, amount := range map[string]float64{"cpu": NodeCores, "memory": NodeMemory, "pods": NodePodSlots, "nvidia_com_gpu": node.GPUs} {
			amount *= node.size()
			if !node.NoStatus && amount > 0 {
				write("kube_node_status_capacity", amount, "node", node.Name, "resource", name)
				write("kube_node_status_allocatable", amount, "node", node.Name, "resource", name)
			}
		}
	}
	for _, pod := range s.Pods {
		if pod.Life.contains(ago) && (s.Unrestricted || pod.Namespace == "kube-system") {
			pod.exportPhase(ago, pod.writer("", write))
			pod.exportHostNetwork(pod.writer("", write))
		}
	}
}

func (s Scene) exportTenant(ago time.Duration, write writer) {
	for _, pod := range s.Pods {
		if !pod.Life.contains(ago) {
			continue
		}
		write := pod.writer("tenant_", write)
		pod.exportPhase(ago, write)
		exportResources(write, "kube_pod_container", pod.Spec.Containers)
		if s.OldExtension {
			continue
		}
		if s.currentExtension() {
			write("kube_pod_status_qos_class", oneIf(len(resource.PodRequests(&corev1.Pod{Spec: pod.Spec}, resource.PodResourcesOptions{})) == 0), "qos_class", "BestEffort")
		}
		pod.exportHostNetwork(write)
		exportResources(write, "kube_pod_init_container", pod.Spec.InitContainers)
		for _, container := range pod.Spec.InitContainers {
			var policy corev1.ContainerRestartPolicy
			if container.RestartPolicy != nil {
				policy = *container.RestartPolicy
			}
			if pod.Node != "" { // it comes from the status, which a kubelet writes
				write("kube_pod_init_container_info", 1, "container", container.Name, "restart_policy", string(policy))
			}
		}
		for name, amount := range pod.Spec.Overhead {
			write(map[corev1.ResourceName]string{"cpu": "kube_pod_overhead_cpu_cores", "memory": "kube_pod_overhead_memory_bytes"}[name], amount.AsApproximateFloat64())
		}
	}
}

// writer adds the pod's labels and a job's prefix.
func (p Pod) writer(prefix string, write writer) writer {
	return func(metric string, value float64, labels ...string) {
		write(prefix+metric, value, slices.Concat(labels, []string{"namespace", p.Namespace, "pod", p.Name})...)
	}
}

func (p Pod) exportPhase(ago time.Duration, write writer) {
	write("kube_pod_status_phase", oneIf(p.unfinished().contains(ago) && p.Node == ""), "phase", "Pending")
	write("kube_pod_status_phase", oneIf(p.running().contains(ago)), "phase", "Running")
	write("kube_pod_status_phase", 0, "phase", "Unknown")
}

func (p Pod) exportHostNetwork(write writer) {
	if p.Spec.HostNetwork {
		write("kube_pod_info", 1, "host_network", "true")
	}
}

func exportResources(write writer, prefix string, containers []corev1.Container) {
	for _, container := range containers {
		for kind, list := range map[string]corev1.ResourceList{"requests": container.Resources.Requests, "limits": container.Resources.Limits} {
			for name, amount := range list {
				write(prefix+"_resource_"+kind, amount.AsApproximateFloat64(), "container", container.Name, "resource", string(name))
			}
		}
	}
}
