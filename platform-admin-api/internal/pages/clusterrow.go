package pages

import (
	"html/template"
	"time"

	"github.com/fleetview-dev/fleetview/common/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/fleet"
)

// clusterRow is a cluster as a list shows it.
type clusterRow struct {
	fleet.Cluster
	Now   time.Time
	Badge badge
	// Adds is what the cluster adds to the totals, so that each column sums to its total.
	Adds measurements
}

// measurements is the numbers of a snapshot, or dashes with their reasons.
type measurements struct {
	Nodes, NodesReady, Pods, PodsAllocatable, CPU, Memory template.HTML
}

func clusterRows(clusters []fleet.Cluster, now time.Time) []*clusterRow {
	rows := make([]*clusterRow, len(clusters))
	for i, cluster := range clusters {
		rows[i] = newClusterRow(cluster, now)
	}
	return rows
}

func newClusterRow(c fleet.Cluster, now time.Time) *clusterRow {
	row := &clusterRow{Cluster: c, Now: now, Badge: statusBadge(c.Status, c.Stale, c.FailureKind != nil)}
	if c.Counted {
		row.Adds = lastMeasured(c)
	} else {
		none := figure(dash, "", "Not counted: only ready, awake clusters are collected. Its page has the last known numbers.")
		row.Adds = measurements{none, none, none, none, none, none}
	}
	return row
}

// Source explains where the pod count comes from.
func (c *clusterRow) Source() explanation { return explainSource(valueOf(c.PodsSource)) }

// WhyUnknown says why the snapshot lacks a number, and what to do about it.
func (c *clusterRow) WhyUnknown() string { return whyUnknown(c.Cluster) }

func whyUnknown(c fleet.Cluster) string {
	switch {
	case c.Observed != nil:
		return "Pods are unknown: the shoot's Prometheus has no usable series for them. Enable the tenant-metrics extension on the shoot."
	case c.FailureKind != nil:
		return "Never collected. " + explainFailure(*c.FailureKind).Advice
	case !c.Counted:
		return "Never collected: only ready, awake clusters are."
	}
	return "Not collected yet. If this lasts longer than one inventory interval, check that the collector runs."
}

func lastMeasured(c fleet.Cluster) measurements {
	why, number := whyUnknown(c), webui.Number[int32]
	m := measurements{
		Nodes: measurement(c.Nodes, number, why), NodesReady: measurement(c.NodesReady, number, why),
		Pods: measurement(c.Pods, number, why), PodsAllocatable: measurement(c.PodsAllocatable, number, why),
		CPU: measurement(c.CpuAllocatableM, webui.Cores, why), Memory: measurement(c.MemoryAllocatableMi, webui.Memory, why),
	}
	if source := valueOf(c.PodsSource); c.Pods != nil && !fleet.ExactSource(source) {
		m.Pods = figure("≈"+number(*c.Pods), "", explainSource(source).Advice)
	}
	return m
}

// NotReady counts the nodes that are known not to be ready.
func (c *clusterRow) NotReady() int32 {
	if c.Nodes == nil || c.NodesReady == nil {
		return 0
	}
	return *c.Nodes - *c.NodesReady
}
