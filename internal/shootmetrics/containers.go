package shootmetrics

import (
	"fmt"
)

const (
	containerCPU     = "tenant_container_cpu_usage_seconds_total"
	containerMemory  = "tenant_container_memory_working_set_bytes"
	containerReceive = "tenant_container_network_receive_bytes_total"
)

const (
	// anyNamespace leaves out the nodes' own series. For pod!="", Prometheus would load the name of each pod in its blocks.
	anyNamespace = `namespace!=""`
	// inContainer leaves out a pod's own cgroup, which repeats the usage of its containers. Under gVisor it alone has any.
	inContainer = `container!~"|POD"`
)

// containerGroups measure each namespace that a matcher selects.
func (s scope) containerGroups(z size, l lookahead, namespaces string) []group {
	selector := func(metric string, more ...string) string {
		return s.selector(metric, JobTenantCadvisor, append(more, namespaces)...)
	}
	perNamespace := func(withinPod, series string) string {
		return fmt.Sprintf("clamp_min(sum by(namespace)(max by(namespace,pod,%s)(%s)),0)", withinPod, series)
	}
	// A pod on the host's network reports its node's traffic, so it gets 0 instead.
	traffic := func(metric string) string {
		counter := selector(metric)
		return perNamespace("interface", fmt.Sprintf("0*%s and on(namespace,pod)(%s or %s) or %s",
			l.recent(counter), s.hostPods(JobTenantMetrics, l), s.hostPods(JobKubeState, l), l.rate(counter, counter)))
	}
	// once leaves out the own cgroup of a pod whose containers use anything.
	inUse := l.unended(selector(containerMemory, inContainer)) + ">0"
	once := func(metric string) string {
		return fmt.Sprintf("(%s or %s unless on(namespace,pod)%s)", l.unended(selector(metric, inContainer)), l.unended(selector(metric, `container=""`)), inUse)
	}
	cpu := selector(containerCPU)
	memory := selector(containerMemory)
	receive := selector(containerReceive)
	// The pods on the host's network are at most those of kube-system, for each job.
	trafficSeries := 7*z[chosenInterfaces] + 2*z[stockPods]
	return []group{
		groupOf(11*z[chosenContainers], part{"container_cpu", perNamespace("container", l.rate(cpu, once(containerCPU)))}),
		groupOf(7*z[chosenContainers], part{"container_memory", perNamespace("container", once(containerMemory)+" and "+recent(memory))}),
		groupOf(trafficSeries, part{"receive", traffic(containerReceive)}),
		groupOf(trafficSeries, part{"transmit", traffic("tenant_container_network_transmit_bytes_total")}),
		groupOf(7*z[chosenContainers]+8*z[chosenInterfaces],
			part{"young", fmt.Sprintf("group by(namespace)(%s or %s)", l.young(cpu, selector(containerCPU, `container!="POD"`)), l.young(receive, receive))},
			part{"sandboxed", fmt.Sprintf("group by(namespace)(%s unless on(namespace,pod)%s>0)", fresh(receive), recent(memory))}),
	}
}

// hostPods selects the pods on the host's network. The stock job knows those of kube-system.
func (s scope) hostPods(job string, l lookahead) string {
	metric := "kube_pod_info"
	if job == JobTenantMetrics {
		metric = "tenant_" + metric
	}
	return l.recent(s.selector(metric, job, `host_network="true"`))
}

// containerGapParts tell how far containerGroups can be trusted.
func (s scope) containerGapParts() []part {
	up := s.selector("up", JobTenantCadvisor)
	return append(s.extensionAgeParts(), []part{
		{"cadvisors", countOf("instance", fresh(up))},
		{"cadvisors_up", countOf("instance", fresh(up)+"==1")},
		{"cadvisors_reporting", countOf("instance", fresh(s.selector(containerMemory, JobTenantCadvisor))+" and on(instance)"+up+"==1")},
		{"all_interfaces", "group(" + recent(s.selector(containerReceive, JobTenantCadvisor, onHost)) + ")"},
		{"kubelets_idle", countOf(kubeletLabels, fresh(s.selector("kubelet_running_pods", JobKubelet))+"==0")},
	}...)
}

func (s scope) extensionAgeParts() []part {
	return []part{
		{"stock_host_pods", "group(" + s.hostPods(JobKubeState, present) + ")"},
		{"tenant_host_pods", "group(" + s.hostPods(JobTenantMetrics, present) + ")"},
	}
}

// oldExtension goes by the system pods on the host's network, which every shoot has. An extension that names none is old, unless the stock job agrees.
func (a *answer) oldExtension(jobs Jobs) bool {
	return jobs.TenantMetrics == JobUp && !a.has("tenant_host_pods") && (a.has("stock_host_pods") || jobs.KubeState != JobUp)
}

// containerGaps holds what is the same for all namespaces.
func (a *answer) containerGaps(jobs Jobs) Gaps {
	coverage := a.coverageOf("cadvisors_up", "cadvisors")
	// A cAdvisor that is up and shows no container covers its node only if its kubelet says that no pod runs there.
	reporting, _ := a.count("cadvisors_reporting", maxNodes)
	idle, _ := a.count("kubelets_idle", maxNodes)
	coverage.Covered = min(coverage.Covered, reporting+idle)
	if reporting == 0 || !a.knowsNodes() {
		coverage.Covered = 0
	}
	old := a.oldExtension(jobs)
	return Gaps{
		Cores: coverage, MemoryBytes: coverage, Network: coverage,
		OldExtension: old, HostTraffic: old || jobs.TenantMetrics != JobUp,
		// The extension that keeps the nodes' interfaces keeps all of the pods' too.
		OtherInterfaces: !a.has("all_interfaces"),
	}
}
