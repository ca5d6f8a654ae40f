package probe

import (
	"maps"
	"slices"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/common/kubename"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
)

// mapping shows what a collection would store, by way of the very same snapshot.
func (p Probe) mapping(cluster inventory.Cluster, found shootmetrics.Inventory) {
	p.podSource(found)
	snapshot := inventory.Snapshot(cluster, found)

	p.step(ok, "Pools", "%d nodes, %d ready", found.Nodes.Total, found.Nodes.Ready)
	unmatchedPools := maps.Clone(found.Pools)
	for _, pool := range cluster.Pools {
		worker := kubename.Worker(pool.Name)
		delete(unmatchedPools, worker)
		switch i := slices.Index(snapshot.PoolIds, pool.ID); {
		case i >= 0:
			p.detail("matched    %s (%s): %d nodes, %d ready", pool.Name, worker, snapshot.PoolNodes[i], snapshot.PoolNodesReady[i])
		case found.Pools == nil:
			p.detail("unknown    %s (%s): the shoot exports no kube_node_labels", pool.Name, worker)
		default:
			p.detail("unknown    %s (%s): another pool has the same worker name; rename one", pool.Name, worker)
		}
	}
	for _, worker := range slices.Sorted(maps.Keys(unmatchedPools)) {
		p.detail("unmatched  worker %q: %d nodes, which count in the total only", worker, unmatchedPools[worker].Total)
	}

	if found.Pods.ByNamespace == nil {
		p.step(note, "Namespaces", "all %d are unknown, since this pod source cannot tell them apart", len(cluster.Namespaces))
		return
	}
	p.step(ok, "Namespaces", "%d of %d are known", len(snapshot.NamespaceIds), len(cluster.Namespaces))
	unmatched := maps.Clone(found.Pods.ByNamespace)
	for _, namespace := range cluster.Namespaces {
		delete(unmatched, namespace.Readable())
		delete(unmatched, namespace.Hashed())
		if i := slices.Index(snapshot.NamespaceIds, namespace.ID); i >= 0 {
			p.detail("matched    %s/%s (%s or %s): %d pods", namespace.Project, namespace.Name, namespace.Readable(), namespace.Hashed(), snapshot.NamespacePods[i])
		} else {
			p.detail("unknown    %s/%s: its name on the cluster fits another namespace too; rename one", namespace.Project, namespace.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unmatched)) {
		p.detail("unmatched  %s: %d pods, which count in the total only", name, unmatched[name])
	}
}

func (p Probe) podSource(found shootmetrics.Inventory) {
	switch found.Pods.Source {
	case shootmetrics.SourceNone:
		p.step(note, "Pod source", "none: no kubelet reports, so pods are unknown")
	case shootmetrics.SourceKubelet:
		p.step(note, "Pod source", "kubelet: about %d pods, without those that are unscheduled or on an unreachable node", found.Pods.Total)
	default:
		p.step(ok, "Pod source", "%s: %d pods", found.Pods.Source, found.Pods.Total)
		return
	}
	if found.Jobs.TenantMetrics == shootmetrics.JobAbsent {
		p.detail("For exact counts per namespace, install the tenant-metrics extension.")
	} else {
		p.detail("For exact counts, check the tenant-metrics pod in the control-plane namespace, and its sample limit.")
	}
}
