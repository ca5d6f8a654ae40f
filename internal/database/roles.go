package database

// RoleOwner is Fundament's role. It owns what we create, and cannot log in.
const RoleOwner = "fun_owner"

// The logins of the deployables. Each connects as its own.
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

// QueueSchema holds River's tables.
const QueueSchema = "fleetview_river"
