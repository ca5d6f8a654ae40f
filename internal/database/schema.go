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
	// Found is the database's version, or 0 if it publishes none.
	Found int64
}

func (e *SchemaTooOldError) Error() string {
	if e.Found == 0 {
		return fmt.Sprintf("the database lacks schema version %d, which this build needs: run `collector migrate` as an administrator", migrations.Version())
	}
	return fmt.Sprintf("the database has schema version %d and this build needs %d: run `collector migrate` as an administrator",
		e.Found, migrations.Version())
}

// Querier is a pool, a connection or a transaction.
type Querier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// versionQuery finds whether a version is published, and whether this role may ask for it. It needs no right of its own.
const versionQuery = `
SELECT count(*) > 0, bool_or(has_schema_privilege(n.oid, 'USAGE') AND has_function_privilege(p.oid, 'EXECUTE')) IS TRUE
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
WHERE nspname = 'fleetview' AND proname = 'fleetview_schema_version'`

// CheckSchema returns a *SchemaTooOldError for an older schema. It accepts a
// newer one, because an upgrade migrates before it replaces the pods.
func CheckSchema(ctx context.Context, db Querier) error {
	var published, allowed bool
	switch err := db.QueryRow(ctx, versionQuery).Scan(&published, &allowed); {
	case err != nil:
		return fmt.Errorf("read the schema version: %w", err)
	case !published:
		return &SchemaTooOldError{}
	case !allowed:
		return fmt.Errorf("read the schema version: permission denied: run `collector migrate` as an administrator, "+
			"and check that DATABASE_URL names this service's role, which is one of %s", strings.Join(Logins(), ", "))
	}
	var found int64
	if err := db.QueryRow(ctx, "SELECT fleetview.fleetview_schema_version()").Scan(&found); err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if found < migrations.Version() {
		return &SchemaTooOldError{Found: found}
	}
	return nil
}
