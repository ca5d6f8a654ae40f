// Package mockmetrics invents a cluster's numbers from its rows, for
// PROMETHEUS_URL=mock. The same rows always give the same numbers.
package mockmetrics

import (
	"hash/fnv"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/kubename"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// Every invented node has this size.
const (
	nodeCPUMillis = 4000
	nodeMemoryMiB = 16 << 10
	nodePodSlots  = 110
)

const maxPodsPerNamespace = 20

// Inventory gives each pool its autoscale_min in ready nodes, and each namespace a hash of its name in pods.
func Inventory(pools []fleet.Pool, namespaces []kubename.Namespace) shootmetrics.Inventory {
	inventory := shootmetrics.Inventory{
		Pools: make(map[string]fleet.NodeCount, len(pools)),
		Pods:  shootmetrics.Pods{Source: fleet.PodsFromMock, ByNamespace: make(map[string]int32, len(namespaces))},
	}
	var nodes int32
	for _, pool := range pools {
		count := max(0, pool.AutoscaleMin)
		inventory.Pools[pool.Worker] = fleet.NodeCount{Total: count, Ready: count}
		nodes += count
	}
	inventory.Nodes = fleet.NodeCount{Total: nodes, Ready: nodes}
	inventory.CPUAllocatableMillis = new(int64(nodes) * nodeCPUMillis)
	inventory.MemoryAllocatableMiB = new(int64(nodes) * nodeMemoryMiB)
	inventory.PodsAllocatable = new(nodes * nodePodSlots)

	for _, namespace := range namespaces {
		pods := 1 + int32(hash(namespace.Name)%maxPodsPerNamespace)
		inventory.Pods.ByNamespace[namespace.Readable()] += pods
		inventory.Pods.Total += pods
	}
	return inventory
}

func hash(text string) uint32 {
	digest := fnv.New32a()
	_, _ = digest.Write([]byte(text)) // never fails
	return digest.Sum32()
}
