package shootmetrics

import (
	"context"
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

// PerNamespace is one measure by the namespace's name on the cluster. It is nil
// if the measure is unknown; otherwise a namespace that it lacks has 0.
type PerNamespace map[string]float64

// NamespaceUsage holds the measures that only the tenant jobs supply.
type NamespaceUsage struct {
	Cores, MemoryBytes                            PerNamespace
	ReceiveBytesPerSecond, TransmitBytesPerSecond PerNamespace
	CoresRequested, CoresLimit                    PerNamespace
	MemoryBytesRequested, MemoryBytesLimit        PerNamespace
}

// Usage is what one shoot uses at one instant. Each measure stands alone: a job
// that is missing leaves only its own measures unknown.
type Usage struct {
	Used, Capacity Resources
	// Pods is counted as in an Inventory. Used.Pods repeats its total.
	Pods Pods
	// Nodes is ordered by name.
	Nodes      []NodeUsage
	Namespaces NamespaceUsage
}

// ReadUsage makes one request, or none for a workerless shoot. Classify its errors with promresolver.KindOf.
func ReadUsage(ctx context.Context, target promresolver.Target) (Usage, error) {
	if target.Shoot.Workerless {
		inventory, err := ReadInventory(ctx, target)
		none := PerNamespace{}
		return Usage{
			Used: nothing(), Capacity: nothing(), Pods: inventory.Pods,
			Namespaces: NamespaceUsage{none, none, none, none, none, none, none, none},
		}, err
	}
	a, err := instant(ctx, target, usageQuery)
	if err != nil {
		return Usage{}, err
	}
	usage := a.usage()
	if a.err != nil {
		return Usage{}, a.err
	}
	return usage, nil
}

func nothing() Resources { return Resources{new(0.0), new(0.0), new(0.0)} }

func (a *answer) usage() Usage {
	pods, jobs := a.pods()
	usage := a.nodeUsage(jobs)
	usage.Pods, usage.Used.Pods = pods, pods.total()

	// Every shoot runs system pods, so a part without series was not measured.
	measured := func(name string, limit float64) PerNamespace {
		if values := a.valuesBy(name, "namespace", limit); len(values) > 0 {
			return values
		}
		return nil
	}
	usage.Namespaces = NamespaceUsage{
		Cores: measured("container_cpu", maxCores), MemoryBytes: measured("container_memory", maxMemoryBytes),
		ReceiveBytesPerSecond: measured("receive", maxBytesPerSecond), TransmitBytesPerSecond: measured("transmit", maxBytesPerSecond),
	}
	if jobs.TenantMetrics == JobUp {
		// A pod may ask for any amount, so only a value that is no number is refused.
		const anyAmount = 1e30
		a.splitBy("requests", "resource")
		a.splitBy("limits", "resource")
		n := &usage.Namespaces
		n.CoresRequested, n.CoresLimit = a.valuesBy("requests/cpu", "namespace", anyAmount), a.valuesBy("limits/cpu", "namespace", anyAmount)
		n.MemoryBytesRequested = a.valuesBy("requests/memory", "namespace", anyAmount)
		n.MemoryBytesLimit = a.valuesBy("limits/memory", "namespace", anyAmount)
	}
	return usage
}

// nodeUsage returns a Usage with its nodes and their sums.
func (a *answer) nodeUsage(jobs Jobs) Usage {
	cores, memory := a.valuesBy("node_cpu", "node", maxCores), a.valuesBy("node_memory", "node", maxMemoryBytes)
	running := a.valuesBy("node_pods", hostnameLabel, maxPods)
	var listed, coreCapacity, memoryCapacity, podCapacity map[string]float64
	if jobs.KubeState == JobUp {
		a.splitBy("capacity", "resource")
		listed, coreCapacity = a.valuesBy("node_names", "node", 1), a.valuesBy("capacity/cpu", "node", maxCores)
		memoryCapacity, podCapacity = a.valuesBy("capacity/memory", "node", maxMemoryBytes), a.valuesBy("capacity/pods", "node", maxPodSlots)
	}

	names := map[string]float64{}
	for _, source := range []map[string]float64{listed, cores, memory} {
		maps.Copy(names, source)
	}
	if len(names) > maxNodes {
		a.reject("the answer has over %d nodes, which cannot be true", maxNodes)
	}
	if len(names) == 0 && jobs.KubeState == JobUp && !jobs.KubeletsReport {
		return Usage{Used: nothing(), Capacity: nothing()}
	}

	// Kubelets are labelled with the host's name, which need not be the node's.
	hostnames := map[string]string{}
	for _, sample := range a.parts["node_hostnames"] {
		hostnames[string(sample.Metric["node"])] = string(sample.Metric["label_"+hostnameLabel])
	}
	usage := Usage{
		Used:     Resources{Cores: sumOf(cores), MemoryBytes: sumOf(memory)},
		Capacity: Resources{sumOf(coreCapacity), sumOf(memoryCapacity), sumOf(podCapacity)},
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		hostname, labelled := hostnames[name]
		if !labelled {
			hostname = name
		}
		usage.Nodes = append(usage.Nodes, NodeUsage{
			Name:     name,
			Used:     Resources{valueOf(cores, name), valueOf(memory, name), valueOf(running, hostname)},
			Capacity: Resources{valueOf(coreCapacity, name), valueOf(memoryCapacity, name), valueOf(podCapacity, name)},
		})
	}
	return usage
}

func (p Pods) total() *float64 {
	if p.Source == SourceNone {
		return nil
	}
	return new(float64(p.Total))
}

func valueOf(values map[string]float64, key string) *float64 {
	if value, present := values[key]; present {
		return &value
	}
	return nil
}

// sumOf adds in a fixed order, so that the same answer always rounds the same way.
func sumOf(values map[string]float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	var sum float64
	for _, value := range slices.Sorted(maps.Values(values)) {
		sum += value
	}
	return &sum
}
