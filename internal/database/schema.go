package database

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/migrations"
)

// SchemaTooOldError reports a database that `collector migrate` has not brought up to this build.
type SchemaTooOldError struct {
	// Found is the database's version, or 0 if it was never migrated.
	Found int64
}

func (e *SchemaTooOldError) Error() string {
	return fmt.Sprintf("the database has schema version %d and this build needs %d: run `collector migrate` as an administrator",
		e.Found, migrations.Version())
}

// Querier is a pool, a connection or a transaction.
type Querier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// versionSchemasQuery finds the schemas that publish a version, and those of them that
// this role may ask. The released layout has it in tenant too, and older releases only there.
const versionSchemasQuery = `
SELECT count(*) > 0, coalesce(array_agg(nspname::text) FILTER (
           WHERE has_schema_privilege(n.oid, 'USAGE') AND has_function_privilege(p.oid, 'EXECUTE')), '{}')
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
WHERE proname = 'fleetview_schema_version' AND nspname IN ('fleetview', 'tenant')`

// CheckSchema returns a *SchemaTooOldError for an older schema. It accepts a
// newer one, so that a release can be rolled back without touching the database.
func CheckSchema(ctx context.Context, db Querier) error {
	var published bool
	var schemas []string
	switch err := db.QueryRow(ctx, versionSchemasQuery).Scan(&published, &schemas); {
	case err != nil:
		return fmt.Errorf("read the schema version: %w", err)
	case !published:
		return &SchemaTooOldError{}
	case len(schemas) == 0:
		return fmt.Errorf("read the schema version: permission denied: run `collector migrate` as an administrator, "+
			"and check that DATABASE_URL names this service's role; an isolated database admits only %s", strings.Join(Logins(), ", "))
	}
	for _, schema := range schemas {
		var found int64
		if err := db.QueryRow(ctx, "SELECT "+schema+".fleetview_schema_version()").Scan(&found); err != nil {
			return fmt.Errorf("read the schema version: %w", err)
		}
		if found < migrations.Version() {
			return &SchemaTooOldError{Found: found}
		}
	}
	return nil
}
