package pages

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// column is a column of a CSV file. An empty cell is unknown, never 0.
type column[Row any] struct {
	name  string
	value func(Row) string
}

var clusterColumns = []column[fleetstore.ClusterState]{
	{"id", func(c fleetstore.ClusterState) string { return c.ID.String() }},
	{"name", func(c fleetstore.ClusterState) string { return text(c.Name) }},
	{"organization_id", func(c fleetstore.ClusterState) string { return c.OrganizationID.String() }},
	{"organization", func(c fleetstore.ClusterState) string { return text(c.OrganizationName) }},
	{"region", func(c fleetstore.ClusterState) string { return text(fleet.OrZero(c.Region)) }},
	{"seed", func(c fleetstore.ClusterState) string { return text(fleet.OrZero(c.Seed)) }},
	{"kubernetes_version", func(c fleetstore.ClusterState) string { return version(fleet.OrZero(c.ShootVersion)) }},
	{"status", func(c fleetstore.ClusterState) string { return string(c.Status) }},
	{"needs_attention_since", func(c fleetstore.ClusterState) string { return instant(c.NeedsAttentionSince) }},
	{"stale", func(c fleetstore.ClusterState) string { return boolean(c.KnownStale()) }},
	{"observed", measured(func(c fleetstore.ClusterState) string { return instant(c.Observed) })},
	{"nodes", measured(func(c fleetstore.ClusterState) string { return whole(c.Nodes) })},
	{"nodes_ready", measured(func(c fleetstore.ClusterState) string { return whole(c.NodesReady) })},
	{"pods", measured(func(c fleetstore.ClusterState) string { return whole(c.Pods) })},
	{"pods_source", measured(func(c fleetstore.ClusterState) string { return string(c.PodsSource) })},
	{"pods_allocatable", measured(func(c fleetstore.ClusterState) string { return whole(c.PodsAllocatable) })},
	{"cpu_allocatable_m", measured(func(c fleetstore.ClusterState) string { return whole(c.CPUAllocatableM) })},
	{"memory_allocatable_mi", measured(func(c fleetstore.ClusterState) string { return whole(c.MemoryAllocatableMi) })},
	{"autoscale_min", func(c fleetstore.ClusterState) string { return ofPools(c, c.AutoscaleMin) }},
	{"autoscale_max", func(c fleetstore.ClusterState) string { return ofPools(c, c.AutoscaleMax) }},
	{"projects", func(c fleetstore.ClusterState) string { return whole(&c.Projects) }},
	{"namespaces", func(c fleetstore.ClusterState) string { return whole(c.Namespaces) }},
	{"last_error_kind", measured(func(c fleetstore.ClusterState) string { return string(c.LastErrorKind) })},
	{"last_error", measured(func(c fleetstore.ClusterState) string { return text(fleet.OrZero(c.LastError)) })},
	{"not_monitored", func(c fleetstore.ClusterState) string { return strconv.FormatBool(c.NotMonitored()) }},
	{"pods_source_reason", measured(func(c fleetstore.ClusterState) string { return string(c.SourceReason) })},
	{"pods_nodes_covered", measured(func(c fleetstore.ClusterState) string { return whole(c.PodsNodesCovered) })},
	{"cause", func(c fleetstore.ClusterState) string { return text(string(c.Cause)) }},
	{"owner", func(c fleetstore.ClusterState) string { return string(c.Cause.Owner()) }},
	{"cause_detail", func(c fleetstore.ClusterState) string { return text(c.Detail) }},
	{"muted", func(c fleetstore.ClusterState) string { return strconv.FormatBool(c.Muted) }},
	{"codes", func(c fleetstore.ClusterState) string {
		return joined(c.Report().Codes(), func(code fleet.Cause) string { return string(code) })
	}},
	{"conditions", func(c fleetstore.ClusterState) string {
		return joined(slices.Concat(c.Report().Conditions, c.Report().Constraints), func(c fleet.Condition) string { return c.Type })
	}},
	{"alerts", ofNodes(func(f fleet.NodeFacts) string { return joined(f.Alerts, func(a fleet.Alert) string { return a.Name }) })},
	{"alerts_incomplete", ofNodes(func(f fleet.NodeFacts) string { return strconv.FormatBool(f.AlertsIncomplete) })},
	{"images", func(c fleetstore.ClusterState) string {
		return joined(fleet.OrZero(c.Shoot).Workers, fleet.WorkerPool.FullImage)
	}},
	{"operating_systems", ofNodes(func(f fleet.NodeFacts) string { return joined(f.Systems, tallied) })},
	{"kubelet_versions", ofNodes(func(f fleet.NodeFacts) string { return joined(f.Kubelets, tallied) })},
	{"expires", func(c fleetstore.ClusterState) string {
		if c.NextExpiry == nil && c.Unpredictable {
			return "unknown"
		}
		return instant(c.NextExpiry)
	}},
	{"load_hour", ofLoad(func(l history.Load) string { return instant(&l.Hour) })},
	{"cpu_capacity_m", ofLoad(func(l history.Load) string { return millicores(&l.Capacity) })},
	{"memory_capacity_mi", ofLoad(func(l history.Load) string { return mebibytes(&l.Capacity) })},
	{"cpu_used_m", ofLoad(func(l history.Load) string { return millicores(l.Used) })},
	{"memory_used_mi", ofLoad(func(l history.Load) string { return mebibytes(l.Used) })},
	{"cpu_requested_m", ofLoad(func(l history.Load) string { return millicores(l.Requests) })},
	{"memory_requested_mi", ofLoad(func(l history.Load) string { return mebibytes(l.Requests) })},
	{"requests_at_least", ofLoad(func(l history.Load) string { return strconv.FormatBool(l.RequestsAtLeast) })},
	{"cpu_peak_m", ofLoad(func(l history.Load) string { return millicores(l.KnownPeak()) })},
	{"memory_peak_mi", ofLoad(func(l history.Load) string { return mebibytes(l.KnownPeak()) })},
	{"cpu_idle_m", ofLoad(func(l history.Load) string { return millicores(l.Idle()) })},
	{"memory_idle_mi", ofLoad(func(l history.Load) string { return mebibytes(l.Idle()) })},
	{"peak_coverage", ofLoad(func(l history.Load) string { return decimal(l.Coverage()) })},
	{"oversized", ofLoad(func(l history.Load) string { return boolean(l.Verdict()) })},
	{"pools_at_minimum", func(c fleetstore.ClusterState) string { return boolean(c.AllPoolsAtMinimum()) }},
}

