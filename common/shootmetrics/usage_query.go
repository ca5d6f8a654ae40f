package shootmetrics

import (
	"fmt"

	"github.com/prometheus/common/model"
)

// The scrape jobs that measure usage. Each has a target per node.
const (
	JobNodeExporter   = "node-exporter"
	JobTenantCadvisor = "tenant-cadvisor"
)

const hostnameLabel = "kubernetes_io_hostname"

// perSecond turns a counter's selector into its rate.
type perSecond func(counter string) string

// latestRate covers the last two scrapes, so a new node or pod has its true rate
// at once. `and` drops a series that has ended, which its window would keep alive.
func latestRate(counter string) string { return fmt.Sprintf("(irate(%[1]s[5m]) and %[1]s)", counter) }

// meanRate suits a history, in which pods that came and went between two steps count too.
func meanRate(counter string) string { return fmt.Sprintf("rate(%s[5m])", counter) }

var usageQuery = newInstantQuery(scope.usageParts)

func (s scope) usageParts() []part {
	nodeMetric := func(name string, matchers ...string) string { return s.selector(name, JobKubeState, matchers...) }
	return append(s.podParts(),
		part{"node_names", fmt.Sprintf("group by (node) (%s)", nodeMetric("kube_node_info"))},
		part{"node_hostnames", fmt.Sprintf("group by (node, label_%s) (%s)",
			hostnameLabel, nodeMetric("kube_node_labels", "label_"+hostnameLabel+`!=""`))},
		part{"capacity", fmt.Sprintf("max by (node, resource) (%s)", nodeMetric("kube_node_status_capacity", `resource=~"cpu|memory|pods"`))},
		part{"node_cpu", s.nodeCPU(latestRate)},
		part{"node_memory", s.nodeMemory()},
		part{"node_pods", s.maxBy(hostnameLabel, s.selector("kubelet_running_pods", JobKubelet), JobKubelet)},
		part{"container_cpu", s.containerCPU(latestRate)},
		part{"container_memory", s.containerMemory()},
		part{"receive", s.network("receive", latestRate)},
		part{"transmit", s.network("transmit", latestRate)},
		part{"requests", s.reserved("requests")},
		part{"limits", s.reserved("limits")},
	)
}

// maxBy keeps the series of the job's targets that are up, one for each value of the labels.
func (s scope) maxBy(labels, series, job string) string {
	return fmt.Sprintf("max by (%s) (%s and on (instance) %s == 1)", labels, series, s.selector("up", job))
}

func (s scope) nodeCPU(rate perSecond) string {
	busy := s.selector("node_cpu_seconds_total", JobNodeExporter, `mode!~"idle|iowait|steal"`)
	return fmt.Sprintf("sum by (node) (%s)", s.maxBy("node, cpu, mode", rate(busy), JobNodeExporter))
}

func (s scope) nodeMemory() string {
	bytes := func(name string) string { return s.maxBy("node", s.selector(name, JobNodeExporter), JobNodeExporter) }
	return fmt.Sprintf("clamp_min(%s - %s, 0)", bytes("node_memory_MemTotal_bytes"), bytes("node_memory_MemAvailable_bytes"))
}

// containers leaves out each pod's own cgroup, which repeats the usage of its containers.
func (s scope) containers(metric string, matchers ...string) string {
	return s.selector(metric, JobTenantCadvisor, append([]string{`namespace!=""`, `container!=""`, `container!="POD"`}, matchers...)...)
}

func (s scope) containerCPU(rate perSecond, matchers ...string) string {
	return s.perNamespace("container", rate(s.containers("tenant_container_cpu_usage_seconds_total", matchers...)))
}

func (s scope) containerMemory() string {
	return s.perNamespace("container", s.containers("tenant_container_memory_working_set_bytes"))
}

func (s scope) network(direction string, rate perSecond, matchers ...string) string {
	metric := "tenant_container_network_" + direction + "_bytes_total"
	return s.perNamespace("interface", rate(s.selector(metric, JobTenantCadvisor, append([]string{`namespace!=""`}, matchers...)...)))
}

func (s scope) perNamespace(withinPod, series string) string {
	return fmt.Sprintf("sum by (namespace) (%s)", s.maxBy("namespace, pod, "+withinPod, series, JobTenantCadvisor))
}

// reserved sums the requests or the limits. A finished pod keeps its series but reserves nothing.
func (s scope) reserved(kind string) string {
	return fmt.Sprintf("sum by (namespace, resource) (max by (namespace, pod, container, resource) (%s) and on (namespace, pod) %s == 1)",
		s.selector("tenant_kube_pod_container_resource_"+kind, JobTenantMetrics, `resource=~"cpu|memory"`),
		s.selector("tenant_kube_pod_status_phase", JobTenantMetrics, `phase=~"Pending|Running|Unknown"`))
}

// splitBy files a part's samples under "name/value", for each value of the label.
func (a *answer) splitBy(name string, label model.LabelName) {
	for _, sample := range a.parts[name] {
		key := name + "/" + string(sample.Metric[label])
		a.parts[key] = append(a.parts[key], sample)
	}
}
