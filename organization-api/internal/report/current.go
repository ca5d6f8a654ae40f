// Package report turns what clusters answered into the API's messages. It is
// pure, and keeps one rule: what was not measured is unset, with a reason.
package report

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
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
		Totals:             totals(u.Used, u.Capacity),
		Namespaces:         namespaces(current, nil),
		MetricsUnavailable: new(u.Used.Pods == nil),
		ObservedAt:         observed(current),
		Unavailable: explain(current.Cluster, current.Obstacle, append([]need{
			{measureCPU, shootmetrics.JobNodeExporter, u.Used.Cores != nil},
			{measureMemory, shootmetrics.JobNodeExporter, u.Used.MemoryBytes != nil},
			{measurePods, shootmetrics.JobKubelet, u.Used.Pods != nil},
		}, sharedNeeds(u)...)),
	}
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
	u := current.Usage
	used := shootmetrics.Resources{
		Cores: sumIn(u.Namespaces.Cores, project.Names), MemoryBytes: sumIn(u.Namespaces.MemoryBytes, project.Names),
		Pods: sumIn(u.Pods.ByNamespace, project.Names),
	}
	podsKnown := used.Pods != nil && len(project.Names) > 0
	response := &organizationv1.GetProjectWorkloadMetricsResponse{
		Totals:             totals(used, u.Capacity),
		Namespaces:         namespaces(current, project),
		MetricsUnavailable: new(!podsKnown),
		ObservedAt:         observed(current),
		Unavailable: explain(current.Cluster, current.Obstacle, append([]need{
			{measureCPU, shootmetrics.JobTenantCadvisor, used.Cores != nil},
			{measureMemory, shootmetrics.JobTenantCadvisor, used.MemoryBytes != nil},
			{measurePods, shootmetrics.JobTenantMetrics, used.Pods != nil},
		}, sharedNeeds(u)...)),
	}
	if podsKnown {
		response.PodsSource = new(string(u.Pods.Source))
	}
	if project.Ambiguous {
		response.Totals = nil
		response.Unavailable = append(response.Unavailable,
			explain(current.Cluster, live.Ambiguous, []need{{measure: measureCPU}, {measure: measureMemory}, {measure: measurePods}})...)
	}
	return response
}

func observed(current live.Current) *timestamppb.Timestamp {
	if current.Obstacle != live.None {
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
