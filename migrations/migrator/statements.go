package migrator

import (
	"fmt"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/layout"
	"github.com/fleetview-dev/fleetview/migrations"
)

// The migrator keeps these two tables itself, since they decide which migrations run.
const (
	versionSchema     = "fleetview"
	versionTable      = versionSchema + ".schema_versions"
	installationTable = versionSchema + ".installation"
)

const (
	markIsolated = "UPDATE " + installationTable + " SET isolated = true;"

	// The lock keeps a choice from changing between this copy and the end of its column.
	carryListings = `
SET LOCAL row_security = off;
LOCK TABLE tenant.organizations;
INSERT INTO fleetview.listings SELECT id, listed FROM fleetview.host_organizations()
ON CONFLICT (organization_id) DO UPDATE SET listed = excluded.listed;`

	// See fleetview.set_listed. This is for the choices from before the column came.
	forgetListings = "UPDATE fleetview.listings SET listed = false WHERE listed AND fleetview.host_has_listing();"
)

var (
	recordReleased = fmt.Sprintf("INSERT INTO %s (version_id, is_applied) SELECT generate_series(%d, %d), true",
		versionTable, migrations.HostTables+1, migrations.MoveTables)

	grantReleasedVersion = "GRANT EXECUTE ON FUNCTION tenant.fleetview_schema_version() TO " + strings.Join(database.ServiceRoles(), ", ")

	// useTenant is for the schema's owner to grant.
	useTenant = layout.Right{Privilege: "USAGE", Kind: "SCHEMA", Object: "tenant"}
)

// createInstallation makes the source a function, which the planner folds into the views that depend on it.
func createInstallation(l layout.Layout) string {
	return fmt.Sprintf(`
CREATE TABLE %[1]s (isolated boolean NOT NULL);
INSERT INTO %[1]s VALUES (%[2]t);
CREATE FUNCTION fleetview.fleet_source() RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT '%[3]s' $$;
REVOKE ALL ON FUNCTION fleetview.fleet_source() FROM PUBLIC`, installationTable, l.Gardener, l.Source())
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

func grants(l layout.Layout) string {
	var statements strings.Builder
	for _, role := range l.Roles() {
		for _, right := range l.Needs(role) {
			if right != useTenant {
				fmt.Fprintf(&statements, "GRANT %s TO %s;\n", right, role)
			}
		}
	}
	return statements.String()
}

func publishVersion(schema string) string {
	return fmt.Sprintf(`
CREATE OR REPLACE FUNCTION %[1]s.fleetview_schema_version() RETURNS bigint LANGUAGE sql STABLE AS 'SELECT %[2]d';
REVOKE ALL ON FUNCTION %[1]s.fleetview_schema_version() FROM PUBLIC;`, schema, migrations.Version())
}
