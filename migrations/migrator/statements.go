package migrator

import (
	"fmt"
	"strings"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/rights"
	"github.com/fleetview-dev/fleetview/migrations"
)

const (
	versionSchema = "fleetview"
	versionTable  = versionSchema + ".schema_versions"
)

// forgetListings is for the choices from before Fundament's column came. See fleetview.set_listed.
const forgetListings = "UPDATE fleetview.listings SET listed = false WHERE listed AND fleetview.host_has_listing();"

// recordSource makes it a function, which the planner folds into the views that depend on it.
func recordSource(source fleet.Source) string {
	return fmt.Sprintf(`
CREATE FUNCTION fleetview.fleet_source() RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT '%s' $$;
REVOKE ALL ON FUNCTION fleetview.fleet_source() FROM PUBLIC`, source)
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

func grants(source fleet.Source) string {
	var statements strings.Builder
	for _, role := range database.Logins() {
		for _, right := range rights.Of(role, source) {
			if right != rights.UseTenant {
				fmt.Fprintf(&statements, "GRANT %s TO %s;\n", right, role)
			}
		}
	}
	return statements.String()
}

func publishVersion() string {
	return fmt.Sprintf(`
CREATE OR REPLACE FUNCTION fleetview.fleetview_schema_version() RETURNS bigint LANGUAGE sql STABLE AS 'SELECT %d';
REVOKE ALL ON FUNCTION fleetview.fleetview_schema_version() FROM PUBLIC;`, migrations.Version())
}
