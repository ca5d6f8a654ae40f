package pages

import (
	"regexp"
	"strconv"
	"time"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/fleet"
)

// column is a column of a CSV file. An empty cell is unknown, never 0.
type column[Row any] struct {
	name  string
	value func(Row) string
}

var clusterColumns = []column[fleet.Cluster]{
	{"id", func(c fleet.Cluster) string { return c.ID.String() }},
	{"name", func(c fleet.Cluster) string { return text(c.Name) }},
	{"organization_id", func(c fleet.Cluster) string { return c.OrganizationID.String() }},
	{"organization", func(c fleet.Cluster) string { return text(c.OrganizationName) }},
	{"region", func(c fleet.Cluster) string { return text(c.Region) }},
	{"seed", func(c fleet.Cluster) string { return text(valueOf(c.Seed)) }},
	{"kubernetes_version", func(c fleet.Cluster) string { return version(valueOf(c.ShootVersion)) }},
	{"status", func(c fleet.Cluster) string { return string(c.Status) }},
	{"needs_attention_since", func(c fleet.Cluster) string { return instant(c.NeedsAttentionSince) }},
	{"stale", func(c fleet.Cluster) string { return strconv.FormatBool(c.Stale) }},
	{"observed", counted(func(c fleet.Cluster) string { return instant(c.Observed) })},
	{"nodes", counted(func(c fleet.Cluster) string { return whole(c.Nodes) })},
	{"nodes_ready", counted(func(c fleet.Cluster) string { return whole(c.NodesReady) })},
	{"pods", counted(func(c fleet.Cluster) string { return whole(c.Pods) })},
	{"pods_source", counted(func(c fleet.Cluster) string { return valueOf(c.PodsSource) })},
	{"pods_allocatable", counted(func(c fleet.Cluster) string { return whole(c.PodsAllocatable) })},
	{"cpu_allocatable_m", counted(func(c fleet.Cluster) string { return whole(c.CpuAllocatableM) })},
	{"memory_allocatable_mi", counted(func(c fleet.Cluster) string { return whole(c.MemoryAllocatableMi) })},
	{"autoscale_min", func(c fleet.Cluster) string { return ofPools(c, c.AutoscaleMin) }},
	{"autoscale_max", func(c fleet.Cluster) string { return ofPools(c, c.AutoscaleMax) }},
	{"projects", func(c fleet.Cluster) string { return whole(&c.Projects) }},
	{"namespaces", func(c fleet.Cluster) string { return whole(&c.Namespaces) }},
	{"last_error_kind", counted(func(c fleet.Cluster) string { return valueOf(c.LastErrorKind) })},
	{"last_error", counted(func(c fleet.Cluster) string { return text(valueOf(c.LastError)) })},
}

var organizationColumns = []column[fleet.Organization]{
	{"id", func(o fleet.Organization) string { return o.ID.String() }},
	{"name", func(o fleet.Organization) string { return text(o.Name) }},
	{"alias", func(o fleet.Organization) string { return text(o.Alias) }},
	{"listed_publicly", func(o fleet.Organization) string { return strconv.FormatBool(o.ListedPublicly) }},
	{"clusters", func(o fleet.Organization) string { return whole(&o.Clusters) }},
	{"clusters_needing_attention", func(o fleet.Organization) string { return whole(&o.NeedingAttention) }},
	{"clusters_stale", func(o fleet.Organization) string { return whole(&o.Stale) }},
	{"clusters_collection_failing", func(o fleet.Organization) string { return whole(&o.Failing) }},
	{"clusters_unmeasured", func(o fleet.Organization) string { return whole(new(o.Nodes.Missing())) }},
	{"oldest_observed", func(o fleet.Organization) string { return instant(o.OldestObserved) }},
	{"nodes", func(o fleet.Organization) string { return whole(o.Nodes.Value()) }},
	{"nodes_ready", func(o fleet.Organization) string { return whole(o.NodesReady.Value()) }},
	{"pods", func(o fleet.Organization) string { return whole(o.Pods.Value()) }},
	{"pods_exact", func(o fleet.Organization) string { return whole(&o.ExactPods) }},
	{"pods_allocatable", func(o fleet.Organization) string { return whole(o.PodsAllocatable.Value()) }},
	{"cpu_allocatable_m", func(o fleet.Organization) string { return whole(o.CPUMillicores.Value()) }},
	{"memory_allocatable_mi", func(o fleet.Organization) string { return whole(o.MemoryMebibytes.Value()) }},
	{"projects", func(o fleet.Organization) string { return whole(&o.Projects) }},
	{"namespaces", func(o fleet.Organization) string { return whole(&o.Namespaces) }},
	{"open_findings", func(o fleet.Organization) string { return whole(o.OpenFindings) }},
}

// counted leaves out a snapshot that has stopped moving, so that each column sums to its total.
func counted(value func(fleet.Cluster) string) func(fleet.Cluster) string {
	return func(c fleet.Cluster) string {
		if !c.Counted {
			return ""
		}
		return value(c)
	}
}

func ofPools(c fleet.Cluster, bound int64) string {
	if c.NodePools == 0 {
		return ""
	}
	return whole(&bound)
}

func whole[T int32 | int64](n *T) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(int64(*n), 10)
}

func instant(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

var (
	// What a spreadsheet would read as a formula, a number, a date or a truth value.
	// A leading apostrophe is here too, so that a reader can always strip one.
	notText = regexp.MustCompile(`(?i)^(?:[\t\r\n']|[\s\pZ]*[=+\-@＝＋－＠]|[\s\d.,:/%$€()e+-]*\d[\s\d.,:/%$€()e+-]*$|(?:true|false)$|` +
		`(?:\d+[ /-])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[ /-]?\d*$)`)
	fullVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)
)

// text puts an apostrophe before free text that a spreadsheet would not keep as it is.
func text(free string) string {
	if notText.MatchString(free) {
		return "'" + free
	}
	return free
}

func version(running string) string {
	if fullVersion.MatchString(running) {
		return running
	}
	return text(running)
}
