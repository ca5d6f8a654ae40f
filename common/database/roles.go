package database

// The database roles. Each deployable connects as one of its own.
const (
	RoleOwner     = "fun_owner" // the host's; owns what we create, and cannot log in
	RoleCollector = "fun_fleet_collector"
	RoleStaffAPI  = "fun_platform_admin_api"
	RolePublicAPI = "fun_platform_public_api"
	RoleTenantAPI = "fun_fleet_tenant_api"
)

// ServiceRoles returns the four roles that the deployables log in with.
func ServiceRoles() []string {
	return []string{RoleCollector, RoleStaffAPI, RolePublicAPI, RoleTenantAPI}
}

// QueueSchema holds River's tables.
const QueueSchema = "fleetview_river"