// upgradeColumns are for a file that goes to a tenant, so they hold none of Gardener's own texts.
var upgradeColumns = []column[fleet.ClusterUpgrade]{
	{"cluster_id", func(u fleet.ClusterUpgrade) string { return u.ClusterID.String() }},
	{"cluster_name", func(u fleet.ClusterUpgrade) string { return text(u.ClusterName) }},
	{"organization_name", func(u fleet.ClusterUpgrade) string { return text(u.OrganizationName) }},
	{"pool", func(u fleet.ClusterUpgrade) string { return text(u.Pool) }},
	{"component", func(u fleet.ClusterUpgrade) string { return string(u.Component) }},
	{"image", func(u fleet.ClusterUpgrade) string { return text(u.Image) }},
	{"from_version", func(u fleet.ClusterUpgrade) string { return version(u.From) }},
	{"to_version", func(u fleet.ClusterUpgrade) string { return version(u.To) }},
	{"expires", func(u fleet.ClusterUpgrade) string { return instant(u.Expires) }},
	{"window_start", func(u fleet.ClusterUpgrade) string { return instant(u.WindowStart) }},
	{"window_end", func(u fleet.ClusterUpgrade) string { return instant(u.WindowEnd) }},
	{"minor_upgrade", func(u fleet.ClusterUpgrade) string {
		if u.To == "" {
			return ""
		}
		return strconv.FormatBool(u.Minor)
	}},
	{"obstacle", func(u fleet.ClusterUpgrade) string { return text(u.Obstacle) }},
	{"next_obstacle", func(u fleet.ClusterUpgrade) string { return text(u.NextObstructed().Obstacle) }},
	{"next_obstacle_window_start", func(u fleet.ClusterUpgrade) string { return instant(u.NextObstructed().WindowStart) }},
	{"next_minor_version", func(u fleet.ClusterUpgrade) string { return version(u.NextMinor().To) }},
	{"next_minor_window_start", func(u fleet.ClusterUpgrade) string { return instant(u.NextMinor().WindowStart) }},
}

func ofNodes(value func(fleet.NodeFacts) string) func(fleetstore.ClusterState) string {
	return measured(func(c fleetstore.ClusterState) string {
		if c.NodeFacts == nil {
			return ""
		}
		return value(*c.NodeFacts)
	})
}

func ofLoad(value func(history.Load) string) func(fleetstore.ClusterState) string {
	return func(c fleetstore.ClusterState) string {
		if c.Load == nil {
			return ""
		}
		return value(*c.Load)
	}
}

func millicores(amounts *history.Amounts) string {
	cpu, _ := amounts.Parts()
	return whole(cpu)
}

