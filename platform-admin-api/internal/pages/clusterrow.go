package pages

import (
	"cmp"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/webui"
)

// clusterRow is a cluster as a list shows it.
type clusterRow struct {
	fleetstore.ClusterState
	Now   time.Time
	Badge badge
	// Adds is what the cluster adds to the totals, so that each column sums to its total.
	Adds measurements

	sizing *loadFigures
}

// measurements is the numbers of a snapshot, or dashes with their reasons.
type measurements struct {
	Nodes, NodesReady, Pods, PodsAllocatable, CPU, Memory template.HTML
}

func clusterRows(clusters []fleetstore.ClusterState, now time.Time) []*clusterRow {
	rows := make([]*clusterRow, len(clusters))
	for i, cluster := range clusters {
		rows[i] = newClusterRow(cluster, now)
	}
	return rows
}

func newClusterRow(c fleetstore.ClusterState, now time.Time) *clusterRow {
	row := &clusterRow{ClusterState: c, Now: now, Badge: statusBadge(c.Status, c.Stale, c.FailureKind() != "")}
	if c.NeedsAttention() && !c.Status.NeedsAttention() {
		row.Badge = badge{Text: capital(string(c.Status)) + ", needs attention", Tone: "bad"}
	}
	if len(row.Alerts()) > 0 || fleet.OrZero(row.Running().UnderPressure) > 0 {
		row.Badge = row.Badge.withWarnings()
	}
	if c.Measured() {
		row.Adds = lastMeasured(c)
		return row
	}
	none := figure(dash, "", c.WhyNotMeasured())
	row.Adds = measurements{none, none, none, none, none, none}
	return row
}

const namespacesUnknown = "Unknown: namespaces come from the exact pod count of an awake cluster, which needs the tenant-metrics extension."

func lastMeasured(c fleetstore.ClusterState) measurements {
	noSnapshot := c.WhyNoSnapshot()
	noCapacity := c.WhyCapacityUnknown()
	number := webui.Number[int32]
	m := measurements{
		Nodes: measurement(c.Nodes, number, noSnapshot), NodesReady: measurement(c.NodesReady, number, noSnapshot),
		Pods: measurement(c.Pods, number, c.WhyPodsInexact()), PodsAllocatable: measurement(c.PodsAllocatable, number, noCapacity),
		CPU: measurement(c.CPUAllocatableM, webui.Cores, noCapacity), Memory: measurement(c.MemoryAllocatableMi, webui.Memory, noCapacity),
	}
	if c.Pods != nil && !c.PodsSource.Exact() {
		m.Pods = figure("≈"+number(*c.Pods), "", c.PodsAdvice())
	}
	return m
}

// Running returns what its nodes say, or nothing if they are not measured.
func (c *clusterRow) Running() fleet.NodeFacts {
	if !c.Measured() {
		return fleet.NodeFacts{}
	}
	return fleet.OrZero(c.NodeFacts)
}

// Alerts returns those that are firing.
func (c *clusterRow) Alerts() []fleet.Alert { return c.Running().Alerts }

// Images returns those of its pools, each once.
func (c *clusterRow) Images() (images []string) {
	for _, pool := range fleet.OrZero(c.Shoot).Workers {
		if image := pool.FullImage(); image != "" && !slices.Contains(images, image) {
			images = append(images, image)
		}
	}
	return images
}

// TroubledBefore returns since when the cluster needs attention, if that is from before its present cause.
func (c *clusterRow) TroubledBefore() *time.Time {
	if c.CauseSince != nil && c.CauseSince.Sub(fleet.OrZero(c.NeedsAttentionSince)) < time.Minute {
		return nil
	}
	return c.NeedsAttentionSince
}

// NamespaceCount writes how many namespaces the cluster has.
func (c *clusterRow) NamespaceCount() template.HTML {
	return measurement(c.Namespaces, webui.Number[int32], c.WhyNoNamespaces())
}

// WhyNoNamespaces says why they are unknown, if they are.
func (c *clusterRow) WhyNoNamespaces() string {
	if c.Observed != nil && !c.Measured() {
		return namespacesUnknown
	}
	return c.WhyNamespaceUnknown(false, time.Time{})
}

// NotReady counts the nodes that are known not to be ready.
func (c *clusterRow) NotReady() int32 {
	if c.Nodes == nil || c.NodesReady == nil {
		return 0
	}
	return *c.Nodes - *c.NodesReady
}

// nodesBy writes how many of the nodes have each value, and how many are unknown.
func nodesBy(nodes int32, tallies []fleet.Tally) string {
	var parts []string
	for _, t := range tallies {
		parts = append(parts, webui.Number(t.Nodes)+" × "+t.Value)
	}
	if rest := fleet.Untallied(nodes, tallies); rest > 0 {
		parts = append(parts, webui.Number(rest)+" unknown")
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
