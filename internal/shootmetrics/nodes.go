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

// eachCore selects one of each core's counters.
func (s scope) eachCore() string {
	return s.selector("node_cpu_seconds_total", JobNodeExporter, `mode="user"`)
}

// nodeCPU sums the cores that the matchers select.
func (s scope) nodeCPU(l lookahead, matchers ...string) string {
	return fmt.Sprintf("clamp_min(sum by(node)(max by(node,cpu,mode)(%s and ignoring(cpu,mode)%s)),0)", l.slope(s.busyCPU(matchers...)), s.ratedExporters(l))
}

// useGroups sum the CPU and the memory of all nodes, over a range.
func (s scope) useGroups(z size) []group {
	const busyModes = 5
	rated := 4 * busyModes * z.nodes()
	groups := []group{
		groupOf(8*z.nodes(), s.exporterPart(), part{"memory", sum(s.nodeMemory())}, part{"memory_nodes", countOf("node", s.nodeMemory())}),
		groupOf(rated, part{"cpu_nodes", countOf("node", s.ratedExporters(past))}),
	}
	counters := busyModes * z[cores]
	if counters+rated <= mostSeries {
		return append(groups, groupOf(counters+rated, part{"cpu", sum(s.nodeCPU(past))}))
	}
	// Even one moment is too much, so the cores are shared out by the last digit of their number.
	for _, digits := range []string{".*[05]|", ".*[16]", ".*[27]", ".*[38]", ".*[49]"} {
		share := fmt.Sprintf(`label_replace(%s,"kind",%q,"","")`, sum(s.nodeCPU(past, fmt.Sprintf("cpu=~%q", digits))), digits)
		groups = append(groups, groupOf(counters/4+rated, part{"cpu", share}))
	}
	return groups
}

func (s scope) nodeMemory() string {
	return fmt.Sprintf("clamp_min(max by(node)(%s-%s),0)",
		fresh(s.selector("node_memory_MemTotal_bytes", JobNodeExporter)), recent(s.selector("node_memory_MemAvailable_bytes", JobNodeExporter)))
}

// onHost selects the counters of a node's own interfaces.
const onHost = `host_network="true"`

// hostCounter reads two jobs. Gardener's keeps only eth0 and the names that start with en, and the extension's eth1 and so on too.
func (s scope) hostCounter(direction, interfaces string) string {
	name := fmt.Sprintf(`__name__=~"(tenant_)?container_network_%s_bytes_total"`, direction)
	return s.selector("", JobCadvisor+"|"+JobTenantCadvisor, name, onHost, "interface"+interfaces)
}

// unseenInterfaces has a value if a node may have an eth1 that no job keeps.
func (s scope) unseenInterfaces() string {
	first := func(metric, job string) string { return s.selector(metric, job, onHost, `interface="eth0"`) }
	return fmt.Sprintf("group(%s unless on(instance)%s)", fresh(first("container_network_receive_bytes_total", JobCadvisor)), recent(first(containerReceive, JobTenantCadvisor)))
}

// ownInterfaces leaves out the tunnel, whose traffic passes one of the others as well.
const ownInterfaces = `!="tunl0"`

// nodeTraffic is what passes each node's own interfaces. On Azure, eth0 counts the traffic of its virtual function, whose name starts with enP.
func (s scope) nodeTraffic(direction string, l lookahead) string {
	own := s.hostCounter(direction, ownInterfaces)
	return fmt.Sprintf("clamp_min(sum by(instance)(max by(instance,interface)(%s unless(%s and on(instance)%s))),0)",
		l.rate(own, own), s.hostCounter(direction, `=~"enP.+"`), s.hostCounter(direction, `="eth0"`))
}