func mebibytes(amounts *history.Amounts) string {
	_, memory := amounts.Parts()
	return whole(memory)
}

func tallied(t fleet.Tally) string { return t.Value }

// joined puts several values into one cell, each once.
func joined[T any](items []T, value func(T) string) string {
	var values []string
	for _, item := range items {
		if v := value(item); v != "" && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return version(strings.Join(values, " | "))
}

var organizationColumns = []column[fleetstore.OrganizationSummary]{
	{"id", func(o fleetstore.OrganizationSummary) string { return o.ID.String() }},
	{"name", func(o fleetstore.OrganizationSummary) string { return text(o.Name) }},
	{"alias", func(o fleetstore.OrganizationSummary) string { return text(o.Alias) }},
	{"listed_publicly", func(o fleetstore.OrganizationSummary) string { return strconv.FormatBool(o.ListedPublicly) }},
	{"clusters", func(o fleetstore.OrganizationSummary) string { return whole(&o.Clusters) }},
	{"clusters_needing_attention", func(o fleetstore.OrganizationSummary) string { return whole(&o.NeedingAttention) }},
	{"clusters_stale", func(o fleetstore.OrganizationSummary) string { return whole(o.KnownStale()) }},
	{"clusters_collection_failing", func(o fleetstore.OrganizationSummary) string { return whole(&o.Failing) }},
	{"clusters_unmeasured", func(o fleetstore.OrganizationSummary) string { return whole(new(o.Nodes.Missing())) }},
	{"oldest_observed", func(o fleetstore.OrganizationSummary) string { return instant(o.OldestObserved) }},
	{"nodes", func(o fleetstore.OrganizationSummary) string { return whole(o.Nodes.Value()) }},
	{"nodes_ready", func(o fleetstore.OrganizationSummary) string { return whole(o.NodesReady.Value()) }},
	{"pods", func(o fleetstore.OrganizationSummary) string { return whole(o.Pods.Value()) }},
	{"pods_exact", func(o fleetstore.OrganizationSummary) string { return whole(o.ExactPods()) }},
	{"pods_allocatable", func(o fleetstore.OrganizationSummary) string { return whole(o.PodsAllocatable.Value()) }},
	{"cpu_allocatable_m", func(o fleetstore.OrganizationSummary) string { return whole(o.CPUMillicores.Value()) }},
	{"memory_allocatable_mi", func(o fleetstore.OrganizationSummary) string { return whole(o.MemoryMebibytes.Value()) }},
	{"projects", func(o fleetstore.OrganizationSummary) string { return whole(&o.Projects) }},
	{"namespaces", func(o fleetstore.OrganizationSummary) string { return whole(o.Namespaces.Value()) }},
	{"open_findings", func(o fleetstore.OrganizationSummary) string { return whole(o.OpenFindings) }},
	{"clusters_not_monitored", func(o fleetstore.OrganizationSummary) string { return whole(&o.NotMonitored) }},
	{"clusters_namespaces_unknown", func(o fleetstore.OrganizationSummary) string { return whole(new(o.Namespaces.Missing())) }},
	{"clusters_pods_unknown", func(o fleetstore.OrganizationSummary) string { return whole(new(o.Pods.Missing())) }},
	{"clusters_capacity_unknown", func(o fleetstore.OrganizationSummary) string { return whole(new(o.CapacityMissing())) }},
	{"unjudged_differences", func(o fleetstore.OrganizationSummary) string { return whole(o.Unjudged) }},
	{"cpu_used_m", func(o fleetstore.OrganizationSummary) string { return whole(o.UsedMillicores.Value()) }},
	{"memory_used_mi", func(o fleetstore.OrganizationSummary) string { return whole(o.UsedMebibytes.Value()) }},
	{"clusters_use_unknown", func(o fleetstore.OrganizationSummary) string { return whole(new(o.UsedMillicores.Missing())) }},
	{"growth_cores", func(o fleetstore.OrganizationSummary) string {
		if o.Growth.Cores() == nil {
			return ""
		}
		return decimal(*o.Growth.Cores())
	}},
	{"growth_clusters_left_out", func(o fleetstore.OrganizationSummary) string { return whole(&o.Growth.LeftOut) }},
}

// measured leaves out a snapshot that has stopped moving, so that each column sums to its total.
func measured(value func(fleetstore.ClusterState) string) func(fleetstore.ClusterState) string {
	return func(c fleetstore.ClusterState) string {
		if !c.Measured() {
			return ""
		}
		return value(c)
	}
}

func ofPools(c fleetstore.ClusterState, bound int64) string {
	if c.NodePools == 0 {
		return ""
	}
	return whole(&bound)
}
