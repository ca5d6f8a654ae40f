package columns

import (
	"slices"
	"strconv"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

type organization = fleetstore.OrganizationSummary

var organizationTable = table[organization]{
	name: "organizations",
	columns: Organizations.only("name", "clusters", "clusters_needing_attention", "clusters_stale", "clusters_collection_failing", "nodes", "pods",
		"cpu_allocatable_m", "growth_cores", "memory_allocatable_mi", "projects", "namespaces", "oldest_observed", "listed_publicly"),
	shownIf: map[string]string{"projects": "fundament", "oldest_observed": sortedBy("oldest_observed")},
}

// Organizations is sorted in memory, so that a total has the same rule there as in its cell.
var Organizations = List[organization]{
	{Name: "id", CSV: func(o organization) string { return o.ID.String() }},
	{
		Name:    "name",
		CSV:     func(o organization) string { return text(o.Name) },
		Sort:    &Sort[organization]{Default: true},
		Heading: "Organization",
		Class:   "name",
		Cell:    `<a dir="auto" href="/platform/organizations/{{.ID}}">{{.Name}}</a><small><bdi dir="auto">{{.Alias}}</bdi></small>`,
	},
	{Name: "alias", CSV: func(o organization) string { return text(o.Alias) }},
	{
		Name:    "listed_publicly",
		CSV:     func(o organization) string { return strconv.FormatBool(o.ListedPublicly) },
		Sort:    mostFirst(func(o organization) *string { return new(strconv.FormatBool(o.ListedPublicly)) }),
		Heading: "Public",
		Class:   "short",
		Cell:    `{{if .ListedPublicly}}Listed{{else}}<span class="muted">Not listed</span>{{end}}`,
	},
	{
		Name:    "clusters",
		CSV:     func(o organization) string { return whole(&o.Clusters) },
		Sort:    mostFirst(func(o organization) *int64 { return &o.Clusters }),
		Heading: "Clusters",
		Number:  true,
		Cell:    `{{.All.Count ""}}`,
		Total:   `{{.Count ""}}`,
	},
	{
		Name:    "clusters_needing_attention",
		CSV:     func(o organization) string { return whole(&o.NeedingAttention) },
		Sort:    mostFirst(func(o organization) *int64 { return &o.NeedingAttention }),
		Heading: "Need attention",
		Number:  true,
		Class:   "{{if .NeedingAttention}}bad{{else}}quiet{{end}}",
		Cell:    `{{.All.Count "needs_attention"}}`,
		Total:   `{{.Count "needs_attention"}}`,
	},
	{
		Name:    "clusters_stale",
		CSV:     func(o organization) string { return whole(o.KnownStale()) },
		Sort:    mostFirst(func(o organization) *int64 { return &o.Stale }),
		Heading: "Stale",
		Number:  true,
		Class:   "{{if .Stale}}warn{{else}}quiet{{end}}",
		Cell:    `{{.All.Count "stale"}}`,
		Total:   `{{.Count "stale"}}`,
	},
	{
		Name:    "clusters_collection_failing",
		CSV:     func(o organization) string { return whole(&o.Failing) },
		Sort:    mostFirst(func(o organization) *int64 { return &o.Failing }),
		Heading: "Failing",
		Number:  true,
		Class:   "{{if .Failing}}warn{{else}}quiet{{end}}",
		Cell:    `{{.All.Count "collection_failing"}}`,
		Total:   `{{.Count "collection_failing"}}`,
	},
	{Name: "clusters_unmeasured", CSV: func(o organization) string { return whole(new(o.Nodes.Missing())) }},
	{
		Name: "oldest_observed",
		CSV:  func(o organization) string { return instant(o.OldestObserved) },
		Sort: leastFirst(func(o organization) *int64 {
			if o.OldestObserved == nil {
				return nil
			}
			return new(o.OldestObserved.UnixMicro())
		}),
		Heading: "Oldest data",
		Number:  true,
		Cell:    `{{with .OldestObserved}}{{ago $.Now .}}{{else}}<span class="muted">none</span>{{end}}`,
	},
	{
		Name:    "nodes",
		CSV:     func(o organization) string { return whole(o.Nodes.Value()) },
		Sort:    mostFirst(func(o organization) *int64 { return o.Nodes.Value() }),
		Heading: "Nodes",
		Number:  true,
		Cell:    `{{.All.Sum "nodes"}}`,
		Total:   `{{.Sum "nodes"}}`,
	},
	{Name: "nodes_ready", CSV: func(o organization) string { return whole(o.NodesReady.Value()) }},
	{
		Name:    "pods",
		CSV:     func(o organization) string { return whole(o.Pods.Value()) },
		Sort:    mostFirst(func(o organization) *int64 { return o.Pods.Value() }),
		Heading: "Pods",
		Number:  true,
		Cell:    `{{.All.Sum "pods"}}`,
		Total:   `{{.Sum "pods"}}`,
	},
	{Name: "pods_exact", CSV: func(o organization) string { return whole(o.ExactPods()) }},
	{Name: "pods_allocatable", CSV: func(o organization) string { return whole(o.PodsAllocatable.Value()) }},
	{
		Name:    "cpu_allocatable_m",
		CSV:     func(o organization) string { return whole(o.CPUMillicores.Value()) },
		Sort:    mostFirst(func(o organization) *int64 { return o.CPUMillicores.Value() }),
		Heading: "Cores",
		Number:  true,
		Cell:    `{{.All.Sum "cpu_allocatable_m"}}<small>{{.Used.CPU}} in use</small>`,
		Total:   `{{.Sum "cpu_allocatable_m"}}`,
	},
	{
		Name:    "memory_allocatable_mi",
		CSV:     func(o organization) string { return whole(o.MemoryMebibytes.Value()) },
		Sort:    mostFirst(func(o organization) *int64 { return o.MemoryMebibytes.Value() }),
		Heading: "Memory",
		Number:  true,
		Cell:    `{{.All.Sum "memory_allocatable_mi"}}<small>{{.Used.Memory}} in use</small>`,
		Total:   `{{.Sum "memory_allocatable_mi"}}`,
	},
	{
		Name:    "projects",
		CSV:     func(o organization) string { return whole(&o.Projects) },
		Sort:    mostFirst(func(o organization) *int64 { return &o.Projects }),
		Heading: "Projects",
		Number:  true,
		Cell:    `{{.All.Part .Projects "" "projects"}}`,
		Total:   `<span>{{number .Projects}}</span>`,
	},
	{
		Name:    "namespaces",
		CSV:     func(o organization) string { return whole(o.Namespaces.Value()) },
		Sort:    mostFirst(func(o organization) *int64 { return o.Namespaces.Value() }),
		Heading: "Namespaces",
		Number:  true,
		Cell:    `{{.All.NamespaceSum}}`,
		Total:   `{{.NamespaceSum}}`,
	},
	{Name: "open_findings", CSV: func(o organization) string { return whole(o.OpenFindings) }},
	{Name: "clusters_not_monitored", CSV: func(o organization) string { return whole(&o.NotMonitored) }},
	{Name: "clusters_namespaces_unknown", CSV: func(o organization) string { return whole(new(o.Namespaces.Missing())) }},
	{Name: "clusters_pods_unknown", CSV: func(o organization) string { return whole(new(o.Pods.Missing())) }},
	{Name: "clusters_capacity_unknown", CSV: func(o organization) string { return whole(new(o.CapacityMissing())) }},
	{Name: "unjudged_differences", CSV: func(o organization) string { return whole(o.Unjudged) }},
	{Name: "cpu_used_m", CSV: func(o organization) string { return whole(o.UsedMillicores.Value()) }},
	{Name: "memory_used_mi", CSV: func(o organization) string { return whole(o.UsedMebibytes.Value()) }},
	{Name: "clusters_use_unknown", CSV: func(o organization) string { return whole(new(o.UsedMillicores.Missing())) }},
	{
		Name:    "growth_cores",
		CSV:     func(o organization) string { return optionalDecimal(o.Growth.Cores()) },
		Sort:    mostFirst(func(o organization) *float64 { return o.Growth.Cores() }).as("growth"),
		Heading: "Growth in 3 weeks",
		Number:  true,
		Cell: `{{.CoresGained}}{{if .Growth.Cores}}<small>{{decimal .Growth.Before}} → {{decimal .Growth.After}}</small>
			{{- with .Growth.LeftOut}}<small>without {{count . "cluster"}}</small>{{end}}{{end}}`,
	},
	{Name: "growth_clusters_left_out", CSV: func(o organization) string { return whole(&o.Growth.LeftOut) }},
	{Name: "gardener_observed", DatedCSV: func(_ organization, fresh fleetstore.Freshness) string { return gardenerObserved(nil, fresh) }},
	{Name: "gardener_age_seconds", DatedCSV: func(_ organization, fresh fleetstore.Freshness) string { return gardenerAge(nil, fresh) }},
	{Name: "nodes_at_least", CSV: func(o organization) string { return strconv.FormatBool(o.Nodes.AtLeast()) }},
	{Name: "pods_at_least", CSV: func(o organization) string { return strconv.FormatBool(o.Pods.AtLeast()) }},
	{Name: "capacity_at_least", CSV: func(o organization) string { return strconv.FormatBool(o.CapacityMissing() > 0) }},
}

// groupTable has an organization's totals. Its rows are no organizations, so its headings sort nothing.
var groupTable = table[organization]{
	name: "groups",
	columns: slices.Concat(
		List[organization]{{
			Heading: "{{words $.Heading}}",
			Class:   "name",
			Cell:    `<a dir="auto" href="{{.All.List}}">{{with .Value}}{{.}}{{else}}<i>No value</i>{{end}}</a>`,
		}},
		Organizations.only("clusters", "clusters_needing_attention", "clusters_stale", "clusters_collection_failing", "nodes", "pods", "cpu_allocatable_m", "memory_allocatable_mi"),
	),
}
