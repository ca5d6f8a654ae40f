package rights

import "github.com/fleetview-dev/fleetview/internal/fleet"

// Policy is a row security policy of ours. A migration creates it, and `collector migrate` puts it back if it is missing.
type Policy struct {
	Name, Table string
	// Rule is the rest of its CREATE POLICY.
	Rule string
	// Confines means that without it the tenant role would see every organization's rows.
	Confines bool
}

// confined has Fundament's tables on which the tenant role has a grant, each with the rows that it may see.
var confined = []struct{ table, rows string }{
	{"organizations", "id = fleetview.current_organization_id()"},
	{"clusters", "organization_id = fleetview.current_organization_id()"},
	{"node_pools", "EXISTS (SELECT FROM tenant.clusters c WHERE c.id = node_pools.cluster_id)"},
	{"projects", "EXISTS (SELECT FROM tenant.clusters c WHERE c.id = projects.cluster_id)"},
	{"namespaces", "EXISTS (SELECT FROM tenant.projects p WHERE p.id = namespaces.project_id)"},
	{"organizations_users", "organization_id = fleetview.current_organization_id() AND user_id = fleetview.current_user_id()"},
	{"project_members", "user_id = fleetview.current_user_id() AND EXISTS (SELECT FROM tenant.projects p WHERE p.id = project_members.project_id)"},
}

// TenantTables returns those of Fundament's on which the tenant role has a grant.
func TenantTables() (names []string) {
	for _, c := range confined {
		names = append(names, c.table)
	}
	return names
}

// Policies returns those that a database with this source has.
func Policies(source fleet.Source) []Policy {
	var policies []Policy
	for _, table := range []string{"periods", "outages"} {
		policies = append(policies,
			Policy{Name: table + "_fleetview", Table: "fleetview." + table, Rule: "TO fleetview_collector, fleetview_staff_api USING (true)"},
			Policy{Name: table + "_fleetview_tenant", Table: "fleetview." + table, Confines: true,
				Rule: "FOR SELECT TO fleetview_tenant_api USING (cluster_id IN (SELECT id FROM fleetview.tenant_lives()))"})
	}
	if source == fleet.Gardener {
		return policies
	}
	for _, c := range confined {
		policies = append(policies,
			Policy{Name: c.table + "_fleetview_tenant", Table: "tenant." + c.table, Rule: "FOR SELECT TO fleetview_tenant_api USING (true)"},
			Policy{Name: c.table + "_fleetview_confine", Table: "tenant." + c.table, Confines: true,
				Rule: "AS RESTRICTIVE TO fleetview_tenant_api USING (" + c.rows + ")"})
	}
	return policies
}
