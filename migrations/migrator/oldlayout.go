package migrator

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/database"
)

// The old layout had our tables or views, functions and a column in Fundament's schema, and four logins of its own.

//go:embed oldlayout.sql
var convertOldLayout string

// oldLogins are in the order of database.Logins.
var oldLogins = []string{"fun_fleet_collector", "fun_platform_admin_api", "fun_platform_public_api", "fun_fleet_tenant_api"}

// oldLayoutQuery looks for the first and the last thing that it created. deploy/uninstall.sql asks the same.
const oldLayoutQuery = `
SELECT EXISTS (SELECT FROM pg_indexes WHERE (schemaname, indexname) = ('tenant', 'clusters_idx_fleet_organization'))
    OR EXISTS (SELECT FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE (nspname, proname) = ('tenant', 'fleetview_schema_version'))`

// consentError says what the operator must do before the conversion.
func consentError(f facts) error {
	var text strings.Builder
	text.WriteString("the database has the old layout, which this release must convert. The fun_* logins then stop working, so nothing was changed.\n")
	text.WriteString("1. Back the database up. The conversion keeps every row, and cannot be undone.\n")
	text.WriteString("2. Give each new login a password:\n")
	for _, login := range database.Logins() {
		verb := "CREATE"
		if slices.Contains(f.roles, login) {
			verb = "ALTER"
		}
		fmt.Fprintf(&text, "     %s ROLE %s LOGIN PASSWORD '...';\n", verb, login)
	}
	text.WriteString("3. Change the login in each service's DATABASE_URL:\n")
	for i, login := range database.Logins() {
		fmt.Fprintf(&text, "     %s becomes %s\n", oldLogins[i], login)
	}
	text.WriteString("4. Point your own queries and views of our tables in the schema tenant at the schema fleetview.\n")
	text.WriteString("5. Run `collector migrate --isolated`, or set migration.isolated in the chart.")
	return errors.New(text.String())
}

// spareLogins returns the old logins that hold nothing in this database. The others are Fundament's, or have an operator's grant.
func spareLogins(ctx context.Context, conn *pgx.Conn) (spare []string, _ error) {
	const query = `
SELECT ARRAY(SELECT rolname::text FROM pg_roles r WHERE rolname = ANY ($1) AND NOT EXISTS (
    SELECT FROM pg_shdepend d JOIN pg_database db ON db.oid = d.dbid WHERE d.refobjid = r.oid AND db.datname = current_database()) ORDER BY 1)`
	err := conn.QueryRow(ctx, query, oldLogins).Scan(&spare)
	return spare, err
}
