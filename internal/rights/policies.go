package rights

import "github.com/fleetview-dev/fleetview/internal/fleet"

// Policy is a row security policy of ours.
type Policy struct {
	Name string
	// Migration is the name of the one that creates it.
	Migration string
	// Confines means that without it the tenant role would see every organization's rows.
	Confines bool
}

// TenantTables returns those of Fundament's on which the tenant role has a grant.
func TenantTables() []string {
	return []string{"organizations", "clusters", "node_pools", "projects", "namespaces", "organizations_users", "project_members"}
}

// Policies returns those that a database with this source has.
func Policies(source fleet.Source) []Policy {
	const (
		history   = "00014_history"
		fundament = "00011_fundament_source"
	)
	policies := []Policy{{Name: "periods_fleetview", Migration: history}, {Name: "periods_fleetview_tenant", Migration: history, Confines: true}}
	if source == fleet.Gardener {
		return policies
	}
	for _, table := range TenantTables() {
		policies = append(policies,
			Policy{Name: table + "_fleetview_tenant", Migration: fundament},
			Policy{Name: table + "_fleetview_confine", Migration: fundament, Confines: true})
	}
	return policies
}
