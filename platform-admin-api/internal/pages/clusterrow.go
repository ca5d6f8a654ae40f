package pages

import (
	"html/template"
	"time"

	"github.com/fleetview-dev/fleetview/common/webui"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// clusterRow is a cluster as a list shows it.
type clusterRow struct {
	fleet.ClusterState
	Now   time.Time
	Badge badge
	// Adds is what the cluster adds to the totals, so that each column sums to its total.
	Adds measurements
}

// measurements is the numbers of a snapshot, or dashes with their reasons.
type measurements struct {
	Nodes, NodesReady, Pods, PodsAllocatable, CPU, Memory template.HTML
}

func clusterRows(clusters []fleet.ClusterState, now time.Time) []*clusterRow {
	rows := make([]*clusterRow, len(clusters))
	for i, cluster := range clusters {
		rows[i] = newClusterRow(cluster, now)
	}
	return rows
}

func newClusterRow(c fleet.ClusterState, now time.Time) *clusterRow {
	row := &clusterRow{ClusterState: c, Now: now, Badge: statusBadge(c.Status, c.Stale, c.FailureKind() != "")}
	if c.Measured() {
		row.Adds = lastMeasured(c)
		return row
	}
	none := figure(dash, "", "Not counted: "+notCounted+" Its page has the last known numbers.")
	if c.Counted {
		none = figure(dash, "", notMonitored)
	}
	row.Adds = measurements{none, none, none, none, none, none}
	return row
}

const (
	notCounted   = "a cluster is collected only once its Shoot has been created, and while that is awake."
	notMonitored = "Not monitored: its Shoot's purpose is testing, for which Gardener runs no Prometheus."

	namespacesUnknown = "Unknown: namespaces come from the exact pod count of an awake cluster, which needs the tenant-metrics extension."
)

// WhyUnknown says why the snapshot lacks a number, and what to do about it.
func (c *clusterRow) WhyUnknown() string { return whyUnknown(c.ClusterState) }

func whyUnknown(c fleet.ClusterState) string {
	switch {
	case c.NotMonitored():
		return notMonitored
	case c.Observed != nil:
		return "Pods are unknown: the shoot's Prometheus has no usable series for them. Enable the tenant-metrics extension on the shoot."
	case c.FailureKind() != "":
		return "Never collected. " + c.FailureKind().Explain().Advice
	case !c.Counted:
		return "Never collected: " + notCounted
	}
	return "Not collected yet. If this lasts longer than one inventory interval, check that the collector runs."
}

func lastMeasured(c fleet.ClusterState) measurements {
	why, number := whyUnknown(c), webui.Number[int32]
	m := measurements{
		Nodes: measurement(c.Nodes, number, why), NodesReady: measurement(c.NodesReady, number, why),
		Pods: measurement(c.Pods, number, why), PodsAllocatable: measurement(c.PodsAllocatable, number, why),
		CPU: measurement(c.CPUAllocatableM, webui.Cores, why), Memory: measurement(c.MemoryAllocatableMi, webui.Memory, why),
	}
	if c.Pods != nil && !c.PodsSource.Exact() {
		m.Pods = figure("≈"+number(*c.Pods), "", c.PodsSource.Explain().Advice)
	}
	return m
}

// NamespaceCount writes how many namespaces the cluster has.
func (c *clusterRow) NamespaceCount() template.HTML {
	return measurement(c.Namespaces, webui.Number[int32], c.WhyNoNamespaces())
}

// WhyNoNamespaces says why they are unknown, if they are.
func (c *clusterRow) WhyNoNamespaces() string {
	if c.Observed == nil {
		return c.WhyUnknown()
	}
	return namespacesUnknown
}

// NotReady counts the nodes that are known not to be ready.
func (c *clusterRow) NotReady() int32 {
	if c.Nodes == nil || c.NodesReady == nil {
		return 0
	}
	return *c.Nodes - *c.NodesReady
}
