package staff

import (
	"encoding/json"
	"io"
	"strconv"

	"github.com/fleetview-dev/fleetview/fleetview/internal/output"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Reports returns all that are commands.
func Reports() []Report {
	return []Report{clusters, checks, upgrades, usage, availability, outages, events}
}

var clusters = Report{
	Name:    "clusters",
	Summary: "List the clusters, or those that match a search",
	Example: "  fleetview clusters is:needs_attention\n  fleetview clusters 'version:1.33.0..1.33.4 -status:hibernated' -o csv",
	method:  "ListClusters",
	list:    "clusters",
	columns: []column{
		{heading: "ORGANIZATION", name: "organization"},
		{heading: "CLUSTER", name: "name"},
		{heading: "STATUS", name: "status", write: withDoubts},
		{heading: "CAUSE", name: "cause"},
		{heading: "VERSION", name: "kubernetes_version"},
		{heading: "SEED", name: "seed"},
		{heading: "NODES", name: "nodes"},
		{heading: "READY", name: "nodes_ready"},
		{heading: "PODS", name: "pods", write: approximately},
	},
}

var checks = Report{
	Name:    "checks",
	Summary: "Show what will break next, and which clusters fail each check",
	Example: "  fleetview checks purpose:production\n  fleetview checks --check etcd_backup --outcome unknown -o csv",
	Filters: []Filter{
		organization,
		{Flag: "check", Parameter: "check", Usage: "list only the results of the check with this `name`"},
		{Flag: "outcome", Parameter: "outcome", Usage: "list the results with this `outcome`: failing, which is the default, unknown, passing or not_applicable"},
	},
	method: "ListChecks",
	list:   "results",
	lead:   checkCounts,
	columns: []column{
		{heading: "CHECK", name: "check"},
		{heading: "ORGANIZATION", name: "organization"},
		{heading: "CLUSTER", name: "cluster_name"},
		{heading: "CONTACT", name: "contact"},
		{heading: "EVIDENCE", name: "evidence"},
	},
}

func checkCounts(answer Message, out io.Writer) error {
	var counts []struct {
		Name, Owner               string
		Failing, Unknown, Passing json.Number
	}
	if answer["checks"] == nil {
		return nil // all are turned off
	}
	if err := json.Unmarshal(answer["checks"], &counts); err != nil {
		return err
	}
	var rows [][]string
	for _, c := range counts {
		rows = append(rows, []string{c.Name, c.Owner, c.Failing.String(), c.Unknown.String(), c.Passing.String()})
	}
	return output.WriteTable(out, []string{"CHECK", "OWNER", "FAILING", "UNKNOWN", "PASSING"}, rows)
}

var upgrades = Report{
	Name:    "upgrades",
	Summary: "List the upgrades that Gardener will force",
	Example: "  fleetview upgrades --month 2027-01 --minor",
	Filters: []Filter{
		organization, month,
		{Flag: "within-days", Parameter: "within_days", Usage: "versions that expire within so many `days`; 90 unless --month is set"},
		{Flag: "minor", Parameter: "minor", Usage: "only minor upgrades, or with --minor=false only patches", IsSwitch: true},
	},
	method: "ListForcedUpgrades",
	list:   "upgrades",
	columns: []column{
		{heading: "WINDOW", name: "window_start"},
		{heading: "ORGANIZATION", name: "organization_name"},
		{heading: "CLUSTER", name: "cluster_name"},
		{heading: "POOL", name: "pool"},
		{heading: "COMPONENT", name: "component"},
		{heading: "FROM", name: "from_version"},
		{heading: "TO", name: "to_version"},
		{heading: "OBSTACLE", name: "obstacle"},
	},
}

var usage = Report{
	Name:    "usage",
	Summary: "Show the node, core and memory hours of a month, by default the running one",
	Example: "  fleetview usage --month 2026-11 --by cluster -o csv",
	Filters: []Filter{
		organization, month, start, end,
		{Flag: "by", Parameter: "by", Usage: "what a `row` is: organization, cluster, machine_type, cost_object or label:KEY"},
	},
	method: "GetUsageReport",
	list:   "clusters",
	columns: []column{
		{heading: "MONTH", name: "month"},
		{heading: "ORGANIZATION", name: "organization"},
		{heading: "CLUSTER", name: "cluster_name"},
		{heading: "VALUE", name: "value"},
		{heading: "COST OBJECT", name: "cost_object", optional: true},
		{heading: "MACHINE TYPE", name: "machine_type"},
		{heading: "NODE-HOURS", name: "node_hours", write: billedBy("at_least")},
		{heading: "CORE-HOURS", name: "core_hours", write: billedBy("at_least")},
		{heading: "GIB-HOURS", name: "memory_gib_hours", write: billedBy("at_least")},
		{heading: "CONTROL PLANE CORE-HOURS", name: "control_plane_core_hours", write: billedBy("control_plane_at_least"), optional: true},
		{heading: "UNKNOWN HOURS", name: "unknown_hours", write: rounded},
	},
}

var availability = Report{
	Name:    "availability",
	Summary: "Show how much of a month the API servers were up, worst first",
	Example: "  fleetview availability --month 2026-11 --by organization",
	Filters: []Filter{
		organization, month, start, end,
		{Flag: "by", Parameter: "by", Usage: "what a `row` is: cluster, organization or seed; JSON has them all", fileOnly: true},
	},
	method: "GetAvailabilityReport",
	list:   "clusters",
	columns: []column{
		{heading: "ORGANIZATION", name: "organization"},
		{heading: "CLUSTER", name: "cluster_name"},
		{heading: "SEED", name: "seed"},
		{heading: "AVAILABILITY", name: "availability", write: percent},
		{heading: "WORST CASE", name: "worst_case", write: percent},
		{heading: "MINUTES DOWN", name: "down_minutes"},
		{heading: "UNKNOWN", name: "unknown_minutes"},
		{heading: "VERDICT", name: "verdict"},
		{heading: "MISSED", name: "clusters_missed"},
		{heading: "UNDECIDED", name: "clusters_undecided"},
		{heading: "MET", name: "clusters_met"},
	},
}

var outages = Report{
	Name:    "outages",
	Summary: "List when an API server was down, the latest first",
	Example: "  fleetview outages --since 7d --seed aws-eu1",
	Filters: []Filter{organization, since, start, end, cluster, seed},
	method:  "ListOutages",
	list:    "outages",
	columns: []column{
		{heading: "START", name: "start"},
		{heading: "END", name: "end"},
		{heading: "MINUTES", name: "minutes"},
		{heading: "ORGANIZATION", name: "organization"},
		{heading: "CLUSTER", name: "cluster_name"},
		{heading: "SEED", name: "seed"},
	},
}

var events = Report{
	Name:    "events",
	Summary: "List what has changed, newest first",
	Example: "  fleetview events --since 12h --seed aws-eu1",
	Filters: []Filter{
		organization, since, start, end, cluster, seed,
		{Flag: "kind", Parameter: "kind", Usage: "only this `kind`, such as cause or version"},
	},
	method: "ListEvents",
	list:   "events",
	columns: []column{
		{heading: "TIME", name: "time"},
		{heading: "ORGANIZATION", name: "organization_name"},
		{heading: "CLUSTER", name: "cluster_name"},
		{heading: "KIND", name: "kind"},
		{heading: "FROM", name: "from"},
		{heading: "TO", name: "to"},
		{heading: "MESSAGE", name: "message"},
	},
}

// withDoubts says where a cluster's numbers may be old.
func withDoubts(status string, of row) string {
	switch {
	case of["stale"] == "true":
		return status + ",stale"
	case of["last_error_kind"] != "":
		return status + ",collection_failing"
	}
	return status
}

func approximately(pods string, of row) string {
	if fleet.PodSource(of["pods_source"]).Exact() {
		return pods
	}
	return "≈" + pods
}

// billedBy takes the column that says whether the hours are a lower bound.
func billedBy(atLeast string) func(string, row) string {
	return func(hours string, of row) string {
		if of[atLeast] == "true" {
			return "≥" + rounded(hours, of)
		}
		return rounded(hours, of)
	}
}

// percent takes a share that the file has rounded down.
func percent(cell string, _ row) string {
	share, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return cell
	}
	return strconv.FormatFloat(100*share, 'f', 4, 64) + "%"
}

func rounded(cell string, _ row) string {
	number, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return cell
	}
	return strconv.FormatFloat(number, 'f', 2, 64)
}
