package report

import (
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// Organization reports each cluster, and sums each measure over the clusters that know it.
func Organization(currents []live.Current) *organizationv1.GetOrgWorkloadMetricsResponse {
	response := &organizationv1.GetOrgWorkloadMetricsResponse{}
	var cpu, memory, pods *organizationv1.Usage
	for _, current := range currents {
		cluster := Cluster(current)
		row := &organizationv1.ClusterUsage{
			ClusterId: new(current.Cluster.ID.String()), ClusterName: &current.Cluster.Name,
			Cpu: cluster.GetTotals().GetCpu(), Memory: cluster.GetTotals().GetMemory(), Pods: cluster.GetTotals().GetPods(),
			MetricsUnavailable: cluster.MetricsUnavailable, Unavailable: cluster.Unavailable,
			PodsSource: cluster.PodsSource, ObservedAt: cluster.ObservedAt,
		}
		cpu = add(cpu, row.Cpu)
		memory = add(memory, row.Memory)
		pods = add(pods, row.Pods)
		response.Clusters = append(response.Clusters, row)
		response.Namespaces = append(response.Namespaces, cluster.Namespaces...)
		response.Unavailable = append(response.Unavailable, cluster.Unavailable...)
	}
	if cpu != nil || memory != nil || pods != nil {
		response.Totals = &organizationv1.UsageTotals{Cpu: cpu, Memory: memory, Pods: pods}
	}
	response.MetricsUnavailable = new(len(currents) > 0 && lacksAny(response.Totals))
	return response
}

// add keeps used and total over the same clusters: if one's capacity is unknown, so is the sum's.
func add(a, b *organizationv1.Usage) *organizationv1.Usage {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	sum := &organizationv1.Usage{Used: new(a.GetUsed() + b.GetUsed()), Unit: a.Unit}
	if a.Total != nil && b.Total != nil {
		sum.Total = new(a.GetTotal() + b.GetTotal())
	}
	return sum
}
