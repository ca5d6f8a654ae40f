package shootmetrics

import (
	"maps"
	"slices"
)

// PerNamespace is one measure by the namespace's name on the cluster. It is nil if the measure
// is unknown. A namespace that it lacks has 0, unless there are gaps: Usage.In tells the two apart.
type PerNamespace map[string]float64

// NamespaceUsage holds the measures that only the tenant jobs supply.
type NamespaceUsage struct {
	Cores, MemoryBytes                            PerNamespace
	ReceiveBytesPerSecond, TransmitBytesPerSecond PerNamespace
	CoresRequested, CoresLimit                    PerNamespace
	MemoryBytesRequested, MemoryBytesLimit        PerNamespace

	// Gaps holds for all namespaces. Doubts has the namespaces for which each of those holds as well.
	Gaps   Gaps
	Doubts [Doubts]map[string]bool
}

// Share is what some namespaces use and reserve together. A nil field is unknown.
type Share struct {
	Used, Requests, Limits                        Resources
	ReceiveBytesPerSecond, TransmitBytesPerSecond *float64
	Gaps                                          Gaps
}

// NamespaceNames returns, in order, those of which anything was seen.
func (u Usage) NamespaceNames() []string {
	n := u.Namespaces
	names := map[string]bool{}
	for name := range u.Pods.ByNamespace {
		names[name] = true
	}
	for _, measure := range []PerNamespace{
		n.Cores, n.MemoryBytes, n.ReceiveBytesPerSecond, n.TransmitBytesPerSecond, n.CoresRequested, n.CoresLimit, n.MemoryBytesRequested, n.MemoryBytesLimit,
	} {
		for name := range measure {
			names[name] = true
		}
	}
	for _, doubted := range n.Doubts {
		maps.Copy(names, doubted)
	}
	return slices.Sorted(maps.Keys(names))
}

// In sums the namespaces with these names on the cluster.
func (u Usage) In(names ...string) Share {
	n := u.Namespaces
	gaps := n.Gaps
	for doubt, doubted := range n.Doubts {
		gaps.Doubted[doubt] = slices.ContainsFunc(names, func(name string) bool { return doubted[name] })
	}
	partial := gaps.MemoryBytes.Partial()
	young := gaps.Doubted[Young]
	unseen := partial || gaps.Doubted[Sandboxed]
	reserved := func(cores, memory PerNamespace) Resources {
		return Resources{Cores: sumIn(cores, names, false), MemoryBytes: sumIn(memory, names, false)}
	}
	return Share{
		Used:     Resources{sumIn(n.Cores, names, unseen || young), sumIn(n.MemoryBytes, names, unseen), sumIn(u.Pods.ByNamespace, names, false)},
		Requests: reserved(n.CoresRequested, n.MemoryBytesRequested), Limits: reserved(n.CoresLimit, n.MemoryBytesLimit),
		ReceiveBytesPerSecond: sumIn(n.ReceiveBytesPerSecond, names, partial || young), TransmitBytesPerSecond: sumIn(n.TransmitBytesPerSecond, names, partial || young),
		Gaps: gaps,
	}
}

// sumIn adds up a measure. Where something was not seen, no series is not the same as 0.
func sumIn[N int32 | float64](measure map[string]N, names []string, unseen bool) *float64 {
	var total float64
	known := measure != nil && !unseen
	for _, name := range names {
		value, found := measure[name]
		total += float64(value)
		known = known || found
	}
	if !known {
		return nil
	}
	return &total
}

func idleNamespaces() NamespaceUsage {
	none := PerNamespace{}
	return NamespaceUsage{Cores: none, MemoryBytes: none, ReceiveBytesPerSecond: none, TransmitBytesPerSecond: none}
}

// containerUsage reads containerGroups and containerGapParts.
func (a *answer) containerUsage(jobs Jobs) NamespaceUsage {
	if a.withoutNodes(jobs) {
		return idleNamespaces()
	}
	gaps := a.containerGaps(jobs)
	if gaps.MemoryBytes.Covered == 0 {
		return NamespaceUsage{Gaps: Gaps{OldExtension: gaps.OldExtension}}
	}
	n := NamespaceUsage{Gaps: gaps, MemoryBytes: a.valuesBy("container_memory", "namespace", maxMemoryBytes)}
	n.Doubts[Young] = a.namesIn("young")
	n.Doubts[Sandboxed] = a.namesIn("sandboxed")
	// If there are containers and none has a counter, the store lacks that metric.
	rates := func(name string, limit float64) PerNamespace {
		if !a.has(name) && len(n.Doubts[Young]) == 0 && len(n.MemoryBytes) > 0 {
			return nil
		}
		return a.valuesBy(name, "namespace", limit)
	}
	n.Cores = rates("container_cpu", maxCores)
	n.ReceiveBytesPerSecond = rates("receive", maxBytesPerSecond)
	n.TransmitBytesPerSecond = rates("transmit", maxBytesPerSecond)
	return n
}
