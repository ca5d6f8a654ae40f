package shootmetrics

import (
	"context"
	"fmt"
	"math"

	"github.com/fleetview-dev/fleetview/common/promresolver"
)

const poolLabel = "label_worker_gardener_cloud_pool"

// No cluster exceeds these, so an answer that does is refused whole.
const (
	maxNodes       = 20_000
	maxCores       = maxNodes * 2048
	maxMemoryBytes = maxNodes * (64 << 40)
	maxPodSlots    = maxNodes * 10_000
)

// NodeCount is a number of nodes, and how many of them are Ready.
type NodeCount struct{ Total, Ready int32 }

// Inventory is what runs on one shoot at one instant. A nil field is unknown.
type Inventory struct {
	Nodes NodeCount
	// Pools is keyed by worker name, with "" for nodes in none. A pool that it lacks has no nodes.
	Pools map[string]NodeCount

	CPUAllocatableMillis, MemoryAllocatableMiB *int64
	PodsAllocatable                            *int32

	Pods Pods
	Jobs Jobs
}

// ReadInventory makes one request, or none for a workerless shoot, where nothing
// can run. Classify its errors with promresolver.KindOf. With KindNoData, the
// result still holds Jobs.
func ReadInventory(ctx context.Context, target promresolver.Target) (Inventory, error) {
	if target.Shoot.Workerless {
		inventory := withoutNodes()
		// No job backs this count, but it is exact, and this source is the one that says so.
		inventory.Pods = Pods{Source: SourceKubeState, ByNamespace: map[string]int32{}}
		return inventory, nil
	}
	a, err := instant(ctx, target, inventoryQuery)
	if err != nil {
		return Inventory{}, err
	}
	return a.inventory()
}

var inventoryQuery = newInstantQuery(scope.inventoryParts)

// InventoryQuery returns the PromQL that ReadInventory sends, for a Target's Matcher.
func InventoryQuery(matcher string) string { return join(scope(matcher).inventoryParts()) }

func (s scope) inventoryParts() []part {
	nodeMetric := func(name string, matchers ...string) string { return s.selector(name, JobKubeState, matchers...) }
	ready := fmt.Sprintf("max by (node) (%s) == 1", nodeMetric("kube_node_status_condition", `condition="Ready"`, `status="true"`))
	// After a restart a node can have two label sets for some minutes: the newest that names a pool wins.
	onePerNode := fmt.Sprintf("(topk by (node) (1, timestamp(%s)) or on (node) group by (node) (%s))",
		nodeMetric("kube_node_labels", poolLabel+`!=""`), nodeMetric("kube_node_labels", poolLabel+`=""`))

	return append(s.podParts(),
		part{"nodes", fmt.Sprintf("count(group by (node) (%s))", nodeMetric("kube_node_info"))},
		part{"nodes_ready", fmt.Sprintf("count(%s)", ready)},
		part{"pool_nodes", fmt.Sprintf("count by (%s) (%s)", poolLabel, onePerNode)},
		part{"pool_nodes_ready", fmt.Sprintf("count by (%s) (%s and on (node) %s)", poolLabel, onePerNode, ready)},
		part{"allocatable", fmt.Sprintf("sum by (resource) (max by (node, resource) (%s))",
			nodeMetric("kube_node_status_allocatable", `resource=~"cpu|memory|pods"`))},
	)
}

func withoutNodes() Inventory {
	return Inventory{
		Pools:                map[string]NodeCount{},
		CPUAllocatableMillis: new(int64), MemoryAllocatableMiB: new(int64), PodsAllocatable: new(int32),
	}
}

func (a *answer) inventory() (Inventory, error) {
	var inventory Inventory
	nodes, _ := a.count("nodes", maxNodes)
	if nodes == 0 {
		inventory = withoutNodes() // absent series mean zero only here
	}
	inventory.Nodes.Total = nodes
	inventory.Nodes.Ready, _ = a.count("nodes_ready", nodes)
	a.readPools(&inventory)
	a.readAllocatable(&inventory)
	inventory.Pods, inventory.Jobs = a.pods()

	if running, _ := a.count("kubelet_pods", maxPods); inventory.Jobs.KubeState == JobUp && nodes == 0 && running > 0 {
		inventory.Jobs.KubeState = JobEmpty
	}
	if a.err != nil {
		return Inventory{}, a.err
	}
	if state := inventory.Jobs.KubeState; state != JobUp {
		return Inventory{Jobs: inventory.Jobs}, &promresolver.Error{Kind: KindNoData, Err: fmt.Errorf("the job %s is %s", JobKubeState, state)}
	}
	return inventory, nil
}

func (a *answer) readPools(inventory *Inventory) {
	totals, _ := a.countsBy("pool_nodes", poolLabel, inventory.Nodes.Total)
	ready, _ := a.countsBy("pool_nodes_ready", poolLabel, inventory.Nodes.Ready)
	if len(totals) == 0 {
		return // nodes without kube_node_labels: their pools are unknown, not empty
	}
	inventory.Pools = make(map[string]NodeCount, len(totals))
	for pool, total := range totals {
		if ready[pool] > total {
			a.reject("the answer has more ready nodes than nodes in a pool")
		}
		inventory.Pools[pool] = NodeCount{Total: total, Ready: ready[pool]}
	}
}

func (a *answer) readAllocatable(inventory *Inventory) {
	for resource, value := range a.valuesBy("allocatable", "resource", maxMemoryBytes) {
		switch {
		case resource == "cpu" && value <= maxCores:
			inventory.CPUAllocatableMillis = new(int64(math.Round(value * 1000)))
		case resource == "memory":
			inventory.MemoryAllocatableMiB = new(int64(math.Round(value / (1 << 20))))
		case resource == "pods" && value <= maxPodSlots:
			inventory.PodsAllocatable = new(int32(math.Round(value)))
		default:
			a.reject("the answer has %v for allocatable %.20q, which cannot be true", value, resource)
		}
	}
}
