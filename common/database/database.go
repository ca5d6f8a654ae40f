// Package database opens a service's connection pool and checks the schema behind it.
package database

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/migrations"
)

const connectTimeout = 10 * time.Second

// Options shapes a pool.
type Options struct {
	// Application is the name under which the connections show in pg_stat_activity.
	Application string
	// MaxConns caps the pool, unless the URL sets pool_max_conns.
	MaxConns int32
}

// Open connects, and refuses a schema that is older than this build needs.
func Open(ctx context.Context, url string, options Options) (*pgxpool.Pool, error) {
	pool, err := Connect(ctx, url, options)
	if err != nil {
		return nil, err
	}
	if err := CheckSchema(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

// Connect is Open without the schema check, for commands that inspect or mend the schema.
func Connect(ctx context.Context, url string, options Options) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message repeats the URL, and cannot always find the password to hide it.
		return nil, errors.New("DATABASE_URL is not a valid PostgreSQL URL; it takes the form " +
			"postgres://role:password@host:5432/database?sslmode=require, with special characters percent-encoded")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = options.MaxConns
	}
	config.AfterConnect = registerTypes
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if _, set := config.ConnConfig.RuntimeParams["application_name"]; !set {
		config.ConnConfig.RuntimeParams["application_name"] = options.Application
	}

	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to the database in DATABASE_URL: %w", err)
	}
	return pool, nil
}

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
