package doctor

import (
	"strings"

	"github.com/fleetview-dev/fleetview/common/database"
)

// right is one privilege on one object, in the words of a GRANT statement.
type right struct {
	Privilege string
	// Kind is SCHEMA, TABLE, FUNCTION or SEQUENCE.
	Kind, Object string
	// Column is "" for the whole object.
	Column string
}

// expected states what each role should hold, apart from the migrations that
// grant it. A test holds the two together, so neither changes unnoticed.
func expected(role string) []right {
	rights := append(on("USAGE", "SCHEMA", "tenant"), on("EXECUTE", "FUNCTION", "tenant.fleetview_schema_version()")...)
	add := func(more ...[]right) {
		for _, some := range more {
			rights = append(rights, some...)
		}
	}
	const ourTables = "tenant.cluster_snapshots tenant.node_pool_snapshots tenant.namespace_snapshots " +
		"tenant.gardener_shoots tenant.drift_findings tenant.worker_heartbeats"
	// The last two exist on newer hosts only.
	clusters := columns("SELECT", "clusters", "id organization_id name region kubernetes_version shoot_status "+
		"shoot_status_message shoot_status_updated created deleted shoot_health shoot_updating")

	switch role {
	case database.RolePublicAPI:
		add(on("EXECUTE", "FUNCTION", "tenant.platform_overview()"))
	case database.RoleTenantAPI:
		add(clusters,
			on("EXECUTE", "FUNCTION", "tenant.system_organization_id() tenant.fleet_current_organization_id() tenant.fleet_current_user_id()"),
			on("SELECT", "TABLE", "tenant.fleet_clusters tenant.fleet_tenant_syncs"),
			columns("SELECT", "organizations", "id listed_publicly deleted"),
			columns("UPDATE", "organizations", "listed_publicly"),
			columns("SELECT", "node_pools", "id cluster_id name autoscale_min deleted"),
			columns("SELECT", "projects", "id cluster_id name deleted"),
			columns("SELECT", "namespaces", "id project_id name deleted"),
			columns("SELECT", "organizations_users", "organization_id user_id permission status deleted"),
			columns("SELECT", "project_members", "project_id user_id deleted"),
			columns("SELECT", "gardener_shoots", "cluster_id contested hibernated healthy deleted"))
	case database.RoleCollector:
		add(on("INSERT UPDATE", "TABLE", ourTables),
			on("USAGE", "SCHEMA", database.QueueSchema),
			on("EXECUTE", "FUNCTION", database.QueueSchema+".analyze_jobs()"),
			on("SELECT INSERT UPDATE DELETE", "TABLE", database.QueueSchema+".river_job "+database.QueueSchema+".river_leader "+database.QueueSchema+".river_queue"))
		fallthrough
	case database.RoleStaffAPI:
		add(clusters,
			on("EXECUTE", "FUNCTION", "tenant.system_organization_id()"),
			on("SELECT", "TABLE", ourTables+" tenant.fleet_clusters tenant.fleet_heartbeats tenant.fleet_cluster_states tenant.fleet_contents"),
			columns("SELECT", "organizations", "id name alias listed_publicly created deleted"),
			columns("SELECT", "node_pools", "id cluster_id name machine_type autoscale_min autoscale_max created deleted"),
			columns("SELECT", "projects", "id cluster_id name alias created deleted"),
			columns("SELECT", "namespaces", "id project_id name created deleted"),
			columns("SELECT", "cluster_outbox", "id cluster_id event status created processed"),
			columns("SELECT", "cluster_events", "id cluster_id event_type created"))
	}
	return rights
}

// tolerated is what a role may hold beyond that: the rest of River's schema, which is River's to shape.
func tolerated(role string, held right) bool {
	return role == database.RoleCollector && strings.HasPrefix(held.Object, database.QueueSchema+".")
}

func on(privileges, kind, objects string) []right {
	var rights []right
	for _, privilege := range strings.Fields(privileges) {
		for _, object := range strings.Fields(objects) {
			rights = append(rights, right{Privilege: privilege, Kind: kind, Object: object})
		}
	}
	return rights
}

func columns(privilege, table, names string) []right {
	var rights []right
	for _, name := range strings.Fields(names) {
		rights = append(rights, right{Privilege: privilege, Kind: "TABLE", Object: "tenant." + table, Column: name})
	}
	return rights
}
