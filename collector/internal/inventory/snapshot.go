package inventory

import (
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Map puts a shoot's answer onto the cluster's contents by name. A pool or namespace
// whose count is unknown is left out, so its row ages past the cluster's.
func Map(contents fleet.Contents, found shootmetrics.Inventory) fleet.Collection {
	c := fleet.Collection{
		Snapshot: fleet.Snapshot{
			Nodes: new(found.Nodes.Total), NodesReady: new(found.Nodes.Ready), PodsSource: fleet.PodSource(found.Pods.Source),
			PodsAllocatable: found.PodsAllocatable, CPUAllocatableM: found.CPUAllocatableMillis, MemoryAllocatableMi: found.MemoryAllocatableMiB,
		},
		Pools:         make(map[uuid.UUID]fleet.NodeCount, len(contents.Pools)),
		NamespacePods: make(map[uuid.UUID]int32, len(contents.Namespaces)),
	}
	if c.PodsSource != fleet.PodsUnknown {
		c.Pods = new(found.Pods.Total)
	}

	// A worker name has 16 bits of hash, so two pools can share one.
	poolsNamed := make(map[string]int, len(contents.Pools))
	for _, pool := range contents.Pools {
		poolsNamed[pool.Worker]++
	}
	for _, pool := range contents.Pools {
		if found.Pools != nil && poolsNamed[pool.Worker] == 1 {
			c.Pools[pool.ID] = fleet.NodeCount(found.Pools[pool.Worker])
		}
	}
	for _, n := range contents.Namespaces {
		if pods := found.Pods.ByNamespace; pods != nil && !n.Ambiguous {
			c.NamespacePods[n.ID] = pods[n.NameOnCluster] + pods[n.HashedName]
		}
	}
	return c
}
