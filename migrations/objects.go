package migrations

import "strings"

// Object is something that a migration creates in the schema tenant.
type Object struct {
	// Kind is "table", "view", "function", "index", "policy" or "column".
	Kind string
	Name string
	// Table is set for a column.
	Table string
}

func (o Object) String() string {
	if o.Table != "" {
		return o.Kind + " tenant." + o.Table + "." + o.Name
	}
	return o.Kind + " tenant." + o.Name
}

// Objects lists what one of All creates in the schema tenant.
func (m Migration) Objects() []Object {
	var objects []Object
	for _, group := range inTenant[m.Name] {
		for name := range strings.FieldsSeq(group.names) {
			object := Object{Kind: group.kind, Name: name}
			if table, column, found := strings.Cut(name, "."); found {
				object.Table, object.Name = table, column
			}
			objects = append(objects, object)
		}
	}
	return objects
}

const sixTables = "cluster_snapshots node_pool_snapshots namespace_snapshots gardener_shoots drift_findings worker_heartbeats"

// inTenant is written out, because only PostgreSQL can tell what a statement creates.
// A test runs each migration, and compares this with what has appeared.
var inTenant = map[string][]struct{ kind, names string }{
	"00001_host_tables": {
		{"table", "organizations clusters node_pools projects namespaces users organizations_users project_members cluster_outbox cluster_events"},
		{"index", "organizations_uq_name clusters_uq_name node_pools_uq_name projects_uq_name namespaces_uq_name"},
	},
	"00002_host_additions": {
		{"function", "system_organization_id"},
		{"view", "fleet_clusters"},
		{"index", `clusters_idx_fleet_organization node_pools_idx_fleet_cluster projects_idx_fleet_cluster namespaces_idx_fleet_project
			cluster_outbox_idx_fleet_latest_sync cluster_events_idx_fleet_latest`},
		{"column", "organizations.listed_publicly"},
	},
	"00003_fleet_tables": {
		{"table", sixTables},
		{"index", "gardener_shoots_idx_cluster drift_findings_uq_open drift_findings_idx_open_cluster drift_findings_idx_detected"},
	},
	"00004_fleet_access": {
		{"policy", `organizations_fleet_read clusters_fleet_read node_pools_fleet_read projects_fleet_read namespaces_fleet_read
			cluster_events_fleet_read cluster_snapshots_collector cluster_snapshots_staff node_pool_snapshots_collector
			node_pool_snapshots_staff namespace_snapshots_collector namespace_snapshots_staff gardener_shoots_collector
			gardener_shoots_staff drift_findings_collector drift_findings_staff worker_heartbeats_collector worker_heartbeats_staff`},
	},
	"00005_staff_view": {
		{"index", "organizations_idx_fleet_name namespaces_idx_fleet_name"},
		{"view", "fleet_heartbeats fleet_cluster_states fleet_contents"},
	},
	"00006_public_overview": {
		{"function", "platform_overview"},
	},
	"00007_tenant_access": {
		{"function", "fleet_current_organization_id fleet_current_user_id"},
		{"view", "fleet_tenant_syncs"},
		{"policy", `organizations_fleet_tenant clusters_fleet_tenant node_pools_fleet_tenant projects_fleet_tenant namespaces_fleet_tenant
			organizations_users_fleet_tenant project_members_fleet_tenant gardener_shoots_tenant organizations_fleet_confine
			clusters_fleet_confine organizations_users_fleet_confine node_pools_fleet_confine projects_fleet_confine
			gardener_shoots_confine namespaces_fleet_confine project_members_fleet_confine organizations_fleet_admin_lists`},
		{"index", "organizations_users_idx_fleet_member project_members_idx_fleet_member"},
	},
	"00008_move_released_tables": {
		{"view", sixTables},
	},
	"00011_fundament_source": {
		{"policy", `organizations_fleetview_tenant organizations_fleetview_confine organizations_users_fleetview_tenant
			organizations_users_fleetview_confine clusters_fleetview_tenant clusters_fleetview_confine node_pools_fleetview_tenant
			node_pools_fleetview_confine projects_fleetview_tenant projects_fleetview_confine project_members_fleetview_tenant
			project_members_fleetview_confine namespaces_fleetview_tenant namespaces_fleetview_confine`},
	},
}
