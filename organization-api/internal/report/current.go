// Package report turns what clusters answered into the API's messages. It is
// pure, and keeps one rule: what was not measured is unset, what was
// measured in part is a lower bound, and both have a reason.
package report

import (
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

const (
	gibibyte = 1 << 30
	megabyte = 1e6
)

// Cluster reports one cluster's current numbers.
func Cluster(current live.Current) *organizationv1.GetClusterWorkloadMetricsResponse {
	u := current.Usage
	response := &organizationv1.GetClusterWorkloadMetricsResponse{
		Totals:     totals(u.Used, u.Capacity),
		Namespaces: namespaces(current, nil),
		ObservedAt: observed(current),
		Unavailable: explain(current, nil,
			need{measureCPU, shootmetrics.JobNodeExporter, u.Used.Cores != nil, u.Gaps.Cores},
			need{measureMemory, shootmetrics.JobNodeExporter, u.Used.MemoryBytes != nil, u.Gaps.MemoryBytes},
			need{measurePods, shootmetrics.JobKubelet, u.Used.Pods != nil, u.Gaps.Pods}),
	}
	response.MetricsUnavailable = new(lacksAny(response.Totals))
	if u.Used.Pods != nil {
		response.PodsSource = new(string(u.Pods.Source))
	}
	for _, node := range u.Nodes {
		used := totals(node.Used, node.Capacity)
		response.Nodes = append(response.Nodes, &organizationv1.NodeUsage{
			Node: &node.Name, Cpu: used.GetCpu(), Memory: used.GetMemory(), Pods: used.GetPods(),
		})
	}
	return response
}

// Project reports a project's share of its cluster's current numbers.
func Project(project *live.Project, currents []live.Current) *organizationv1.GetProjectWorkloadMetricsResponse {
	if project.Empty() {
		return &organizationv1.GetProjectWorkloadMetricsResponse{MetricsUnavailable: new(false)}
	}
	current := currents[0]
	if current.Abridged { // a project's totals are those of its namespaces
		current = live.Current{Cluster: current.Cluster, Reason: live.TooLarge}
	}
	u := current.Usage
	used := u.In(project.Names...).Used
	n := u.Namespaces
	podsKnown := used.Pods != nil && len(project.Names) > 0
	response := &organizationv1.GetProjectWorkloadMetricsResponse{
		Totals:     totals(used, u.Capacity),
		Namespaces: namespaces(current, project),
		ObservedAt: observed(current),
		Unavailable: explain(current, project,
			need{measureCPU, shootmetrics.JobTenantCadvisor, n.Cores != nil, n.Gaps.Cores},
			need{measureMemory, shootmetrics.JobTenantCadvisor, n.MemoryBytes != nil, n.Gaps.MemoryBytes},
			need{measure: measurePods, job: shootmetrics.JobTenantMetrics, met: used.Pods != nil}),
	}
	if podsKnown {
		response.PodsSource = new(string(u.Pods.Source))
	}
	if project.Ambiguous {
		ambiguous := causes{cluster: current.Cluster, reason: live.Ambiguous}
		ambiguous.check(need{measure: measureCPU}, need{measure: measureMemory}, need{measure: measurePods})
		response.Totals = nil
		response.Unavailable = append(response.Unavailable, ambiguous.list...)
	}
	response.MetricsUnavailable = new(!podsKnown || lacksAny(response.Totals))
	return response
}

// lacksAny decides metrics_unavailable, without which Fundament's console draws an unset number as 0.
func lacksAny(t *organizationv1.UsageTotals) bool {
	return slices.ContainsFunc([]*organizationv1.Usage{t.GetCpu(), t.GetMemory(), t.GetPods()}, func(u *organizationv1.Usage) bool { return u == nil || u.Total == nil })
}

func observed(current live.Current) *timestamppb.Timestamp {
	if current.Reason != live.None {
		return nil
	}
	return timestamppb.New(current.Observed)
}

func totals(used, capacity shootmetrics.Resources) *organizationv1.UsageTotals {
	if used == (shootmetrics.Resources{}) {
		return nil
	}
	return &organizationv1.UsageTotals{
		Cpu:    usage(used.Cores, capacity.Cores, 1, "cores"),
		Memory: usage(used.MemoryBytes, capacity.MemoryBytes, gibibyte, "GiB"),
		Pods:   usage(used.Pods, capacity.Pods, 1, "pods"),
	}
}

func usage(used, total *float64, per float64, unit string) *organizationv1.Usage {
	if used == nil {
		return nil
	}
	return &organizationv1.Usage{Used: scaled(used, per), Total: scaled(total, per), Unit: &unit}
}

func scaled(value *float64, per float64) *float64 {
	if value == nil {
		return nil
	}
	return new(*value / per)
}
