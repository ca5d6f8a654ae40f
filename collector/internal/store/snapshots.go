package store

import (
	"context"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// putSnapshot reports whether it was written.
func (s *Store) putSnapshot(ctx context.Context, attempt Attempt, c fleet.Collection) (bool, error) {
	params := db.SnapshotStoreParams{
		ClusterID:           attempt.Cluster,
		Observed:            attempt.Started,
		Nodes:               c.Nodes,
		NodesReady:          c.NodesReady,
		NodesUnmatched:      c.NodesUnmatched,
		Pods:                c.Pods,
		PodsSource:          fleet.OrNil(string(c.PodsSource)),
		PodsSourceReason:    fleet.OrNil(string(c.SourceReason)),
		PodsNodesCovered:    c.PodsNodesCovered,
		PodsAllocatable:     c.PodsAllocatable,
		CPUAllocatableM:     c.CPUAllocatableM,
		MemoryAllocatableMi: c.MemoryAllocatableMi,
	}
	if facts := c.NodeFacts; facts != nil {
		params.NodeFacts = new(jsonText(facts))
		for _, kubelet := range facts.Kubelets {
			params.KubeletVersions = append(params.KubeletVersions, kubelet.Value)
		}
		if fleet.Untallied(*c.Nodes, facts.Kubelets) > 0 {
			params.KubeletVersions = append(params.KubeletVersions, "")
		}
	}
	for id, nodes := range c.Pools {
		params.PoolIds = append(params.PoolIds, id)
		params.PoolNodes = append(params.PoolNodes, nodes.Total)
		params.PoolNodesReady = append(params.PoolNodesReady, nodes.Ready)
	}
	for id, pods := range c.NamespacePods {
		params.NamespaceIds = append(params.NamespaceIds, id)
		params.NamespacePods = append(params.NamespacePods, pods)
	}
	return s.queries.SnapshotStore(ctx, params)
}

// HasRealSnapshots reports whether any was measured, and not invented.
func (s *Store) HasRealSnapshots(ctx context.Context) (bool, error) {
	found, err := s.queries.SnapshotAnyReal(ctx)
	return found, failed("look for real numbers", err)
}
