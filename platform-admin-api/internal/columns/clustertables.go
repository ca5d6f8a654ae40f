package columns

import "slices"

// A list of clusters has one of these three.
var (
	attentionTable = table[cluster]{
		name:     "attention",
		columns:  Clusters.only("name", "status", "problem", "needs_attention_since", "purpose", "region", "kubernetes_version"),
		labelled: true,
	}
	sizeTable = table[cluster]{
		name: "sizes",
		columns: Clusters.only("name", "status", "nodes", "nodes_ready", "pods", "pods_allocatable", "cpu_allocatable_m", "cpu_idle_m",
			"memory_allocatable_mi", "projects", "namespaces", "observed"),
		shownIf:  map[string]string{"cpu_idle_m": sortedBy(IdleCores), "projects": "and fundament (not (" + sortedBy(IdleCores) + "))"},
		rowClass: "{{if .Stale}}stale{{end}}",
	}
	versionTable = table[cluster]{
		name:     "versions",
		columns:  Clusters.only("name", "status", "kubernetes_version", "images", "kernel_versions", "expires", "purpose"),
		labelled: true,
	}
)

var capacityTable = table[cluster]{
	name: "capacity",
	columns: slices.Concat(List[cluster]{byExplicitName()}, Clusters.only("oversized", "cpu_idle_m", "cpu_capacity_m", "cpu_peak_m", "memory_capacity_mi",
		"memory_peak_mi", "peak_coverage", "cpu_requested_m", "pools_at_minimum")),
	shownIf: map[string]string{"name": "not $.OneCluster"},
	known:   ".Sizing",
	unknown: `<td colspan="9" class="muted rest">{{if .Counted}}Its use was not measured lately.{{else}}It is asleep, or not created yet.{{end}}</td>`,
}

// byExplicitName is for a page that has another default order.
func byExplicitName() Column[cluster] {
	name := Clusters.named("name")
	name.Sort = &Sort[cluster]{}
	return name
}

// shootFacts are on the page of a cluster that has a Shoot.
var shootFacts = Clusters.only("shoot", "shoot_place", "shoot_version", "provider", "purpose", "high_availability", "contact", "cost_object", "labels")
