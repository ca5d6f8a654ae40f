package shootmetrics

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// maxBytesPerSecond is a terabit link on every node.
const maxBytesPerSecond = maxNodes * 125e9

// Resources is an amount of each thing that a node offers. A nil field is unknown.
type Resources struct{ Cores, MemoryBytes, Pods *float64 }

// NodeUsage is one node's share of a Usage. Its pods are those that its kubelet runs.
type NodeUsage struct {
	Name           string
	Used, Capacity Resources
}

// Usage is what one shoot uses at one instant. Each measure stands alone: a job
// that is missing leaves only its own measures unknown.
type Usage struct {
	Used, Capacity Resources
	// Gaps is about Used. Capacity is whole or unknown.
	Gaps Gaps
	// Pods is counted as in an Inventory. Used.Pods repeats its total.
	Pods Pods
	// Nodes is ordered by name.
	Nodes      []NodeUsage
	Namespaces NamespaceUsage
	Jobs       Jobs
}

// ReadUsage makes one request to a shoot's own Prometheus, two to a central store, whose matcher
// makes the query too long for one, and none for a workerless shoot. Classify its errors with promresolver.KindOf.
func ReadUsage(ctx context.Context, target promresolver.Target) (Usage, error) {
	if target.Shoot.Workerless {
		usage := Usage{Used: nothing(), Capacity: nothing(), Pods: noPods(), Namespaces: idleNamespaces()}
		newAnswer().readReserved(&usage.Namespaces)
		return usage, nil
	}
	return instant(ctx, target, usageQuery, (*answer).usage)
}

// A namespace has 2 series on pods, 6 on containers and up to 13 on what it reserves. A node has 8.
var usageQuery = newInstantQuery(scope.usageParts, instantLimits(21, 8, 0))

func (s scope) usageParts() []part {
	capacity := s.selector("kube_node_status_capacity", JobKubeState, `resource=~"cpu|memory|pods"`)
	r := s.reservations(requestsAndLimits, fresh, fresh)
	return slices.Concat(s.commonParts(), partsOf(s.containerGroups(nil, present, anyNamespace)), s.containerGapParts(), []part{
		{"node_names", fmt.Sprintf("group by(node)%s", s.nodes())},
		{"node_hostnames", fmt.Sprintf("group by(node,label_%s)(%s)", hostnameLabel, recent(s.hostnames()))},
		{"capacity", fmt.Sprintf("max by(node,resource)(%s)", recent(capacity))},
		{"node_cpu", s.nodeCPU(present)},
		{"node_memory", s.nodeMemory()},
		{"node_pods", fmt.Sprintf("max by(%s)(%s)", hostnameLabel, s.kubeletPods())},
		s.exporterPart(),
		r.sumBy(partLabel+",namespace", r.reserved(), r.overhead(), r.initOrder(), r.overheadOfLimits()),
	})
}

func nothing() Resources { return Resources{new(0.0), new(0.0), new(0.0)} }

func (a *answer) usage() (Usage, error) {
	pods, jobs := a.pods()
	usage := a.nodeUsage(jobs)
	usage.Jobs = jobs
	usage.Pods = pods
	usage.Used.Pods = pods.total()
	usage.Gaps.Pods = pods.Coverage
	usage.Namespaces = a.containerUsage(jobs)
	if jobs.TenantMetrics == JobUp {
		a.readReserved(&usage.Namespaces)
	}
	// Each measure alone may be within the limits, while together they name many more.
	if len(usage.NamespaceNames()) > 2*supportedNamespaces {
		a.reject("the answer has over %d namespaces, which cannot be true", 2*supportedNamespaces)
	}
	if a.err != nil {
		return Usage{}, a.err
	}
	return usage, nil
}

// nodeUsage returns a Usage with its nodes and their sums.
func (a *answer) nodeUsage(jobs Jobs) Usage {
	cores := a.valuesBy("node_cpu", "node", maxCores)
	memory := a.valuesBy("node_memory", "node", maxMemoryBytes)
	running := a.valuesBy("node_pods", hostnameLabel, maxPods)
	var listed map[string]float64
	if jobs.KubeState == JobUp {
		listed = a.valuesBy("node_names", "node", 1)
	}
	names := map[string]float64{}
	for _, source := range []map[string]float64{listed, cores, memory} {
		maps.Copy(names, source)
	}
	if len(names) > maxNodes {
		a.reject("the answer has over %d nodes, which cannot be true", maxNodes)
	}
	if len(names) == 0 && a.withoutNodes(jobs) {
		return Usage{Used: nothing(), Capacity: nothing()}
	}

	a.splitBy("capacity", "resource")
	capacity := func(resource string, limit float64) (byNode map[string]float64, total *float64) {
		byNode = a.valuesBy("capacity/"+resource, "node", limit)
		maps.DeleteFunc(byNode, func(name string, _ float64) bool { return listed[name] == 0 })
		if len(byNode) < len(listed) {
			return byNode, nil
		}
		return byNode, sumOf(byNode)
	}
	coverage := func(values map[string]float64) Coverage {
		c := a.coverage(int32(len(values)), "exporters")
		c.Nodes = max(c.Nodes, int32(len(names)))
		return c
	}
	usage := Usage{Used: Resources{Cores: sumOf(cores), MemoryBytes: sumOf(memory)}, Gaps: Gaps{Cores: coverage(cores), MemoryBytes: coverage(memory)}}
	if !a.knowsNodes() {
		usage = Usage{}
	}
	var coreCapacity, memoryCapacity, podCapacity map[string]float64
	coreCapacity, usage.Capacity.Cores = capacity("cpu", maxCores)
	memoryCapacity, usage.Capacity.MemoryBytes = capacity("memory", maxMemoryBytes)
	podCapacity, usage.Capacity.Pods = capacity("pods", maxPodSlots)

	// Kubelets are labelled with the host's name, which need not be the node's.
	hostnames := map[string]string{}
	for _, sample := range a.part("node_hostnames") {
		hostnames[sample.labels.get("node")] = sample.labels.get("label_" + hostnameLabel)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		usage.Nodes = append(usage.Nodes, NodeUsage{
			Name:     name,
			Used:     Resources{valueOf(cores, name), valueOf(memory, name), valueOf(running, cmp.Or(hostnames[name], name))},
			Capacity: Resources{valueOf(coreCapacity, name), valueOf(memoryCapacity, name), valueOf(podCapacity, name)},
		})
	}
	return usage
}

func valueOf(values map[string]float64, key string) *float64 {
	if value, found := values[key]; found {
		return &value
	}
	return nil
}

// sumOf adds in a fixed order, so that the same answer always rounds the same way.
func sumOf(values map[string]float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	var total float64
	for _, value := range slices.Sorted(maps.Values(values)) {
		total += value
	}
	return &total
}
