package columns

import (
	"strconv"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

type upgrade = fleet.ClusterUpgrade

var upgradeTable = table[upgrade]{
	name:    "upgrades",
	columns: Upgrades.only("cluster_name", "component", "from_version", "window_start", "obstacle"),
	shownIf: map[string]string{"cluster_name": "not $.OneCluster"},
}

// paddedVersion has zeros in front of each number, so that 1.9 comes before 1.10.
const paddedVersion = "array_to_string(ARRAY(SELECT lpad(part, 20, '0') FROM unnest(string_to_array(u.from_version, '.')) AS part), '.')"

// Upgrades is sorted by texts in SQL, on forced_upgrades u, clusters c and organizations o.
// Its file goes to a tenant, and so holds none of Gardener's own texts.
var Upgrades = List[upgrade]{
	{Name: "cluster_id", CSV: func(u upgrade) string { return u.ClusterID.String() }},
	{
		Name:    "cluster_name",
		CSV:     func(u upgrade) string { return text(u.ClusterName) },
		Sort:    &Sort[upgrade]{As: "cluster", SQL: []string{"o.name", "c.name"}},
		Heading: "Cluster",
		Class:   "name",
		Cell:    `{{clusterLink .ClusterID .OrganizationName .ClusterName}}`,
	},
	{Name: "organization_name", CSV: func(u upgrade) string { return text(u.OrganizationName) }},
	{Name: "pool", CSV: func(u upgrade) string { return text(u.Pool) }},
	{
		Name:    "component",
		CSV:     func(u upgrade) string { return string(u.Component) },
		Sort:    &Sort[upgrade]{SQL: []string{"u.component", "u.image"}},
		Heading: "What",
		Class:   "name",
		Cell:    `{{with .Image}}Image {{.}}{{else}}Kubernetes{{end}}<small>{{with .Pool}}pool <bdi dir="auto">{{.}}</bdi>{{else}}control plane{{end}}</small>`,
	},
	{Name: "image", CSV: func(u upgrade) string { return text(u.Image) }},
	{
		Name:    "from_version",
		CSV:     func(u upgrade) string { return version(u.From) },
		Sort:    &Sort[upgrade]{Last: "u.from_version = ''", SQL: []string{"u.component", "u.image", paddedVersion}},
		Heading: "Version",
		Class:   "steps",
		Cell: `{{or .From "–"}} → {{or .To "–"}}{{if .Minor}} <span class="badge warn">Minor</span>{{end}}
			{{- if gt .Step 1}}<small>step {{.Step}}</small>{{end}}`,
	},
	{Name: "to_version", CSV: func(u upgrade) string { return version(u.To) }},
	{Name: "expires", CSV: func(u upgrade) string { return instant(u.Expires) }},
	{
		Name:    "window_start",
		CSV:     func(u upgrade) string { return instant(u.WindowStart) },
		Sort:    &Sort[upgrade]{Default: true},
		Heading: "First window",
		Cell: `{{if .WindowStart}}{{window .WindowStart .WindowEnd}}<small>{{with .Expires}}expires {{date .}}{{else}}not in the profile{{end}}</small>
			{{- else}}unknown{{end}}`,
	},
	{Name: "window_end", CSV: func(u upgrade) string { return instant(u.WindowEnd) }},
	{Name: "minor_upgrade", CSV: func(u upgrade) string {
		if u.To == "" {
			return ""
		}
		return strconv.FormatBool(u.Minor)
	}},
	{
		Name:    "obstacle",
		CSV:     func(u upgrade) string { return text(u.Obstacle) },
		Sort:    &Sort[upgrade]{Last: "u.obstacle IS NULL", SQL: []string{"u.obstacle"}},
		Heading: "Obstacle",
		Class:   "name wide",
		Cell:    `{{with .Obstacle}}<bdi dir="auto">{{.}}</bdi>{{else}}{{with .NextObstructed.Obstacle}}<small dir="auto">Later: {{.}}</small>{{end}}{{end}}`,
	},
	{Name: "next_obstacle", CSV: func(u upgrade) string { return text(u.NextObstructed().Obstacle) }},
	{Name: "next_obstacle_window_start", CSV: func(u upgrade) string { return instant(u.NextObstructed().WindowStart) }},
	{Name: "next_minor_version", CSV: func(u upgrade) string { return version(u.NextMinor().To) }},
	{Name: "next_minor_window_start", CSV: func(u upgrade) string { return instant(u.NextMinor().WindowStart) }},
	{Name: "gardener_observed", DatedCSV: func(_ upgrade, fresh fleetstore.Freshness) string { return gardenerObserved(nil, fresh) }},
	{Name: "gardener_age_seconds", DatedCSV: func(_ upgrade, fresh fleetstore.Freshness) string { return gardenerAge(nil, fresh) }},
	{Name: "step", CSV: func(u upgrade) string { return whole(&u.Step) }},
	{Name: "contact", CSV: func(u upgrade) string { return text(u.Contact) }},
}
