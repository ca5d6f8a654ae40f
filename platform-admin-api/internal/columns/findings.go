package columns

import "github.com/fleetview-dev/fleetview/internal/fleet"

var findingTable = table[fleet.Finding]{name: "findings", columns: Findings, labelled: true}

// Findings is sorted by texts in SQL, on finding_states f and gardener_shoots s.
var Findings = List[fleet.Finding]{
	{
		Name:    "kind",
		Sort:    &Sort[fleet.Finding]{SQL: []string{"f.kind"}},
		Heading: "Kind",
		Cell: `<span class="badge {{if .Resolved}}idle{{else}}warn{{end}}">{{.Kind.Explain.Name}}</span>
			{{with .Resolved}}<small>Resolved {{ago $.Now .}}</small>{{end}}`,
	},
	{
		Name:    "cluster",
		Sort:    &Sort[fleet.Finding]{Last: "f.cluster_name IS NULL", SQL: []string{"f.organization_name", "f.cluster_name"}},
		Heading: "Cluster",
		Class:   "name",
		Cell: `{{if and .ClusterID .OrganizationName}}{{clusterLink .ClusterID .OrganizationName .ClusterName}}{{if not .Owned}}<small>unowned</small>{{end}}
			{{- else}}<span class="muted">no cluster</span><small>{{if .Owned}}<a dir="auto" href="/platform/organizations/{{.OrganizationID}}">{{.OrganizationName}}</a>
			{{- else}}unowned{{with .OrganizationName}}: <bdi dir="auto">{{.}}</bdi> (deleted){{end}}{{end}}</small>{{end}}`,
	},
	{
		Name:    "shoot",
		Sort:    &Sort[fleet.Finding]{Last: "s.name IS NULL", SQL: []string{"s.namespace", "s.name"}},
		Heading: "Shoot",
		Class:   "name",
		Cell:    `{{with .ShootName}}<bdi dir="auto">{{.}}</bdi><small><bdi dir="auto">{{$row.ShootNamespace}}</bdi></small>{{end}}`,
	},
	{
		Name:    "detail",
		Heading: "What differs",
		Class:   "name wide",
		Cell:    `<bdi dir="auto">{{.Detail}}</bdi>{{if not .Resolved}}<small>{{.Kind.Explain.Advice}}</small>{{end}}`,
	},
	{
		Name:    "first_detected",
		Sort:    &Sort[fleet.Finding]{Default: true},
		Heading: "First seen",
		Number:  true,
		Cell:    `{{ago $.Now .FirstDetected}}`,
	},
	{
		Name:    "last_detected",
		Heading: "Last seen",
		Number:  true,
		Cell:    `{{ago $.Now .LastDetected}}`,
	},
}
