package columns

import "github.com/fleetview-dev/fleetview/internal/fleetstore"

type seed = fleetstore.SeedSummary

var seedTable = table[seed]{name: "seeds", columns: Seeds}

// Seeds is sorted in memory. By default those in trouble come first.
var Seeds = List[seed]{
	{
		Name:    "name",
		Sort:    leastFirst(func(s seed) *string { return &s.Name }),
		Heading: "Seed",
		Class:   "name",
		Cell:    `<bdi dir="auto">{{.Name}}</bdi><small>{{.Provider}} {{.Region}}</small>`,
	},
	{
		Name:    "conditions",
		Sort:    &Sort[seed]{Default: true},
		Heading: "Conditions",
		Class:   "name wide",
		Cell:    `{{template "seed-conditions" .}}`,
	},
	{
		Name:    "clusters",
		Sort:    mostFirst(func(s seed) *int64 { return &s.Clusters }),
		Heading: "Clusters",
		Number:  true,
		Cell:    `{{.All.Count ""}}`,
		Total:   `{{.Count ""}}`,
	},
	{
		Name:    "nodes",
		Sort:    mostFirst(func(s seed) *int64 { return s.Nodes.Value() }),
		Heading: "Nodes",
		Number:  true,
		Cell:    `{{.All.Sum "nodes"}}`,
		Total:   `{{.Sum "nodes"}}`,
	},
	{
		Name:    "clusters_needing_attention",
		Sort:    mostFirst(func(s seed) *int64 { return &s.NeedingAttention }),
		Heading: "Need attention",
		Number:  true,
		Class:   "{{if .NeedingAttention}}bad{{else}}quiet{{end}}",
		Cell:    `{{.All.Count "needs_attention"}}`,
		Total:   `{{.Count "needs_attention"}}`,
	},
	{
		Name:    "clusters_collection_failing",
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
			{{- else}}<span class="muted">nobody</span>{{end}}{{with .Unnamed}}, and {{.}} more{{end}}`,
	},
}
