package report

import (
	"maps"
	"slices"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// namespaces returns a row for each namespace that has a series, by name, and only a
// project's own unless that is nil. Without a series we could only guess its name on the cluster.
func namespaces(current live.Current, project *live.Project) []*organizationv1.NamespaceUsage {
	n, pods := current.Usage.Namespaces, current.Usage.Pods.ByNamespace
	names := slices.Collect(maps.Keys(pods))
	for _, measure := range []shootmetrics.PerNamespace{
		n.Cores, n.MemoryBytes, n.ReceiveBytesPerSecond, n.TransmitBytesPerSecond,
		n.CoresRequested, n.CoresLimit, n.MemoryBytesRequested, n.MemoryBytesLimit,
	} {
		names = slices.AppendSeq(names, maps.Keys(measure))
	}
	slices.Sort(names)

	var rows []*organizationv1.NamespaceUsage
	for _, name := range slices.Compact(names) {
		if name == "" || (project != nil && !slices.Contains(project.Names, name)) {
			continue
		}
		in := func(measure shootmetrics.PerNamespace, per float64) *float64 {
			return scaled(sumIn(measure, []string{name}), per)
		}
		row := &organizationv1.NamespaceUsage{
			Namespace: &name, ClusterId: new(current.Cluster.ID.String()),
			CpuCores: in(n.Cores, 1), MemoryGib: in(n.MemoryBytes, gibibyte),
			CpuRequests: in(n.CoresRequested, 1), CpuLimits: in(n.CoresLimit, 1),
			MemoryRequestsGib: in(n.MemoryBytesRequested, gibibyte), MemoryLimitsGib: in(n.MemoryBytesLimit, gibibyte),
			NetworkReceiveMbS: in(n.ReceiveBytesPerSecond, megabyte), NetworkTransmitMbS: in(n.TransmitBytesPerSecond, megabyte),
		}
		if pods != nil {
			row.Pods = new(pods[name])
		}
		rows = append(rows, row)
	}
	return rows
}

// sumIn adds up a measure over namespaces. A nil measure is unknown.
func sumIn[N int32 | float64](measure map[string]N, names []string) *float64 {
	if measure == nil {
		return nil
	}
	var sum float64
	for _, name := range names {
		sum += float64(measure[name])
	}
	return &sum
}
