package columns

import "github.com/fleetview-dev/fleetview/internal/fleet"

var eventTable = table[fleet.Event]{
	name:    "events",
	columns: Events.only("time", "cluster", "kind", "change"),
	shownIf: map[string]string{"cluster": "not $.OneCluster"},
}

// Events is sorted by texts in SQL, on events e, clusters c and organizations o.
var Events = List[fleet.Event]{
	{
		Name:    "time",
		Sort:    &Sort[fleet.Event]{Default: true, Descending: true},
		Heading: "Time (UTC)",
		Cell:    `{{moment .Time}}`,
	},
	{
		Name:    "cluster",
		Sort:    &Sort[fleet.Event]{Last: "c.name IS NULL", SQL: []string{"o.name", "c.name"}},
		Heading: "Cluster",
		Class:   "name",
		Cell: `{{with .ClusterID}}<a dir="auto" href="/platform/clusters/{{.}}">{{$row.ClusterName}}</a>{{else}}<span class="muted">no cluster</span>{{end}}
			<small>{{with .OrganizationName}}<bdi dir="auto">{{.}}</bdi>{{else}}unowned{{end}}</small>`,
	},
	{
		Name:    "kind",
		Sort:    &Sort[fleet.Event]{SQL: []string{"e.kind"}},
		Heading: "Kind",
		Class:   "short",
		Cell:    `{{.Kind.Name}}`,
	},
	{
		Name:    "change",
		Heading: "What changed",
		Class:   "name wide",
		Cell: `{{if and .From .To}}<bdi dir="auto">{{.From}}</bdi> → <bdi dir="auto">{{.To}}</bdi>
			{{- else if .From}}was <bdi dir="auto">{{.From}}</bdi>{{else}}<bdi dir="auto">{{.To}}</bdi>{{end}}
			{{- with .Message}}<small class="name"><bdi dir="auto">{{.}}</bdi></small>{{end}}`,
	},
}
