package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/database"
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
	catalogTables     = "organizations clusters node_pools projects namespaces"
	// replacedTables are those from which the collector deletes too.
	replacedTables = "unjudged_differences events seeds forced_upgrades garden_readings"
	// historyTables are those of which it updates and deletes rows.
	historyTables = "periods fleet_levels loads growths"
)

// Needs returns what the service behind a login needs, which `collector migrate` grants.
// A released login needs the same as the one that replaces it.
func (l Layout) Needs(role string) []Right {
	if i := slices.Index(database.ServiceRoles(), role); i >= 0 {
		role = database.Logins()[i]
	}
	everyone := slices.Concat(schema("fleetview"), functions("fleetview", "fleetview_schema_version() fleet_source()"))
	reader := tables("SELECT", "fleetview", observationTables+" "+catalogTables+" "+replacedTables+" "+historyTables+
		" history_turns history_status worker_states cluster_states finding_states cluster_lives load_states"+
		" cluster_pasts billed_lives final_lives unwatched_spans")

	switch role {
	case database.LoginCollector:
		source := functions("fleetview", "fundament_organizations() fundament_clusters() fundament_contents(uuid[]) fundament_events(interval)")
		if l.Gardener {
			source = slices.Concat(tables("SELECT", "fleetview", "listings"), tables("DELETE", "fleetview", "namespaces namespace_snapshots"))
		}
		return slices.Concat(everyone, reader, source,
			tables("INSERT UPDATE", "fleetview", observationTables+" "+catalogTables),
			tables("INSERT DELETE", "fleetview", replacedTables),
			tables("INSERT UPDATE DELETE", "fleetview", historyTables+" sleeps final_lives"),
			tables("INSERT", "fleetview", "garden unwatched_spans"),
			tables("INSERT UPDATE", "fleetview", "history_turns"),
			tables("UPDATE", "fleetview", "history_status sleep_watch keeper"),
			tables("SELECT", "fleetview", "installation sleeps sleep_watch cluster_marks garden keeper"),
			functions("fleetview", "analyze_catalog() finalize_months(boolean)"),
			schema(database.QueueSchema),
			functions(database.QueueSchema, "analyze_jobs()"),
			tables("SELECT INSERT UPDATE DELETE", database.QueueSchema, "river_job river_leader river_queue"))
	case database.LoginStaffAPI:
		return slices.Concat(everyone, reader)
	case database.LoginPublicAPI:
		return slices.Concat(everyone, functions("fleetview", "public_overview()"))
	default:
		if l.Gardener {
			return everyone // enough for the organization API to say why it does not start
		}
		return slices.Concat(everyone, schema("tenant"),
			functions("fleetview", "system_organization_id() current_organization_id() current_user_id() "+
				"tenant_clusters() tenant_listed() tenant_set_listed(boolean) tenant_lives() history_backfill_hours() tenant_billed_lives() tenant_final_before()"),
			tables("SELECT", "fleetview", "garden"),
			columns("SELECT", "fleetview.periods", "unit start cluster_id measured hibernated machine_types node_minutes millicore_minutes mebibyte_minutes"),
			columns("SELECT", "tenant.organizations", "id deleted"),
			columns("SELECT", "tenant.organizations_users", "organization_id user_id permission status deleted"),
			columns("SELECT", "tenant.clusters", "id organization_id name shoot_status created deleted"),
			columns("SELECT", "tenant.node_pools", "id cluster_id name autoscale_min deleted"),
			columns("SELECT", "tenant.projects", "id cluster_id name deleted"),
			columns("SELECT", "tenant.project_members", "project_id user_id deleted"),
			columns("SELECT", "tenant.namespaces", "id project_id name created deleted"))
	}
}

// Holds returns all that a login should hold: its Needs and, for a released login,
// what the first release's binaries need. The released migrations grant that.
func (l Layout) Holds(role string) []Right {
	if !slices.Contains(database.ServiceRoles(), role) {
		return l.Needs(role)
	}
	everyone := slices.Concat(l.Needs(role), schema("tenant"), functions("tenant", "fleetview_schema_version()"))
	clusters := slices.Concat(
		functions("tenant", "system_organization_id()"),
		tables("SELECT", "tenant", "fleet_clusters"),
		// The last two exist on newer hosts only.
		columns("SELECT", "tenant.clusters", "id organization_id name region kubernetes_version shoot_status "+
			"shoot_status_message shoot_status_updated created deleted shoot_health shoot_updating"))
	reader := slices.Concat(everyone, clusters,
		tables("SELECT", "tenant", observationTables+" fleet_heartbeats fleet_cluster_states fleet_contents"),
		columns("SELECT", "tenant.organizations", "id name alias listed_publicly created deleted"),
		columns("SELECT", "tenant.node_pools", "id cluster_id name machine_type autoscale_min autoscale_max created deleted"),
		columns("SELECT", "tenant.projects", "id cluster_id name alias created deleted"),
		columns("SELECT", "tenant.namespaces", "id project_id name created deleted"),
		columns("SELECT", "tenant.cluster_outbox", "id cluster_id event status created processed"),
		columns("SELECT", "tenant.cluster_events", "id cluster_id event_type created"))

	switch role {
	case database.RoleCollector:
		return slices.Concat(reader, tables("INSERT UPDATE", "tenant", observationTables))
	case database.RoleStaffAPI:
		return reader
	case database.RolePublicAPI:
		return slices.Concat(everyone, functions("tenant", "platform_overview()"))
	default:
		return slices.Concat(everyone, clusters,
			functions("tenant", "fleet_current_organization_id() fleet_current_user_id()"),
			tables("SELECT", "tenant", "fleet_tenant_syncs"),
			columns("SELECT UPDATE", "tenant.organizations", "listed_publicly"),
			columns("SELECT", "tenant.gardener_shoots", "cluster_id contested hibernated healthy deleted"),
			// All that the view names, without which it cannot be read.
			columns("SELECT", "fleetview.gardener_shoots", "uid name namespace cluster_id contested kubernetes_version region seed "+
				"hibernated woke healthy unhealthy_since created first_seen last_seen deleted"))
	}
}

// RunsQueue reports whether a login gets all of River's schema, which is River's to shape.
func RunsQueue(role string) bool {
	return role == database.LoginCollector || role == database.RoleCollector
}

func schema(name string) []Right { return []Right{{Privilege: "USAGE", Kind: "SCHEMA", Object: name}} }

func functions(schema, signatures string) []Right {
	return each("EXECUTE", signatures, func(name string) Right { return Right{Kind: "FUNCTION", Object: schema + "." + name} })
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
