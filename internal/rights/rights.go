// Package rights says what each login may do in the database. `collector migrate` grants that, and `collector doctor` checks it.
package rights

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Right is one privilege on one object, in the words of a GRANT statement.
type Right struct {
	Privilege string
	// Kind is SCHEMA, TABLE or FUNCTION.
	Kind, Object string
	// Column is "" for the whole object.
	Column string
}

func (r Right) String() string {
	if r.Column != "" {
		return fmt.Sprintf("%s (%s) ON %s %s", r.Privilege, pgx.Identifier{r.Column}.Sanitize(), r.Kind, r.Object)
	}
	return fmt.Sprintf("%s ON %s %s", r.Privilege, r.Kind, r.Object)
}

const (
	observationTables = "cluster_snapshots node_pool_snapshots namespace_snapshots gardener_shoots drift_findings worker_heartbeats"
	catalogTables     = "organizations clusters node_pools projects namespaces cluster_tags cluster_checks"
	// replacedTables are those from which the collector deletes too.
	replacedTables = "unjudged_differences events seeds forced_upgrades garden_readings outages"
	// historyTables are those of which it updates and deletes rows.
	historyTables = "periods fleet_levels loads growths"
)

// UseTenant is the one right that the owner of Fundament's schema must grant.
var UseTenant = Right{Privilege: "USAGE", Kind: "SCHEMA", Object: "tenant"}

// Of returns what the service behind a login needs.
func Of(role string, source fleet.Source) []Right {
	everyone := slices.Concat(schema("fleetview"), functions("fleetview", "fleetview_schema_version() fleet_source()"))
	reader := tables("SELECT", "fleetview", observationTables+" "+catalogTables+" "+replacedTables+" "+historyTables+
		" history_turns history_status worker_states cluster_states finding_states cluster_lives load_states"+
		" cluster_pasts billed_lives final_lives unwatched_spans placements")
	reader = append(reader, function("fleetview", "has_latecomers(uuid, "+timeRange+")"))

	switch role {
	case database.LoginCollector:
		ofSource := functions("fleetview", "fundament_organizations() fundament_clusters() fundament_contents(uuid[]) fundament_events(interval)")
		if source == fleet.Gardener {
			ofSource = slices.Concat(tables("SELECT", "fleetview", "listings"), tables("DELETE", "fleetview", "namespaces namespace_snapshots"))
		}
		return slices.Concat(everyone, reader, ofSource,
			tables("INSERT UPDATE", "fleetview", observationTables+" "+catalogTables),
			tables("INSERT DELETE", "fleetview", replacedTables),
			tables("INSERT UPDATE DELETE", "fleetview", historyTables+" sleeps final_lives"),
			tables("INSERT", "fleetview", "garden unwatched_spans placements"),
			tables("INSERT UPDATE", "fleetview", "history_turns"),
			tables("UPDATE", "fleetview", "history_status sleep_watch keeper"),
			tables("SELECT", "fleetview", "sleeps sleep_watch cluster_marks garden keeper"),
			functions("fleetview", "analyze_catalog() finalize_months(boolean)"),
			[]Right{function("fleetview", "seed_at(uuid, "+instant+")")},
			schema(database.QueueSchema),
			functions(database.QueueSchema, "analyze_jobs()"),
			tables("SELECT INSERT UPDATE DELETE", database.QueueSchema, "river_job river_leader river_queue"))
	case database.LoginStaffAPI:
		return slices.Concat(everyone, reader, tables("SELECT", "fleetview", "tokens garden"),
			[]Right{function("fleetview", "has_unprobed(uuid, "+timeRange+")")}, columns("SELECT", "fleetview.keeper", "checks_disabled"))
	case database.LoginPublicAPI:
		return slices.Concat(everyone, functions("fleetview", "public_overview()"))
	default:
		if source == fleet.Gardener {
			return everyone // enough for the organization API to say why it does not start
		}
		return slices.Concat(everyone, []Right{UseTenant, function("fleetview", "tenant_has_latecomers("+timeRange+")"),
			function("fleetview", "tenant_has_unprobed("+timeRange+")")},
			columns("SELECT", "fleetview.outages", "cluster_id began ended minutes"),
			functions("fleetview", "system_organization_id() current_organization_id() current_user_id() "+
				"tenant_clusters() tenant_listed() tenant_set_listed(boolean) tenant_lives() tenant_billed_lives() tenant_final_before()"),
			tables("SELECT", "fleetview", "garden"),
			columns("SELECT", "fleetview.periods", "unit start cluster_id measured hibernated machine_types node_minutes millicore_minutes mebibyte_minutes unmanaged "+
				"up down unproven control_plane"),
			columns("SELECT", "tenant.organizations", "id deleted"),
			columns("SELECT", "tenant.organizations_users", "organization_id user_id permission status deleted"),
			columns("SELECT", "tenant.clusters", "id organization_id name shoot_status created deleted"),
			columns("SELECT", "tenant.node_pools", "id cluster_id name autoscale_min deleted"),
			columns("SELECT", "tenant.projects", "id cluster_id name deleted"),
			columns("SELECT", "tenant.project_members", "project_id user_id deleted"),
			columns("SELECT", "tenant.namespaces", "id project_id name created deleted"))
	}
}

func schema(name string) []Right { return []Right{{Privilege: "USAGE", Kind: "SCHEMA", Object: name}} }

// These are parameters as PostgreSQL spells them, which is how doctor finds them.
const (
	instant   = "timestamp with time zone"
	timeRange = instant + ", " + instant
)

func function(schema, signature string) Right {
	return Right{Privilege: "EXECUTE", Kind: "FUNCTION", Object: schema + "." + signature}
}

func functions(schema, signatures string) []Right {
	return each("EXECUTE", signatures, func(name string) Right { return function(schema, name) })
}

func tables(privileges, schema, names string) []Right {
	return each(privileges, names, func(name string) Right { return Right{Kind: "TABLE", Object: schema + "." + name} })
}

func columns(privileges, table, names string) []Right {
	return each(privileges, names, func(name string) Right { return Right{Kind: "TABLE", Object: table, Column: name} })
}

func each(privileges, names string, on func(name string) Right) []Right {
	var rights []Right
	for privilege := range strings.FieldsSeq(privileges) {
		for name := range strings.FieldsSeq(names) {
			right := on(name)
			right.Privilege = privilege
			rights = append(rights, right)
		}
	}
	return rights
}
