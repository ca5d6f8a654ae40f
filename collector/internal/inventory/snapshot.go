package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/uuid"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// Map puts a shoot's answer onto the cluster's contents by name. A pool or namespace
// whose count is unknown is left out, so its row ages past the cluster's.
func Map(contents fleet.Contents, found shootmetrics.Inventory) fleet.Collection {
	c := fleet.Collection{
		Snapshot: fleet.Snapshot{
			Nodes: new(found.Nodes.Total), NodesReady: new(found.Nodes.Ready), PodsSource: found.Pods.Source,
			PodsAllocatable: found.PodsAllocatable, CPUAllocatableM: found.CPUAllocatableMillis, MemoryAllocatableMi: found.MemoryAllocatableMiB,
			NodeFacts: found.NodeFacts,
		},
		NamespacePods: make(map[uuid.UUID]int32, len(contents.Namespaces)),
	}
	if c.PodsSource != fleet.PodsUnknown {
		c.Pods = new(found.Pods.Total)
	}
	switch state := found.Jobs.TenantMetrics; c.PodsSource {
	case fleet.PodsFromKubelet:
		c.SourceReason = sourceReasons[state]
		c.PodsNodesCovered = &found.Pods.Coverage.Covered
	case fleet.PodsUnknown:
		c.SourceReason = sourceReasons[state]
	case fleet.PodsFromKubeState:
		if state != shootmetrics.JobAbsent { // such a shoot needs no extension
			c.SourceReason = sourceReasons[state]
		}
	}

	c.Pools, c.NodesUnmatched = mapPools(contents.Pools, found)
	switch pods := found.Pods.ByNamespace; {
	case pods == nil:
	case contents.NamespaceProject != nil:
		c.Named, c.NamespacePods = nameNamespaces(*contents.NamespaceProject, pods)
	default:
		for _, n := range contents.Namespaces {
			if !n.Ambiguous {
				c.NamespacePods[n.ID] = pods[n.NameOnCluster] + pods[n.HashedName]
			}
		}
	}
	return c
}

var sourceReasons = map[shootmetrics.JobState]fleet.SourceReason{
	shootmetrics.JobAbsent: fleet.ExtensionAbsent, shootmetrics.JobDown: fleet.ExtensionDown, shootmetrics.JobTooOld: fleet.ExtensionTooOld,
	shootmetrics.JobEmpty: fleet.ExtensionEmpty, shootmetrics.JobFrozen: fleet.ExtensionFrozen,
}

// mapPools gives 0 to a pool without nodes only if no node could be its own under a name that we do not know.
func mapPools(pools []fleet.Pool, found shootmetrics.Inventory) (known map[uuid.UUID]fleet.NodeCount, unmatched int32) {
	// A worker name has 16 bits of hash, so two pools can share one.
	poolsNamed := make(map[string]int, len(pools))
	unmatched = found.Nodes.Total
	for _, pool := range pools {
		poolsNamed[pool.Worker]++
		if poolsNamed[pool.Worker] == 1 {
			unmatched -= found.Pools[pool.Worker].Total
		}
	}
	// Where the labels work, a node without one is in no pool.
	if unmatched < found.Nodes.Total {
		unmatched -= found.Pools[""].Total
	}

	known = make(map[uuid.UUID]fleet.NodeCount, len(pools))
	for _, pool := range pools {
		if nodes := found.Pools[pool.Worker]; poolsNamed[pool.Worker] == 1 && (nodes.Total > 0 || unmatched <= 0) {
			known[pool.ID] = nodes
		}
	}
	return known, max(0, unmatched)
}

// otherNamespaces names the row for the rest. No namespace can have this name.
const otherNamespaces = "(other)"

// nameNamespaces gives a row to each of the largest namespaces in an answer, and one to
// the rest. The answer is the shoot's own text, so what is no namespace's name goes there too.
func nameNamespaces(project uuid.UUID, byName map[string]int32) (*fleet.NamedNamespaces, map[uuid.UUID]int32) {
	row := func(name string) fleet.Namespace {
		return fleet.Namespace{ID: uuid.NewSHA1(project, []byte(name)), ProjectID: project, Name: name, NameOnCluster: name}
	}
	named := &fleet.NamedNamespaces{Count: int32(len(byName))}
	pods := map[uuid.UUID]int32{}
	rest := row(otherNamespaces)
	largestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(byName[b], byName[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(byName), largestFirst) {
		if len(named.Rows) < fleet.MaxNamespaces && len(validation.IsDNS1123Label(name)) == 0 {
			own := row(name)
			named.Rows = append(named.Rows, own)
			pods[own.ID] = byName[name]
		} else {
			rest.Summed++
			pods[rest.ID] += byName[name]
		}
	}
	if rest.Summed > 0 {
		named.Rows = append(named.Rows, rest)
	}
	return named, pods
}
