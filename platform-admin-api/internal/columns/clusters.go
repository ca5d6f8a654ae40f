package columns

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
)

type cluster = fleetstore.ClusterState

// The clusters' orders that pages ask for.
const (
	LongestInTrouble Order = "longest_in_trouble"
	IdleCores        Order = "idle_cores"
	Oversized        Order = "oversized"
)

// ClusterNames is the default order, and settles the ties of all others.
var ClusterNames = []string{"c.organization_name", "c.organization_id", "c.name", "c.id"}

// Clusters is sorted by SQL on the view cluster_states, aliased c.
var Clusters = List[cluster]{
	{Name: "id", CSV: func(c cluster) string { return c.ID.String() }},
	{
		Name:    "name",
		CSV:     func(c cluster) string { return text(c.Name) },
		Sort:    &Sort[cluster]{Default: true, SQL: ClusterNames},
		Heading: "Cluster",
		Class:   "name",
		Cell:    `{{clusterLink .ID .OrganizationName .Name}}`,
	},
	{Name: "organization_id", CSV: func(c cluster) string { return c.OrganizationID.String() }},
	{Name: "organization", CSV: func(c cluster) string { return text(c.OrganizationName) }},
	{
		Name:    "region",
		CSV:     func(c cluster) string { return text(fleet.OrZero(c.Region)) },
		Sort:    &Sort[cluster]{SQL: []string{"lower(c.region)", "c.seed"}},
		Heading: "Region, seed",
		Class:   "name short",
		Cell: `{{with .Region}}<bdi dir="auto">{{.}}</bdi>{{else}}{{template "only-on-shoot"}}{{end}}
			{{- with .Seed}}<small><bdi dir="auto">{{.}}</bdi></small>{{end}}
			{{- if ne .Cause "seed_unhealthy"}}{{with .SeedTrouble.Detail}}<small class="bad" title="{{.}}">seed unhealthy</small>{{end}}{{end}}`,
	},
	{Name: "seed", CSV: func(c cluster) string { return text(fleet.OrZero(c.Seed)) }},
	{
		Name:    "kubernetes_version",
		CSV:     func(c cluster) string { return version(fleet.OrZero(c.ShootVersion)) },
		Sort:    least(search.VersionRank),
		Heading: "Version",
		Class:   "short",
		Cell: `{{with .ShootVersion}}{{.}}{{range $row.OtherKubelets}}<small class="behind">{{count .Nodes "node"}} on {{.Value}}</small>{{end}}
			{{- range $row.OtherPoolVersions}}<small class="behind">a pool on {{.}}</small>{{end}}
			{{- else}}<span class="caveat" title="Unknown: the garden has no Shoot for it, or several.">–</span>
			{{- with .RequestedVersion}}<small>wants {{.}}</small>{{end}}{{end}}`,
	},
	{
		Name:    "status",
		CSV:     func(c cluster) string { return string(c.Status) },
		Heading: "Status",
		Cell:    `{{template "badge" .Badge}}{{template "muted" .}}`,
	},
	{
		Name:    "problem",
		Heading: "What is wrong",
		Class:   "name wide",
		Cell: `{{if .NeedsAttention}}{{words .Cause.Explain.Name}}{{with .Detail}}<small class="clipped" dir="auto" title="{{.}}">{{.}}</small>{{end}}{{end}}
			{{- if .NotMonitored}}<small>not monitored</small>{{end}}{{with .Alerts}}<small>{{count (len .) "alert"}} firing</small>{{end}}
			{{- with .FailureKind}}<small title="{{$row.LastError}}">Collection: {{words .Name}}{{with $row.FailingSince}} for {{since $row.Now .}}{{end}}</small>{{end}}`,
	},
	{
		Name: "needs_attention_since",
		CSV:  func(c cluster) string { return instant(c.NeedsAttentionSince) },
		Sort: &Sort[cluster]{As: LongestInTrouble, SQL: []string{
			"CASE WHEN c.needs_attention THEN c.muted::integer WHEN " + search.IsFailing + " OR c.stale THEN 2 ELSE 3 END", "c.needs_attention_since",
		}},
		Heading: "For",
		Number:  true,
		Cell:    `{{if .NeedsAttention}}{{with .CauseSince}}{{since $row.Now .}}{{else}}<span class="muted">unknown</span>{{end}}{{end}}`,
	},
	{Name: "stale", CSV: func(c cluster) string { return boolean(c.KnownStale()) }},
	{
		Name:    "observed",
		CSV:     measured(func(c cluster) string { return instant(c.Observed) }),
		Sort:    least("c.observed"),
		Heading: "Observed",
		Number:  true,
		Class:   "observed",
		Cell: `{{if not .Counted}}<span class="muted">not counted</span>{{else if .NotMonitored}}<span class="muted">not monitored</span>
			{{- else}}{{with .Observed}}{{ago $row.Now .}}{{else}}never{{end}}{{end}}`,
	},
	{
		Name:    "nodes",
		CSV:     measured(func(c cluster) string { return whole(c.Nodes) }),
		Sort:    most("c.nodes"),
		Heading: "Nodes",
		Number:  true,
		Cell:    `{{.Adds.Nodes}}{{if .NodePools}}<small>scales {{.AutoscaleMin}}–{{.AutoscaleMax}}</small>{{end}}`,
		Total:   `{{.Sum "nodes"}}`,
	},
	{
		Name:    "nodes_ready",
		CSV:     measured(func(c cluster) string { return whole(c.NodesReady) }),
		Sort:    most("c.nodes_ready"),
		Heading: "Ready",
		Number:  true,
		Cell:    `{{.Adds.NodesReady}}{{if and .Measured .NotReady}}<small class="bad">{{.NotReady}} down</small>{{end}}`,
		Total:   `{{.Sum "nodes_ready"}}`,
	},
	{
		Name:    "pods",
		CSV:     measured(func(c cluster) string { return whole(c.Pods) }),
		Sort:    most("c.pods"),
		Heading: "Pods",
		Number:  true,
		Cell:    `{{.Adds.Pods}}`,
		Total:   `{{.Sum "pods"}}`,
	},
	{Name: "pods_source", CSV: measured(func(c cluster) string { return string(c.PodsSource) })},
	{
		Name:    "pods_allocatable",
		CSV:     measured(func(c cluster) string { return whole(c.PodsAllocatable) }),
		Sort:    most("c.pods_allocatable"),
		Heading: "Pod limit",
		Number:  true,
		Cell:    `{{.Adds.PodsAllocatable}}`,
		Total:   `{{.Sum "pods_allocatable"}}`,
	},
	{
		Name:    "cpu_allocatable_m",
		CSV:     measured(func(c cluster) string { return whole(c.CPUAllocatableM) }),
		Sort:    most("c.cpu_allocatable_m"),
		Heading: "Cores",
		Number:  true,
		Cell:    `{{.Adds.CPU}}{{if .Measured}}<small>{{.Used.CPU}} in use</small>{{end}}`,
		Total:   `{{.Sum "cpu_allocatable_m"}}`,
	},
	{
		Name:    "memory_allocatable_mi",
		CSV:     measured(func(c cluster) string { return whole(c.MemoryAllocatableMi) }),
		Sort:    most("c.memory_allocatable_mi"),
		Heading: "Memory",
		Number:  true,
		Cell:    `{{.Adds.Memory}}{{if .Measured}}<small>{{.Used.Memory}} in use</small>{{end}}`,
		Total:   `{{.Sum "memory_allocatable_mi"}}`,
	},
	{Name: "autoscale_min", CSV: func(c cluster) string { return ofPools(c, c.AutoscaleMin) }},
	{Name: "autoscale_max", CSV: func(c cluster) string { return ofPools(c, c.AutoscaleMax) }},
	{
		Name:    "projects",
		CSV:     func(c cluster) string { return whole(&c.Projects) },
		Sort:    most("c.projects"),
		Heading: "Projects",
		Number:  true,
		Cell:    `<span>{{number .Projects}}</span>`,
		Total:   `<span>{{number .Projects}}</span>`,
	},
	{
		Name:    "namespaces",
		CSV:     func(c cluster) string { return whole(c.Namespaces) },
		Sort:    most("c.namespaces"),
		Heading: "Namespaces",
		Number:  true,
		Cell:    `{{.NamespaceCount}}`,
		Total:   `{{.NamespaceSum}}`,
	},
	{Name: "last_error_kind", CSV: measured(func(c cluster) string { return string(c.LastErrorKind) })},
	{Name: "last_error", CSV: measured(func(c cluster) string { return text(fleet.OrZero(c.LastError)) })},
	{Name: "not_monitored", CSV: func(c cluster) string { return strconv.FormatBool(c.NotMonitored()) }},
	{Name: "pods_source_reason", CSV: measured(func(c cluster) string { return string(c.SourceReason) })},
	{Name: "pods_nodes_covered", CSV: measured(func(c cluster) string { return whole(c.PodsNodesCovered) })},
	{Name: "cause", CSV: func(c cluster) string { return text(string(c.Cause)) }},
	{Name: "owner", CSV: func(c cluster) string { return string(c.Cause.Owner()) }},
	{Name: "cause_detail", CSV: func(c cluster) string { return text(c.Detail) }},
	{Name: "muted", CSV: func(c cluster) string { return strconv.FormatBool(c.Muted) }},
	{Name: "codes", CSV: func(c cluster) string {
		return joined(c.Report().Codes(), func(code fleet.Cause) string { return string(code) })
	}},
	{Name: "conditions", CSV: func(c cluster) string {
		return joined(slices.Concat(c.Report().Conditions, c.Report().Constraints), func(c fleet.Condition) string { return c.Type })
	}},
	{Name: "alerts", CSV: ofNodes(func(f fleet.NodeFacts) string { return joined(f.Alerts, func(a fleet.Alert) string { return a.Name }) })},
	{Name: "alerts_incomplete", CSV: ofNodes(func(f fleet.NodeFacts) string { return strconv.FormatBool(f.AlertsIncomplete) })},
	{
		Name:    "images",
		CSV:     func(c cluster) string { return joined(fleet.OrZero(c.Shoot).Workers, fleet.WorkerPool.FullImage) },
		Heading: "Images",
		Class:   "name",
		Cell:    `{{range .Images}}<div dir="auto">{{.}}</div>{{end}}{{range .Running.Systems}}<small dir="auto">{{.Value}}</small>{{end}}`,
	},
	{Name: "operating_systems", CSV: ofNodes(func(f fleet.NodeFacts) string { return joined(f.Systems, tallied) })},
	{Name: "kubelet_versions", CSV: ofNodes(func(f fleet.NodeFacts) string { return joined(f.Kubelets, tallied) })},
	{
		Name: "expires",
		CSV: func(c cluster) string {
			if c.NextExpiry == nil && c.Unpredictable {
				return "unknown"
			}
			return instant(c.NextExpiry)
		},
		Heading: "Expires",
		Number:  true,
		Cell:    `{{with .NextExpiry}}{{date .}}{{else}}<span class="muted">{{if .Unpredictable}}unknown{{else}}no date{{end}}</span>{{end}}`,
	},
	{Name: "load_hour", CSV: ofLoad(func(l history.Load) string { return instant(&l.Hour) })},
	{
		Name:    "cpu_capacity_m",
		CSV:     ofLoad(func(l history.Load) string { return millicores(&l.Capacity) }),
		Sort:    mostLoad("l.capacity_millicores"),
		Heading: "Cores",
		Number:  true,
		Cell:    `{{.Sizing.Capacity.CPU}}`,
		Total:   `{{$.Loads.Figures.Capacity.CPU}}`,
	},
	{
		Name:    "memory_capacity_mi",
		CSV:     ofLoad(func(l history.Load) string { return mebibytes(&l.Capacity) }),
		Sort:    mostLoad("l.capacity_mebibytes"),
		Heading: "Memory",
		Number:  true,
		Cell:    `{{.Sizing.Capacity.Memory}}`,
		Total:   `{{$.Loads.Figures.Capacity.Memory}}`,
	},
	{Name: "cpu_used_m", CSV: ofLoad(func(l history.Load) string { return millicores(l.Used) })},
	{Name: "memory_used_mi", CSV: ofLoad(func(l history.Load) string { return mebibytes(l.Used) })},
	{
		Name:    "cpu_requested_m",
		CSV:     ofLoad(func(l history.Load) string { return millicores(l.Requests) }),
		Sort:    mostLoad("l.requested_millicores"),
		Heading: "Requests",
		Number:  true,
		Cell:    `{{.Sizing.Requests.CPU}}{{if .Load.Requests}} cores<small>{{.Sizing.Requests.Memory}}</small>{{end}}`,
	},
	{Name: "memory_requested_mi", CSV: ofLoad(func(l history.Load) string { return mebibytes(l.Requests) })},
	{Name: "requests_at_least", CSV: ofLoad(func(l history.Load) string { return strconv.FormatBool(l.RequestsAtLeast) })},
	{
		Name:    "cpu_peak_m",
		CSV:     ofLoad(func(l history.Load) string { return millicores(l.KnownPeak()) }),
		Sort:    byPeak("l.peak_millicores"),
		Heading: "CPU peak",
		Number:  true,
		Cell:    `{{.Sizing.Peak.CPU}}<small>{{.Sizing.CPUShare}}</small>`,
	},
	{
		Name:    "memory_peak_mi",
		CSV:     ofLoad(func(l history.Load) string { return mebibytes(l.KnownPeak()) }),
		Sort:    byPeak("l.peak_mebibytes"),
		Heading: "Memory peak",
		Number:  true,
		Cell:    `{{.Sizing.Peak.Memory}}<small>{{.Sizing.MemoryShare}}</small>`,
	},
	{
		Name:    "cpu_idle_m",
		CSV:     ofLoad(func(l history.Load) string { return millicores(l.Idle()) }),
		Sort:    byPeak("l.idle_millicores").as(IdleCores),
		Heading: "Idle cores",
		Number:  true,
		Cell:    `{{with .Sizing}}{{.Idle.CPU}}<small>{{.Idle.Memory}}</small>{{else}}–{{end}}`,
		Total:   `{{with $.Loads}}{{.Figures.Idle.CPU}}<small>{{.Figures.Idle.Memory}}</small>{{end}}`,
	},
	{Name: "memory_idle_mi", CSV: ofLoad(func(l history.Load) string { return mebibytes(l.Idle()) })},
	{
		Name:    "peak_coverage",
		CSV:     ofLoad(func(l history.Load) string { return decimal(l.Coverage()) }),
		Sort:    mostLoad("l.minutes"),
		Heading: "Measured",
		Number:  true,
		Cell:    `{{.Sizing.Coverage}}`,
	},
	{
		Name:    "oversized",
		CSV:     ofLoad(func(l history.Load) string { return boolean(l.Verdict()) }),
		Sort:    byPeak("l.oversized", "l.idle_millicores"),
		Heading: "Verdict",
		Cell: `{{if .Load.Oversized}}<span class="badge warn">Oversized</span>{{if or (not .Load.Requests) .Load.RequestsAtLeast}}<small>unless requests need the nodes</small>{{end}}
			{{- else}}<span class="muted">{{if .Load.Judged}}Not oversized{{else}}Too little measured{{end}}</span>
			{{- with .Need}}<small>{{.}}</small>{{end}}{{end}}`,
		Total: `{{number $.Loads.Oversized}} oversized`,
	},
	{
		Name:    "pools_at_minimum",
		CSV:     func(c cluster) string { return boolean(c.AllPoolsAtMinimum()) },
		Heading: "Pools at minimum",
		Cell:    `{{.AtMinimum}}{{if .NodePools}}<small>scales {{.AutoscaleMin}}–{{.AutoscaleMax}}</small>{{end}}`,
	},
	{Name: "gardener_observed", DatedCSV: func(c cluster, fresh fleetstore.Freshness) string { return gardenerObserved(c.ShootSeen, fresh) }},
	{Name: "gardener_age_seconds", DatedCSV: func(c cluster, fresh fleetstore.Freshness) string { return gardenerAge(c.ShootSeen, fresh) }},
	{
		Name:    "purpose",
		CSV:     func(c cluster) string { return text(c.Tags.Purpose) },
		Heading: "Purpose",
		Cell:    `{{with .Tags.Purpose}}<bdi dir="auto">{{.}}</bdi>{{else}}<span class="muted">unknown</span>{{end}}`,
	},
	{Name: "other_pool_versions", CSV: func(c cluster) string { return joined(c.OtherPoolVersions(), func(v string) string { return v }) }},
	{
		Name:    "kernel_versions",
		CSV:     ofNodes(func(f fleet.NodeFacts) string { return joined(f.Kernels, tallied) }),
		Heading: "Kernel, runtime",
		Class:   "name",
		Cell:    `{{range .Running.Kernels}}<div dir="auto">{{.Value}}</div>{{else}}–{{end}}{{range .Running.Runtimes}}<small dir="auto">{{.Value}}</small>{{end}}`,
	},
	{Name: "container_runtimes", CSV: ofNodes(func(f fleet.NodeFacts) string { return joined(f.Runtimes, tallied) })},
	{Name: "cause_since", CSV: func(c cluster) string { return instant(c.CauseSince) }},
	{Name: "nodes_needed_for", CSV: ofLoad(func(l history.Load) string { return string(l.Need) })},
	{Name: "seed_trouble", CSV: func(c cluster) string { return text(c.SeedTrouble.Detail) }},
	{
		Name:    "provider",
		CSV:     func(c cluster) string { return text(c.Tags.Provider) },
		Heading: "Provider",
		Cell:    `{{with .Tags.Provider}}<a href="{{find "provider" .}}">{{.}}</a>{{else}}unknown{{end}}`,
	},
	{
		Name:    "high_availability",
		CSV:     func(c cluster) string { return text(fleet.OrZero(c.Shoot).HighAvailability) },
		Heading: "High availability",
		Cell:    `{{or .Shoot.HighAvailability "unknown"}}`,
	},
	{
		Name:    "contact",
		CSV:     func(c cluster) string { return text(c.Tags.Contact) },
		Heading: "Contact",
		Class:   "name",
		Cell:    `<bdi dir="auto">{{or .Tags.Contact "unknown"}}</bdi>`,
	},
	{
		Name:    "cost_object",
		CSV:     func(c cluster) string { return text(c.Tags.CostObject) },
		Heading: "Cost object",
		Cell:    `<bdi dir="auto">{{or .Tags.CostObject "none"}}</bdi>`,
	},
	{
		Name:    "labels",
		CSV:     func(c cluster) string { return text(strings.Join(c.Tags.Pairs(), " | ")) },
		Heading: "Labels",
		Cell: `<span class="labels">{{range .Tags.Pairs}}<a href="{{find "label" .}}">{{.}}</a> {{else}}none{{end}}</span>
			{{- if .Tags.LabelsIncomplete}}<small>There may be more.</small>{{end}}`,
	},
	{Name: "labels_incomplete", CSV: func(c cluster) string { return strconv.FormatBool(c.Tags.LabelsIncomplete) }},
	{Name: "failing_checks", CSV: checksThatAre(fleet.Failing)},
	{Name: "unknown_checks", CSV: checksThatAre(fleet.Unknown)},
	{
		Name:    "shoot",
		Heading: "Shoot",
		Cell:    `<code dir="auto">{{.Shoot.Namespace}}/{{.Shoot.Name}}</code>`,
	},
	{
		Name:    "shoot_place",
		Heading: "Region, seed",
		Cell:    `<bdi dir="auto">{{.Shoot.Region}}</bdi>, {{with .Shoot.Seed}}<bdi dir="auto">{{.}}</bdi>{{else}}not scheduled yet{{end}}`,
	},
	{
		Name:    "shoot_version",
		Heading: "Version",
		Cell:    `{{.Shoot.KubernetesVersion}}`,
	},
}

