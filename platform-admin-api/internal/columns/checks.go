package columns

import (
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// Checked is one cluster's result in one check.
type Checked struct {
	fleet.CheckResult
	Cluster *fleetstore.ClusterState
}

var checkTable = table[Checked]{name: "results", columns: CheckResults.only("cluster_name", "check", "evidence", "contact")}

// CheckResults has one order.
var CheckResults = List[Checked]{
	{
		Name:    "check",
		CSV:     func(c Checked) string { return string(c.Name) },
		Sort:    &Sort[Checked]{Default: true},
		Heading: "Check",
		Class:   "name",
		Cell:    `{{words .Name.Check.Title}}`,
	},
	{Name: "outcome", CSV: func(c Checked) string { return string(c.Outcome) }},
	{Name: "owner", CSV: func(c Checked) string { return string(c.Name.Check().Owner) }},
	{Name: "organization_id", CSV: func(c Checked) string { return c.Cluster.OrganizationID.String() }},
	{Name: "organization", CSV: func(c Checked) string { return text(c.Cluster.OrganizationName) }},
	{Name: "cluster_id", CSV: func(c Checked) string { return c.Cluster.ID.String() }},
	{
		Name:    "cluster_name",
		CSV:     func(c Checked) string { return text(c.Cluster.Name) },
		Heading: "Cluster",
		Class:   "name",
		Cell:    `{{clusterLink .Cluster.ID .Cluster.OrganizationName .Cluster.Name}}`,
	},
	{
		Name:    "contact",
		CSV:     func(c Checked) string { return text(c.Cluster.Tags.Contact) },
		Heading: "Contact",
		Class:   "name contact",
		Cell:    `<bdi dir="auto">{{or .Cluster.Tags.Contact "unknown"}}</bdi>`,
	},
	{
		Name:    "evidence",
		CSV:     func(c Checked) string { return text(c.Evidence) },
		Heading: "Evidence",
		Class:   "name wide",
		Cell:    `<bdi dir="auto">{{.Evidence}}</bdi>`,
	},
	{Name: "remedy", CSV: func(c Checked) string { return text(c.Name.Check().Remedy) }},
}
