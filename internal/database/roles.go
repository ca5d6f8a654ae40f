package database

// RoleOwner is Fundament's role. It owns what we create, and cannot log in.
const RoleOwner = "fun_owner"

// The logins of the deployables, in every layout. Each connects as its own.
const (
	LoginCollector = "fleetview_collector"
	LoginStaffAPI  = "fleetview_staff_api"
	LoginPublicAPI = "fleetview_public_api"
	LoginTenantAPI = "fleetview_tenant_api"
)

// Logins returns those four.
func Logins() []string {
	return []string{LoginCollector, LoginStaffAPI, LoginPublicAPI, LoginTenantAPI}
}

// The logins that also work in the released layout. A Fundament with a fleet view
// of its own has roles with the names of RoleStaffAPI and RolePublicAPI.
const (
	RoleCollector = "fun_fleet_collector"
	RoleStaffAPI  = "fun_platform_admin_api"
	RolePublicAPI = "fun_platform_public_api"
	RoleTenantAPI = "fun_fleet_tenant_api"
)

// ServiceRoles returns those four, in the order of Logins.
func ServiceRoles() []string {
	return []string{RoleCollector, RoleStaffAPI, RolePublicAPI, RoleTenantAPI}
}

// QueueSchema holds River's tables.
const QueueSchema = "fleetview_river"