func least(value string) *Sort[cluster] { return &Sort[cluster]{SQL: []string{value}} }

func most(value string) *Sort[cluster] { return &Sort[cluster]{SQL: []string{value}, Descending: true} }

func mostLoad(value string) *Sort[cluster] {
	return &Sort[cluster]{SQL: []string{value}, Descending: true, NeedsLoads: true}
}

// byPeak puts a peak that stands on too little after the others, because it is only a lower bound.
func byPeak(values ...string) *Sort[cluster] {
	sort := &Sort[cluster]{Last: "NOT l.judged", Descending: true, NeedsLoads: true}
	for _, value := range values {
		sort.SQL = append(sort.SQL, "CASE WHEN l.minutes > 0 THEN "+value+" END")
	}
	return sort
}

// measured leaves out a snapshot that has stopped moving, so that each column sums to its total.
func measured(value func(cluster) string) func(cluster) string {
	return func(c cluster) string {
		if !c.Measured() {
			return ""
		}
		return value(c)
	}
}

func checksThatAre(outcome fleet.Outcome) func(cluster) string {
	return func(c cluster) string {
		return joined(c.ChecksThatAre(outcome), func(r fleet.CheckResult) string { return string(r.Name) })
	}
}

func ofPools(c cluster, bound int64) string {
	if c.NodePools == 0 {
		return ""
	}
	return whole(&bound)
}

func ofNodes(value func(fleet.NodeFacts) string) func(cluster) string {
	return measured(func(c cluster) string {
		if c.NodeFacts == nil {
			return ""
		}
		return value(*c.NodeFacts)
	})
}

func ofLoad(value func(history.Load) string) func(cluster) string {
	return func(c cluster) string {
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
