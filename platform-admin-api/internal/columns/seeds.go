package columns

import (
	"strconv"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

type seed = fleetstore.SeedSummary

var seedTable = table[seed]{name: "seeds", columns: Seeds.only("name", "conditions", "free_shoots", "gardener_version", "clusters", "nodes",
	"clusters_needing_attention", "clusters_collection_failing", "organizations")}

// Seeds is sorted in memory. By default those in trouble come first.
var Seeds = List[seed]{
	{
		Name:    "name",
		CSV:     func(s seed) string { return text(s.Name) },
		Sort:    leastFirst(func(s seed) *string { return &s.Name }),
		Heading: "Seed",
		Class:   "name",
		Cell:    `<bdi dir="auto">{{.Name}}</bdi><small>{{.Provider}} {{.Region}}</small>`,
	},
	{Name: "provider", CSV: func(s seed) string { return text(s.Provider) }},
	{Name: "region", CSV: func(s seed) string { return text(s.Region) }},
	{Name: "healthy", CSV: func(s seed) string { return boolean(s.Healthy()) }},
	{
		Name:    "conditions",
		CSV:     func(s seed) string { return text(s.Trouble().Detail) },
		Sort:    &Sort[seed]{Default: true},
		Heading: "Conditions",
		Class:   "name wide",
		Cell:    `{{template "seed-conditions" .}}`,
	},
	{Name: "allocatable_shoots", CSV: func(s seed) string { return whole(fleet.OrZero(s.Room).Allocatable) }},
	{
		Name:    "free_shoots",
		CSV:     func(s seed) string { return whole(s.FreeShoots()) },
		Sort:    mostFirst(seed.FreeShoots),
		Heading: "Free shoots",
		Number:  true,
		Cell: `{{with .FreeShoots}}{{if $row.FreeAtMost}}at most {{end}}{{number .}} of {{number $row.Room.Allocatable}}
			{{- else}}<span class="muted">{{if .Room}}no limit{{else}}unknown{{end}}</span>{{end}}
			{{- with .WhyClosed}}<small class="name warn">{{.}}</small>{{end}}`,
	},
	{Name: "free_shoots_at_most", CSV: func(s seed) string { return strconv.FormatBool(s.FreeAtMost()) }},
	{Name: "takes_new_shoots", CSV: func(s seed) string { return boolean(s.TakesNewShoots()) }},
	{Name: "closed_reason", CSV: func(s seed) string { return text(s.WhyClosed()) }},
	{
		Name:    "gardener_version",
		CSV:     func(s seed) string { return version(fleet.OrZero(s.Room).GardenerVersion) },
		Heading: "Gardener",
		Class:   "short",
		Cell:    `{{with .Room}}{{or .GardenerVersion "unknown"}}{{with .KubernetesVersion}}<small>Kubernetes {{.}}</small>{{end}}{{else}}unknown{{end}}`,
	},
	{Name: "kubernetes_version", CSV: func(s seed) string { return version(fleet.OrZero(s.Room).KubernetesVersion) }},
	{
		Name:    "clusters",
		CSV:     func(s seed) string { return whole(&s.Clusters) },
		Sort:    mostFirst(func(s seed) *int64 { return &s.Clusters }),
		Heading: "Clusters",
		Number:  true,
		Cell:    `{{.All.Count ""}}`,
		Total:   `{{.Count ""}}`,
	},
	{
		Name:    "nodes",
		CSV:     func(s seed) string { return whole(s.Nodes.Value()) },
		Sort:    mostFirst(func(s seed) *int64 { return s.Nodes.Value() }),
		Heading: "Nodes",
		Number:  true,
		Cell:    `{{.All.Sum "nodes"}}`,
		Total:   `{{.Sum "nodes"}}`,
	},
	{Name: "nodes_at_least", CSV: func(s seed) string { return strconv.FormatBool(s.Nodes.AtLeast()) }},
	{
		Name:    "clusters_needing_attention",
		CSV:     func(s seed) string { return whole(&s.NeedingAttention) },
		Sort:    mostFirst(func(s seed) *int64 { return &s.NeedingAttention }),
		Heading: "Need attention",
		Number:  true,
		Class:   "{{if .NeedingAttention}}bad{{else}}quiet{{end}}",
		Cell:    `{{.All.Count "needs_attention"}}`,
		Total:   `{{.Count "needs_attention"}}`,
	},
	{
		Name:    "clusters_collection_failing",
		CSV:     func(s seed) string { return whole(&s.Failing) },
		Sort:    mostFirst(func(s seed) *int64 { return &s.Failing }),
		Heading: "Collection failing",
		Number:  true,
		Class:   "{{if .Failing}}warn{{else}}quiet{{end}}",
		Cell:    `{{.All.Count "collection_failing"}}{{range .Failures}}<small title="{{.Example}}">{{number .Clusters}} × {{.Kind.Name}}</small>{{end}}`,
		Total:   `{{.Count "collection_failing"}}`,
	},
	{
		Name:    "organizations",
		Heading: "Affected organizations",
		Class:   "name",
		Cell: `{{range $i, $_ := .Named}}{{if $i}}, {{end}}<a dir="auto" href="{{$row.All.List.With "organization_id" (print .ID)}}">{{.Name}}</a>
			{{- else}}<span class="muted">nobody</span>{{end}}{{with .Unnamed}}, and <a href="{{$row.All.List.With "by" "organization"}}">{{.}} more</a>{{end}}`,
	},
}
