package columns

import "github.com/fleetview-dev/fleetview/internal/history"

type outage = history.ClusterOutage

var outageTable = table[outage]{name: "outages", columns: Outages.only("start", "cluster_name", "seed", "minutes", "events")}

// Outages is sorted by texts in SQL, on outages u, clusters c and organizations o.
var Outages = List[outage]{
	{
		Name:    "start",
		CSV:     func(o outage) string { return instant(&o.Start) },
		Sort:    &Sort[outage]{Default: true, Descending: true},
		Heading: "Began (UTC)",
		Cell:    `{{moment .Start}}`,
	},
	{Name: "end", CSV: func(o outage) string { return instant(&o.End) }},
	{
		Name:    "minutes",
		CSV:     func(o outage) string { return whole(&o.Down) },
		Sort:    &Sort[outage]{SQL: []string{"lpad((2147483647 - u.minutes)::text, 10, '0')"}},
		Heading: "Down",
		Number:  true,
		Cell:    `{{minutes .Down}}{{if lt .Down .Minutes}}<small>on and off for {{minutes .Minutes}}</small>{{end}}`,
	},
	{Name: "organization_id", CSV: func(o outage) string { return o.OrganizationID.String() }},
	{Name: "organization", CSV: func(o outage) string { return text(o.OrganizationName) }},
	{Name: "cluster_id", CSV: func(o outage) string { return o.ClusterID.String() }},
	{
		Name:    "cluster_name",
		CSV:     func(o outage) string { return text(o.ClusterName) },
		Sort:    &Sort[outage]{As: "cluster", SQL: []string{"o.name", "c.name"}},
		Heading: "Cluster",
		Class:   "name",
		Cell:    `{{clusterLink .ClusterID .OrganizationName .ClusterName}}`,
	},
	{
		Name:    "seed",
		CSV:     func(o outage) string { return text(o.Seed) },
		Sort:    &Sort[outage]{SQL: []string{"u.seed"}},
		Heading: "Seed",
		Class:   "name short",
		Cell:    `{{or .Seed "unknown"}}`,
	},
	{
		Name:    "events",
		Heading: "Events around it",
		Cell: `<a href="{{(eventsAround .Span).With "cluster_id" (print .ClusterID)}}">of the cluster</a>
			{{- with .Seed}}, <a href="{{(eventsAround $row.Span).With "seed" .}}">on the seed</a>{{end}}`,
	},
}
