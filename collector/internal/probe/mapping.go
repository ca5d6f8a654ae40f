package probe

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// mapping shows what a collection would store, by way of the very same snapshot.
func (p Steps) mapping(contents fleet.Contents, found shootmetrics.Inventory) {
	mapped := inventory.Map(contents, found)
	projects := contents.ProjectNames()
	p.podSource(mapped.Snapshot)
	slices.SortFunc(contents.Pools, func(a, b fleet.Pool) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(contents.Namespaces, func(a, b fleet.Namespace) int { return cmp.Compare(a.NameOnCluster, b.NameOnCluster) })

	p.step(ok, "Pools", "%d nodes, %d ready", found.Nodes.Total, found.Nodes.Ready)
	unmatchedPools := maps.Clone(found.Pools)
	for _, pool := range contents.Pools {
		delete(unmatchedPools, pool.Worker)
		switch nodes, known := mapped.Pools[pool.ID]; {
		case known:
			p.detail("matched    %s (%s): %d nodes, %d ready", pool.Name, pool.Worker, nodes.Total, nodes.Ready)
		case found.Pools == nil:
			p.detail("unknown    %s (%s): the shoot does not export kube_node_labels for every node", pool.Name, pool.Worker)
		case found.Pools[pool.Worker].Total == 0 && mapped.NodesUnmatched > 0:
			p.detail("unknown    %s (%s): no node has this label, and %d have none that we can match", pool.Name, pool.Worker, mapped.NodesUnmatched)
		default:
			p.detail("unknown    %s (%s): another pool has the same worker name; rename one", pool.Name, pool.Worker)
		}
	}
	for _, worker := range slices.Sorted(maps.Keys(unmatchedPools)) {
		p.detail("unmatched  worker %q: %d nodes, which count in the total only", worker, unmatchedPools[worker].Total)
	}

	if contents.NamespaceProject != nil {
		p.named(mapped)
		return
	}
	if found.Pods.ByNamespace == nil {
		p.step(note, "Namespaces", "all %d are unknown, since this pod source cannot tell them apart", len(contents.Namespaces))
		return
	}
	p.step(ok, "Namespaces", "%d of %d are known", len(mapped.NamespacePods), len(contents.Namespaces))
	unmatched := maps.Clone(found.Pods.ByNamespace)
	for _, n := range contents.Namespaces {
		delete(unmatched, n.NameOnCluster)
		delete(unmatched, n.HashedName)
		if pods, known := mapped.NamespacePods[n.ID]; known {
			p.detail("matched    %s/%s (%s or %s): %d pods", projects[n.ProjectID], n.Name, n.NameOnCluster, n.HashedName, pods)
		} else {
			p.detail("unknown    %s/%s: its name on the cluster fits another namespace too; rename one", projects[n.ProjectID], n.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unmatched)) {
		p.detail("unmatched  %s: %d pods, which count in the total only", name, unmatched[name])
	}
}

// named shows the namespaces of a cluster whose source has no record of them.
func (p Steps) named(mapped fleet.Collection) {
	if mapped.Named == nil {
		p.step(note, "Namespaces", "unknown, since this pod source cannot tell them apart")
		return
	}
	p.step(ok, "Namespaces", "the answer names %d", mapped.Named.Count)
	for _, n := range mapped.Named.Rows {
		if n.Summed > 0 {
			p.detail("summed     %d more: %d pods", n.Summed, mapped.NamespacePods[n.ID])
		} else {
			p.detail("named      %s: %d pods", n.Name, mapped.NamespacePods[n.ID])
		}
	}
}

func (p Steps) podSource(snapshot fleet.Snapshot) {
	switch snapshot.PodsSource {
	case fleet.PodsUnknown:
		p.step(note, "Pod source", "none")
	case fleet.PodsFromKubelet:
		p.step(note, "Pod source", "kubelet: about %d pods", *snapshot.Pods)
	default:
		p.step(ok, "Pod source", "%s: %d pods", snapshot.PodsSource, *snapshot.Pods)
	}
	if snapshot.SourceReason != "" {
		p.detail("%s", snapshot.PodsAdvice())
	}
}
