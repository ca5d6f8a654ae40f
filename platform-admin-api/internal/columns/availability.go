package columns

import (
	"slices"
	"strconv"

	"github.com/fleetview-dev/fleetview/internal/history"
)

type available = history.AvailabilityRow

var availabilityTable = table[available]{
	name:    "availability",
	columns: Availability.only("name", "availability", "worst_case", "verdict", "down_minutes", "unknown_minutes"),
}

// Availability is sorted in memory. By default the worst come first.
var Availability = List[available]{
	{
		Name:    "name",
		Heading: "{{words $.Heading}}",
		Class:   "name",
		Cell:    `{{if .Href}}<a dir="auto" href="{{.Href}}">{{.Label}}</a>{{else}}{{.Label}}{{end}}`,
	},
	{Name: "organization_id", CSV: func(a available) string { return a.OrganizationID.String() }},
	{Name: "organization", CSV: func(a available) string { return text(a.Organization) }},
	{Name: "cluster_id", CSV: func(a available) string { return a.ID.String() }},
	{Name: "cluster_name", CSV: func(a available) string { return text(a.Name) }},
	{Name: "seed", CSV: func(a available) string { return text(a.Seed) }},
	{
		Name:    "availability",
		CSV:     func(a available) string { return fraction(a.Share()) },
		Sort:    &Sort[available]{Default: true},
		Heading: "Availability",
		Number:  true,
		Cell:    `{{share .Share}}`,
	},
	{
		Name:    "worst_case",
		CSV:     func(a available) string { return fraction(a.WorstCase()) },
		Sort:    leastFirst(available.WorstCase),
		Heading: "Worst case",
		Number:  true,
		Cell:    `{{share .WorstCase}}`,
	},
	{Name: "up_minutes", CSV: func(a available) string { return whole(&a.Up) }},
	{
		Name:    "down_minutes",
		CSV:     func(a available) string { return whole(&a.Down) },
		Sort:    mostFirst(func(a available) *int64 { return &a.Down }),
		Heading: "Down",
		Number:  true,
		Cell:    `{{if and .Down .Outages}}<a href="{{.Outages}}">{{minutes .Down}}</a>{{else}}{{minutes .Down}}{{end}}`,
	},
	{Name: "hibernated_minutes", CSV: func(a available) string { return whole(&a.Hibernated) }},
	{
		Name:    "unknown_minutes",
		CSV:     func(a available) string { return whole(&a.Unknown) },
		Sort:    mostFirst(func(a available) *int64 { return &a.Unknown }),
		Heading: "Unknown",
		Number:  true,
		Cell:    `{{minutes .Unknown}}{{if and .IsCluster .Unproven}}<small>its probe had never succeeded</small>{{end}}`,
	},
	{
		Name:    "verdict",
		CSV:     func(a available) string { return string(a.Verdict()) },
		Heading: "Target",
		Cell:    `{{template "verdict" .}}`,
	},
	{Name: "unknown_reason", CSV: func(a available) string { return a.WhyUnknown() }},
	{Name: "clusters_met", CSV: func(a available) string { return whole(&a.Met) }},
	{Name: "clusters_missed", CSV: func(a available) string { return whole(&a.Missed) }},
	{Name: "clusters_undecided", CSV: func(a available) string { return whole(&a.Undecided) }},
}

// fraction rounds down, so that no figure looks better than it was.
func fraction(share *float64) string {
	if share == nil {
		return ""
	}
	return decimal(history.RoundDown(*share, 6))
}

// AvailabilityFile returns the columns of a file whose rows are by cluster, organization or seed.
func AvailabilityFile(by string, report history.AvailabilityReport, isMonth bool) List[available] {
	var who []string
	verdict := []string{"clusters_met", "clusters_missed", "clusters_undecided"}
	switch by {
	case "seed":
		who = []string{"seed"}
	case "organization":
		who = []string{"organization_id", "organization"}
	default:
		who = []string{"organization_id", "organization", "cluster_id", "cluster_name", "seed"}
		verdict = []string{"verdict", "unknown_reason"}
	}
	figures := []string{"availability", "worst_case", "up_minutes", "down_minutes", "hibernated_minutes", "unknown_minutes"}
	return slices.Concat(when[available](report.Range, isMonth), Availability.only(slices.Concat(who, figures, verdict)...), List[available]{
		constant[available]("target_percent", decimal(report.Target.Percent())),
		constant[available]("can_change", strconv.FormatBool(report.CanChange)),
		constant[available]("missing_clusters_reason", report.MissingClusters),
	})
}
