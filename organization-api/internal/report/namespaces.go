package report

import (
	"maps"
	"slices"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// visible returns the names in order, and only a project's own unless that is nil.
func visible(names []string, project *live.Project) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return name == "" || (project != nil && !slices.Contains(project.Names, name))
	})
}

// namespaces returns a row for each namespace that has a series. Without one we could only guess its name on the cluster.
func namespaces(current live.Current, project *live.Project) []*organizationv1.NamespaceUsage {
	var rows []*organizationv1.NamespaceUsage
	for _, name := range visible(current.Usage.NamespaceNames(), project) {
		share := current.Usage.In(name)
		row := &organizationv1.NamespaceUsage{
			Namespace: &name, ClusterId: new(current.Cluster.ID.String()),
			CpuCores: share.Used.Cores, MemoryGib: scaled(share.Used.MemoryBytes, gibibyte),
			CpuRequests: share.Requests.Cores, CpuLimits: share.Limits.Cores,
			MemoryRequestsGib: scaled(share.Requests.MemoryBytes, gibibyte), MemoryLimitsGib: scaled(share.Limits.MemoryBytes, gibibyte),
			NetworkReceiveMbS: scaled(share.ReceiveBytesPerSecond, megabyte), NetworkTransmitMbS: scaled(share.TransmitBytesPerSecond, megabyte),
		}
		if share.Used.Pods != nil {
			row.Pods = new(int32(*share.Used.Pods))
		}
		rows = append(rows, row)
	}
	return rows
}

// explain lists the causes for the current numbers: those of the totals, and then those of capacity and namespaces.
func explain(current live.Current, project *live.Project, totals ...need) []*organizationv1.Unavailable {
	u := current.Usage
	n := current.Usage.Namespaces
	c := causes{cluster: current.Cluster, reason: current.Reason, jobs: u.Jobs}
	hasNetwork := n.ReceiveBytesPerSecond != nil && n.TransmitBytesPerSecond != nil
	c.check(totals...)
	c.check(need{measure: measureCapacity, job: shootmetrics.JobKubeState, met: u.Capacity.Cores != nil && u.Capacity.MemoryBytes != nil && u.Capacity.Pods != nil})
	if current.Abridged {
		c.reason = live.TooLarge
	}
	c.check(
		need{measureNetwork, shootmetrics.JobTenantCadvisor, hasNetwork, n.Gaps.Network},
		need{measure: measureNamespacePods, job: shootmetrics.JobTenantMetrics, met: u.Pods.ByNamespace != nil},
		need{measureNamespaceUsage, shootmetrics.JobTenantCadvisor, n.Cores != nil && n.MemoryBytes != nil, n.Gaps.Cores},
		need{measure: measureNamespaceRequests, job: shootmetrics.JobTenantMetrics, met: n.CoresRequested != nil},
	)

	for doubt := range shootmetrics.Doubts {
		names := visible(slices.Collect(maps.Keys(n.Doubts[doubt])), project)
		if len(names) == 0 {
			continue
		}
		if project != nil {
			c.doubt(doubt, n.Gaps.Cores, names, doubts[doubt].ofTotals...)
		}
		c.doubt(doubt, n.Gaps.Cores, names, doubts[doubt].measures...)
	}
	if n.Gaps.OldExtension {
		c.oldExtension()
	}
	if n.Gaps.HostTraffic && hasNetwork {
		c.hostTraffic()
	}
	if n.Gaps.OtherInterfaces && hasNetwork {
		c.otherInterfaces()
	}
	return c.list
}
