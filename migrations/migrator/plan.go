package migrator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/migrations"
)

type step struct {
	what string
	do   func(context.Context) error
}

// plan orders the steps. PUBLIC loses the trigger functions before our roles
// gain the schema, and the version is published last, when all else is in place.
func plan(f facts, admin *pgx.Conn, owner *pgxpool.Pool) []step {
	var steps []step
	add := func(what, role, statements string) {
		steps = append(steps, step{what, func(ctx context.Context) error {
			return actingAs(ctx, admin, role, func(tx pgx.Tx) error {
				_, err := tx.Exec(ctx, statements)
				return err
			})
		}})
	}
	ourRoles := strings.Join(database.ServiceRoles(), ", ")

	for _, role := range f.missingRoles() {
		what := "create the role " + role + " (LOGIN, no password: set one with \\password in psql)"
		if role == database.RoleOwner {
			what = "create the role " + role + " (NOLOGIN)"
		}
		add(what, f.user, createRole(role))
	}
	for _, schema := range f.missingSchemas() {
		add("create the schema "+schema, f.user, "CREATE SCHEMA "+schema+" AUTHORIZATION "+database.RoleOwner)
	}
	for _, open := range f.openFunctions {
		if open.Trigger {
			add("revoke EXECUTE on "+open.Signature+" from PUBLIC, with which any role could write the host's rows; its triggers still fire",
				open.Owner, "REVOKE EXECUTE ON FUNCTION "+open.Signature+" FROM PUBLIC")
		}
	}
	if len(f.cannotConnect) > 0 {
		add("let our roles connect to the database", f.user, "GRANT CONNECT ON DATABASE "+quote(f.database)+" TO "+ourRoles)
	}
	add("let our roles use the schema tenant", f.tenantOwner, "GRANT USAGE ON SCHEMA tenant TO "+ourRoles)

	for _, migration := range migrations.All() {
		if migration.Version <= f.version {
			continue
		}
		what := "apply " + migration.Name
		if migration.Version == migrations.HostTables && f.onHost() {
			what, migration.SQL = "record "+migration.Name+" without running it: Fundament's tables are there", ""
		}
		steps = append(steps, step{what, func(ctx context.Context) error { return apply(ctx, owner, migration) }})
	}
	steps = append(steps, step{"bring the job queue in " + database.QueueSchema + " up to date", func(ctx context.Context) error {
		return migrateQueue(ctx, owner)
	}})

	optional := optionalColumns(f)
	add("rebuild tenant.fleet_clusters with the host's optional columns ("+describe(optional)+")", database.RoleOwner, clustersView(optional))
	add(fmt.Sprintf("publish schema version %d", migrations.Version()), database.RoleOwner, fmt.Sprintf(`
CREATE OR REPLACE FUNCTION tenant.fleetview_schema_version() RETURNS bigint LANGUAGE sql STABLE AS 'SELECT %d';
REVOKE ALL ON FUNCTION tenant.fleetview_schema_version() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION tenant.fleetview_schema_version() TO %s`, migrations.Version(), ourRoles))
	return steps
}

// createRole tolerates losing a race: roles belong to the server, and our lock covers one database.
func createRole(role string) string {
	statement := "CREATE ROLE " + role + " LOGIN"
	if role == database.RoleOwner {
		// An administrator who is no superuser must join the role to act as it.
		statement = "CREATE ROLE " + role + " NOLOGIN; GRANT " + role + " TO CURRENT_USER"
	}
	return "DO $$ BEGIN " + statement + "; EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL; END $$"
}

// optionalColumns returns those that tenant.clusters will have once the migrations have run.
func optionalColumns(f facts) []string {
	return slices.DeleteFunc([]string{"shoot_health", "shoot_updating"}, func(column string) bool {
		return f.onHost() && !f.hasColumn("clusters", column)
	})
}

func describe(columns []string) string {
	if len(columns) == 0 {
		return "it has none yet; run this command again after Fundament's upgrade"
	}
	return strings.Join(columns, ", ")
}

func clustersView(optional []string) string {
	health, updating, grant := "NULL::text", "false", ""
	if slices.Contains(optional, "shoot_health") {
		health = "shoot_health::text"
	}
	if slices.Contains(optional, "shoot_updating") {
		updating = "coalesce(shoot_updating, false)"
	}
	if len(optional) > 0 {
		grant = fmt.Sprintf("GRANT SELECT (%s) ON tenant.clusters TO %s, %s, %s",
			strings.Join(optional, ", "), database.RoleCollector, database.RoleStaffAPI, database.RoleTenantAPI)
	}
	return fmt.Sprintf(`
CREATE OR REPLACE VIEW tenant.fleet_clusters WITH (security_invoker = true) AS
SELECT id, organization_id, name, region, kubernetes_version,
       shoot_status, shoot_status_message, shoot_status_updated, created, deleted,
       %s AS shoot_health, %s AS shoot_updating
FROM tenant.clusters;
%s`, health, updating, grant)
}
