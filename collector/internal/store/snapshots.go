package store

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// collected is an attempt that has succeeded.
type collected struct {
	attempt    Attempt
	collection fleet.Collection
}

// snapshotRow goes to PostgreSQL as JSON, which unlike an array can carry NULL and lists.
type snapshotRow struct {
	ClusterID           uuid.UUID        `json:"cluster_id"`
	Observed            time.Time        `json:"observed"`
	Nodes               *int32           `json:"nodes"`
	NodesReady          *int32           `json:"nodes_ready"`
	NodesUnmatched      int32            `json:"nodes_unmatched"`
	Pods                *int32           `json:"pods"`
	PodsSource          string           `json:"pods_source,omitempty"`
	PodsSourceReason    string           `json:"pods_source_reason,omitempty"`
	PodsNodesCovered    *int32           `json:"pods_nodes_covered"`
	PodsAllocatable     *int32           `json:"pods_allocatable"`
	CPUAllocatableM     *int64           `json:"cpu_allocatable_m"`
	MemoryAllocatableMi *int64           `json:"memory_allocatable_mi"`
	NodeFacts           *fleet.NodeFacts `json:"node_facts"`
	KubeletVersions     []string         `json:"kubelet_versions"`
}

func snapshotRowOf(attempt Attempt, c fleet.Collection) snapshotRow {
	row := snapshotRow{
		ClusterID: attempt.Cluster, Observed: attempt.Started, Nodes: c.Nodes, NodesReady: c.NodesReady, NodesUnmatched: c.NodesUnmatched,
		Pods: c.Pods, PodsSource: string(c.PodsSource), PodsSourceReason: string(c.SourceReason), PodsNodesCovered: c.PodsNodesCovered,
		PodsAllocatable: c.PodsAllocatable, CPUAllocatableM: c.CPUAllocatableM, MemoryAllocatableMi: c.MemoryAllocatableMi, NodeFacts: c.NodeFacts,
	}
	for _, kubelet := range fleet.OrZero(c.NodeFacts).Kubelets {
		row.KubeletVersions = append(row.KubeletVersions, kubelet.Value)
	}
	if c.NodeFacts != nil && fleet.Untallied(*c.Nodes, c.NodeFacts.Kubelets) > 0 {
		row.KubeletVersions = append(row.KubeletVersions, "")
	}
	return row
}

// putSnapshots reports for each whether it was written.
func (s *Store) putSnapshots(ctx context.Context, all []collected) (written []bool, err error) {
	var params db.SnapshotStoreParams
	rows := make([]snapshotRow, len(all))
	for i, c := range all {
		rows[i] = snapshotRowOf(c.attempt, c.collection)
		for id, nodes := range c.collection.Pools {
			params.PoolClusters, params.PoolIds = append(params.PoolClusters, c.attempt.Cluster), append(params.PoolIds, id)
			params.PoolNodes, params.PoolNodesReady = append(params.PoolNodes, nodes.Total), append(params.PoolNodesReady, nodes.Ready)
		}
		for id, pods := range c.collection.NamespacePods {
			params.NamespaceClusters, params.NamespaceIds = append(params.NamespaceClusters, c.attempt.Cluster), append(params.NamespaceIds, id)
			params.NamespacePods = append(params.NamespacePods, pods)
		}
	}
	params.Snapshots = jsonText(rows)
	stored, err := s.queries.SnapshotStore(ctx, params)
	for _, row := range rows {
		written = append(written, slices.Contains(stored, row.ClusterID))
	}
	return written, err
}

// HasRealSnapshots reports whether any was measured, and not invented.
func (s *Store) HasRealSnapshots(ctx context.Context) (bool, error) {
	found, err := s.queries.SnapshotAnyReal(ctx)
	return found, failed("look for real numbers", err)
}
