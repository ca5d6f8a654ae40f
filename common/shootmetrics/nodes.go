package shootmetrics

import "fmt"

// The scrape jobs that measure usage. Each has a target per node.
const (
	JobNodeExporter   = "node-exporter"
	JobCadvisor       = "cadvisor"
	JobTenantCadvisor = "tenant-cadvisor"
)

const (
	hostnameLabel = "kubernetes_io_hostname"
	// kubeletLabels tell the kubelets apart. The instance is an address, which a new node can take over.
	kubeletLabels = "instance," + hostnameLabel
)

func (s scope) nodes() string { return fresh(s.selector("kube_node_info", JobKubeState)) }

// ofNodes keeps to the nodes that are counted, because a central store gets a scrape's samples one by one.
func (s scope) ofNodes(series string) string {
	return fmt.Sprintf("(%s and on(node)%s)", series, s.nodes())
}

// newest selects one fresh series for each node, which can have two label sets for some minutes after a restart or an upgrade.
// On VictoriaMetrics, timestamp alone would ignore a staleness marker.
func newest(selector string) string {
	return fmt.Sprintf("topk by(node)(1,timestamp(%[1]s)>time()-180 and %[1]s)", selector)
}

// readyNodes has a 0/1 series for each node.
func (s scope) readyNodes() string {
	return s.selector("kube_node_status_condition", JobKubeState, `condition="Ready"`, `status="true"`)
}

func (s scope) hostnames() string {
	return s.selector("kube_node_labels", JobKubeState, "label_"+hostnameLabel+`!=""`)
}

func (s scope) kubeletPods() string {
	return fmt.Sprintf("max by(%s)(%s and on(instance)%s==1)",
		kubeletLabels, fresh(s.selector("kubelet_running_pods", JobKubelet)), s.selector("up", JobKubelet))
}

func (s scope) exporterPart() part {
	return part{"exporters", countOf("node", fresh(s.selector("up", JobNodeExporter)))}
}

// ratedExporters selects the node-exporters whose CPU has a rate. The first CPU stands
// for all of a node's counters, which are too many to read four times.
func (s scope) ratedExporters(l lookahead) string {
	first := s.busyCPU(`cpu=~"0|"`)
	return fmt.Sprintf("(%s and %s unless ignoring(mode)%s)", first, l.rising(first), l.reset(first))
}

func (s scope) busyCPU(matchers ...string) string {
	return s.selector("node_cpu_seconds_total", JobNodeExporter, append(matchers, `mode!~"idle|iowait|steal"`)...)
}

func (s scope) nodeCPU(l lookahead) string {
	return fmt.Sprintf("clamp_min(sum by(node)(max by(node,cpu,mode)(%s and ignoring(cpu,mode)%s)),0)", l.slope(s.busyCPU()), s.ratedExporters(l))
}

func (s scope) nodeMemory() string {
	return fmt.Sprintf("clamp_min(max by(node)(%s-%s),0)",
		fresh(s.selector("node_memory_MemTotal_bytes", JobNodeExporter)), recent(s.selector("node_memory_MemAvailable_bytes", JobNodeExporter)))
}

// nodeTraffic is what passes each node's own interfaces. The tunnel's traffic passes one of
// those as well, and on Azure eth0 counts that of its virtual function, whose name starts with enP.
func (s scope) nodeTraffic(direction string, l lookahead) string {
	counter := func(interfaces string) string {
		return s.selector("container_network_"+direction+"_bytes_total", JobCadvisor, `host_network="true"`, "interface"+interfaces)
	}
	own := counter(`!="tunl0"`)
	return fmt.Sprintf("clamp_min(sum by(instance)(max by(instance,interface)(%s unless(%s and on(instance)%s))),0)",
		l.rate(own, own), counter(`=~"enP.+"`), counter(`="eth0"`))
}
