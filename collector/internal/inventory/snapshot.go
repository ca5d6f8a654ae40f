package inventory

import (
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/kubename"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
)

// Snapshot maps a shoot's answer onto the cluster's rows by name. A pool or
// namespace whose count is unknown is left out, so its row ages past the cluster's.
func Snapshot(cluster Cluster, found shootmetrics.Inventory) store.SnapshotStoreParams {
	snapshot := store.SnapshotStoreParams{
		ClusterID:           cluster.ID,
		Observed:            cluster.Started,
		Nodes:               found.Nodes.Total,
		NodesReady:          found.Nodes.Ready,
		PodsAllocatable:     found.PodsAllocatable,
		CpuAllocatableM:     found.CPUAllocatableMillis,
		MemoryAllocatableMi: found.MemoryAllocatableMiB,
	}
	if found.Pods.Source != shootmetrics.SourceNone {
		snapshot.Pods, snapshot.PodsSource = new(found.Pods.Total), new(string(found.Pods.Source))
	}

	// A worker name has 16 bits of hash, so two pools can share one.
	poolsNamed := make(map[string]int, len(cluster.Pools))
	for _, pool := range cluster.Pools {
		poolsNamed[kubename.Worker(pool.Name)]++
	}
	for _, pool := range cluster.Pools {
		if worker := kubename.Worker(pool.Name); found.Pools != nil && poolsNamed[worker] == 1 {
			snapshot.PoolIds = append(snapshot.PoolIds, pool.ID)
			snapshot.PoolNodes = append(snapshot.PoolNodes, found.Pools[worker].Total)
			snapshot.PoolNodesReady = append(snapshot.PoolNodesReady, found.Pools[worker].Ready)
		}
	}

	ambiguous := kubename.Ambiguous(cluster.Namespaces)
	for _, namespace := range cluster.Namespaces {
		if pods, known := found.Pods.In(namespace); known && !ambiguous[namespace.ID] {
			snapshot.NamespaceIds = append(snapshot.NamespaceIds, namespace.ID)
			snapshot.NamespacePods = append(snapshot.NamespacePods, pods)
		}
	}
	return snapshot
}
