package columns

import (
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

type event = fleet.Event

var eventTable = table[event]{
	name:    "events",
	columns: Events.only("time", "cluster_name", "kind", "change", "seed"),
	shownIf: map[string]string{"cluster_name": "not $.OneCluster"},
}

// Events is sorted by texts in SQL, on events e, clusters c and organizations o.
var Events = List[event]{
	{
		Name:    "time",
		CSV:     func(e event) string { return instant(&e.Time) },
		Sort:    &Sort[event]{Default: true, Descending: true},
		Heading: "Time (UTC)",
		Cell:    `{{moment .Time}}`,
	},
	{
		Name:    "kind",
		CSV:     func(e event) string { return text(string(e.Kind)) },
		Sort:    &Sort[event]{SQL: []string{"e.kind"}},
		Heading: "Kind",
		Class:   "short",
		Cell:    `{{if .Failure}}<span class="badge bad">{{.Kind.Name}}</span>{{else}}{{.Kind.Name}}{{end}}`,
	},
	{Name: "cluster_id", CSV: func(e event) string { return optionalID(e.ClusterID) }},
	{
		Name:    "cluster_name",
		CSV:     func(e event) string { return text(fleet.OrZero(e.ClusterName)) },
		Sort:    &Sort[event]{As: "cluster", Last: "c.name IS NULL", SQL: []string{"o.name", "c.name"}},
		Heading: "Cluster",
		Class:   "name",
		Cell: `{{if eq .Kind "seed_health"}}<span class="muted">all on the seed</span>
			{{- else if and .ClusterID .OrganizationName}}{{clusterLink .ClusterID .OrganizationName .ClusterName}}
			{{- else}}<span class="muted">no cluster</span>{{with .OrganizationName}}<small dir="auto">{{.}}</small>{{end}}{{end}}`,
	},
	{Name: "organization_id", CSV: func(e event) string { return optionalID(e.OrganizationID) }},
	{Name: "organization_name", CSV: func(e event) string { return text(fleet.OrZero(e.OrganizationName)) }},
	{
		Name:    "seed",
		CSV:     func(e event) string { return text(e.Seed) },
		Heading: "Seed",
		Class:   "name short",
		Cell:    `{{with .Seed}}<a dir="auto" href="/platform/events?seed={{.}}">{{.}}</a>{{else}}<span class="muted">unknown</span>{{end}}`,
	},
	{Name: "from", CSV: func(e event) string { return version(e.From) }},
	{Name: "to", CSV: func(e event) string { return version(e.To) }},
	{Name: "message", CSV: func(e event) string { return text(e.Message) }},
	{
		Name:    "change",
		Heading: "What changed",
		Class:   "name wide",
		Cell: `{{$from := .InWords .From}}{{$to := .InWords .To}}
			{{- if and $from $to}}<bdi dir="auto">{{$from}}</bdi> → <bdi dir="auto">{{$to}}</bdi>
			{{- else if $from}}was <bdi dir="auto">{{$from}}</bdi>{{else}}<bdi dir="auto">{{$to}}</bdi>{{end}}
			{{- with .Message}}<small class="name"><bdi dir="auto">{{.}}</bdi></small>{{end}}`,
	},
}

func optionalID(id *uuid.UUID) string {
	if id == nil {
		return ""
	}
	return id.String()
}
