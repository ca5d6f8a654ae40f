package migrator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/internal/rights"
	"github.com/fleetview-dev/fleetview/migrations"
)

// oldestServer is the first release with security_invoker views.
const oldestServer = 15

// preflightErrors returns every reason why the plan would fail or do harm.
func preflightErrors(f facts, options Options) []error {
	if f.serverMajor < oldestServer {
		return []error{fmt.Errorf("the server runs PostgreSQL %d; Fleetview needs %d or later", f.serverMajor, oldestServer)}
	}
	if f.source != "" && f.source != options.Source {
		return []error{&fleetsource.MismatchError{Database: f.source, Process: options.Source}}
	}
	if options.Source == fleet.Gardener && f.source == "" && slices.Contains(f.schemas, "tenant") {
		return []error{errors.New("the database has Fundament's schema tenant, so its source is fundament: FLEET_SOURCE=gardener needs an empty database")}
	}
	// Without its privileges we cannot even tell which migrations have run.
	if lacking := lackingPrivileges(f, options.Source); len(lacking) > 0 {
		return lacking
	}
	if f.oldLayout && !options.Isolated {
		return []error{consentError(f)}
	}
	return append(checkHostTables(f), checkPolicyNames(f, options.Source)...)
}

func checkPolicyNames(f facts, source fleet.Source) (taken []error) {
	if f.version >= migrations.FundamentSource {
		return nil
	}
	for _, policy := range rights.Policies(source) {
		if slices.Contains(f.policies, policy.Name) {
			taken = append(taken, fmt.Errorf("the name of our policy tenant.%s is taken by something that Fleetview did not create; nothing was changed", policy.Name))
		}
	}
	return taken
}

func lackingPrivileges(f facts, source fleet.Source) []error {
	var lacking []error
	lacks := func(privilege, purpose, grant string) {
		lacking = append(lacking, fmt.Errorf("role %s lacks %s, which it needs to %s: use an administrator in DATABASE_URL, or %s",
			f.user, privilege, purpose, grant))
	}
	needsMembership := func(role, purpose string) {
		if slices.Contains(f.roles, role) && !slices.Contains(f.actsAs, role) {
			lacks("membership in "+role, purpose, "GRANT "+quote(role)+" TO "+quote(f.user))
		}
	}

	if missing := f.missingRoles(); len(missing) > 0 && !f.canCreateRole {
		lacks("CREATEROLE", "create "+strings.Join(missing, ", "), "ALTER ROLE "+quote(f.user)+" CREATEROLE")
	}
	if missing := f.missingSchemas(source); len(missing) > 0 && !f.canCreateHere {
		lacks("CREATE on the database", "create the schemas "+strings.Join(missing, ", "),
			"GRANT CREATE ON DATABASE "+quote(f.database)+" TO "+quote(f.user))
	}
	if len(f.shutOut) > 0 && !f.ownsDatabase {
		lacks("ownership of the database", "let our roles connect",
			"GRANT CONNECT ON DATABASE "+quote(f.database)+" TO "+strings.Join(f.shutOut, ", "))
	}
	needsMembership(database.RoleOwner, "create objects that "+database.RoleOwner+" owns")
	needsMembership(f.restorer, "give what was restored back to "+database.RoleOwner)
	if f.tenantOwner != database.RoleOwner {
		needsMembership(f.tenantOwner, "let our roles use the schema tenant")
		if !f.ownerCanCreate && !f.onHost() {
			lacking = append(lacking, fmt.Errorf("role %[1]s lacks CREATE on the schema tenant: GRANT USAGE, CREATE ON SCHEMA tenant TO %[1]s",
				database.RoleOwner))
		}
	}
	for _, open := range f.openFunctions {
		if open.Trigger && open.Owner != database.RoleOwner {
			needsMembership(open.Owner, "revoke PUBLIC's right to execute "+open.Signature)
		}
	}
	return lacking
}

// checkHostTables checks the host's tables against what our grants and policies assume.
func checkHostTables(f facts) []error {
	if !f.onHost() {
		return nil
	}
	var unfit []error
	for _, name := range append(rights.TenantTables(), "users", "cluster_outbox", "cluster_events") {
		expected := "table tenant." + name
		i := slices.IndexFunc(f.tables, func(t table) bool { return t.Name == name })
		switch {
		case i < 0:
			unfit = append(unfit, fmt.Errorf("the database has some of Fundament's tables but not the %s: upgrade Fundament first", expected))
		case f.tables[i].Owner != database.RoleOwner:
			unfit = append(unfit, fmt.Errorf("the %s belongs to %s; on Fundament's database %s owns it",
				expected, f.tables[i].Owner, database.RoleOwner))
		case !f.tables[i].RowSecurity && slices.Contains(rights.TenantTables(), name):
			unfit = append(unfit, fmt.Errorf("the %s has no row security, so the tenant API's role would see every organization's rows in it",
				expected))
		}
	}
	return unfit
}
