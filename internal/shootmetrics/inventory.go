package shootmetrics

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

const poolLabel = "label_worker_gardener_cloud_pool"

// No cluster exceeds these, so an answer that does is refused whole.
const (
	maxNodes       = 20_000
	maxCores       = maxNodes * 2048
	maxMemoryBytes = maxNodes * (64 << 40)
	maxPodSlots    = maxNodes * 10_000
)

// Inventory is what runs on one shoot at one instant. A nil field is unknown.
type Inventory struct {
	Nodes fleet.NodeCount
	// Pools is keyed by worker name, with "" for nodes in none. No node has a name that it lacks.
	Pools map[string]fleet.NodeCount

	CPUAllocatableMillis, MemoryAllocatableMiB *int64
	PodsAllocatable                            *int32

	Pods Pods
	Jobs Jobs
	// NodeFacts is nil where the numbers are made up.
	NodeFacts *fleet.NodeFacts
}

// ReadInventory makes one request. Classify its errors with promresolver.KindOf. With KindNoData, the result still holds Jobs.
func ReadInventory(ctx context.Context, target promresolver.Target) (inventory Inventory, err error) {
	if target.Shoot.Workerless {
		inventory = readWorkerless(ctx, target)
	} else {
		inventory, err = instant(ctx, target, inventoryQuery, (*answer).inventory)
	}
	if err == nil && target.Central && len(inventory.NodeFacts.Alerts) == 0 {
		inventory.NodeFacts.AlertsIncomplete = true
	}
	return inventory, err
}

// readWorkerless cannot fail, because nothing can run there whatever Prometheus says.
func readWorkerless(ctx context.Context, target promresolver.Target) Inventory {
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2) // the rest is for storing the result
		defer cancel()
	}
	found, err := instant(ctx, target, workerlessQuery, func(a *answer) (Inventory, error) {
		facts := a.nodeFacts(0)
		return Inventory{NodeFacts: facts}, a.err
	})
	inventory := emptyInventory()
	inventory.Pods = noPods()
	inventory.NodeFacts = found.NodeFacts
	if err != nil {
		unread := &fleet.Signals{Unread: text.Line(err.Error(), 300)}
		inventory.NodeFacts = &fleet.NodeFacts{UnderPressure: new(int32), Cordoned: new(int32), AlertsIncomplete: true, Signals: unread}
	}
	return inventory
}

var workerlessQuery = newInstantQuery(scope.controlPlaneParts, instantLimits(0, 0, 0))

// A namespace has its pods from two jobs, and a pool its nodes and its ready ones.
var inventoryQuery = newInstantQuery(scope.inventoryParts, instantLimits(2, 0, 2))

// InventoryQuery returns the PromQL that ReadInventory sends, for a Target's Matcher.
func InventoryQuery(matcher string) string { return join(scope(matcher).inventoryParts()) }

func (s scope) inventoryParts() []part {
	labels := func(matcher string) string { return s.selector("kube_node_labels", JobKubeState, poolLabel+matcher) }
	ready := fmt.Sprintf("max by(node)%s==1", fresh(s.readyNodes()))
	// Of a node's label sets, one that names a pool wins.
	onePerNode := s.ofNodes(fmt.Sprintf("(%s or on(node)group by(node)%s)", newest(labels(`!=""`)), fresh(labels(`=""`))))
	allocatable := s.ofNodes(fmt.Sprintf("max by(node,resource)(%s)",
		recent(s.selector("kube_node_status_allocatable", JobKubeState, `resource=~"cpu|memory|pods"`))))

	return append(slices.Concat(s.commonParts(), s.nodeFactParts(), s.controlPlaneParts()),
		part{"nodes_ready", "count" + s.ofNodes(ready)},
		part{"no_conditions", fmt.Sprintf("group%s unless group(%s)", s.nodes(), recent(s.readyNodes()))},
		part{"pool_nodes", fmt.Sprintf("count by(%s)%s", poolLabel, onePerNode)},
		part{"pool_nodes_ready", fmt.Sprintf("count by(%s)(%s and on(node)(%s))", poolLabel, onePerNode, ready)},
		// A sum that lacks a node is left out.
		part{"allocatable", fmt.Sprintf("sum by(resource)%[1]s and count by(resource)%[1]s==scalar(%s)", allocatable, countOf("node", s.nodes()))},
	)
}

// noPods is a workerless shoot's count. No job backs it, but it is exact, and this source is the one that says so.
func noPods() Pods { return Pods{Source: fleet.PodsFromKubeState, ByNamespace: map[string]int32{}} }

func emptyInventory() Inventory {
	return Inventory{
		Pools:                map[string]fleet.NodeCount{},
		CPUAllocatableMillis: new(int64), MemoryAllocatableMiB: new(int64), PodsAllocatable: new(int32),
	}
}

func (a *answer) inventory() (Inventory, error) {
	var inventory Inventory
	nodes, _ := a.count("nodes", maxNodes)
	if nodes == 0 {
		inventory = emptyInventory() // absent series mean zero only here
	}
	inventory.Nodes.Total = nodes
	inventory.Nodes.Ready, _ = a.count("nodes_ready", nodes)
	a.readPools(&inventory)
	a.readAllocatable(&inventory)
	inventory.NodeFacts = a.nodeFacts(nodes)
	inventory.NodeFacts.Signals.PoolNodes = poolNodes(inventory)
	inventory.Pods, inventory.Jobs = a.pods()
	if a.err != nil {
		return Inventory{}, a.err
	}
	if state := inventory.Jobs.KubeState; state != JobUp {
		return Inventory{Jobs: inventory.Jobs}, &promresolver.Error{Kind: KindNoData, Err: fmt.Errorf("the job %s is %s", JobKubeState, state)}
	}
	// One node may have no condition yet. If none has, the store drops them, and none would count as ready.
	if a.has("no_conditions") {
		return Inventory{Jobs: inventory.Jobs}, &promresolver.Error{Kind: KindNoData, Err: fmt.Errorf("the job %s has no kube_node_status_condition", JobKubeState)}
	}
	return inventory, nil
}

func (a *answer) readPools(inventory *Inventory) {
	totals, labelled := a.countsBy("pool_nodes", poolLabel, inventory.Nodes.Total)
	ready, _ := a.countsBy("pool_nodes_ready", poolLabel, inventory.Nodes.Ready)
	if labelled < inventory.Nodes.Total {
		return // a node without kube_node_labels may be in any pool
	}
	inventory.Pools = make(map[string]fleet.NodeCount, len(totals))
	for pool, total := range totals {
		if ready[pool] > total {
			a.reject("the answer has more ready nodes than nodes in a pool")
		}
		inventory.Pools[pool] = fleet.NodeCount{Total: total, Ready: ready[pool]}
	}
}

// poolNodes is nil if the nodes' pools are unknown. A shoot chooses these names, so there is a limit.
func poolNodes(inventory Inventory) map[string]int32 {
	unlabelled := inventory.Pools[""].Total
	if inventory.Pools == nil || len(inventory.Pools) > supportedPools || (unlabelled > 0 && unlabelled == inventory.Nodes.Total) {
		return nil
	}
	nodes := make(map[string]int32, len(inventory.Pools))
	for pool, count := range inventory.Pools {
		nodes[text.Name(pool)] = count.Total
	}
	return nodes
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
