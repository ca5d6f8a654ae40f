package migrator

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/migrations"
)

// The version table has a schema to itself, which no service role may use.
const (
	versionSchema = "fleetview"
	versionTable  = versionSchema + ".schema_versions"
)

// apply runs one migration and records it, in one transaction.
func apply(ctx context.Context, owner *pgxpool.Pool, migration migrations.Migration) error {
	db := stdlib.OpenDBFromPool(owner)
	defer db.Close()
	up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, migration.SQL+";\n"+revokeDefaultGrants(migration))
		return err
	}}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, nil,
		goose.WithTableName(versionTable),
		goose.WithDisableGlobalRegistry(true),
		goose.WithGoMigrations(goose.NewGoMigration(migration.Version, up, nil)))
	if err != nil {
		return err
	}
	_, err = provider.ApplyVersion(ctx, migration.Version, true)
	return err
}

// revokeDefaultGrants undoes what the host's ALTER DEFAULT PRIVILEGES hands to
// other roles on the objects that a migration has just created.
func revokeDefaultGrants(migration migrations.Migration) string {
	var names []string
	for _, object := range migration.Objects() {
		names = append(names, object.Name)
	}
	return fmt.Sprintf(`
DO $$
DECLARE stray record;
BEGIN
    FOR stray IN
        SELECT DISTINCT created.object, coalesce(quote_ident(rolname), 'PUBLIC') AS grantee
        FROM (SELECT 'TABLE ' || oid::regclass, relname, relnamespace, relacl FROM pg_class
              UNION ALL
              SELECT 'FUNCTION ' || oid::regprocedure, proname, pronamespace, proacl FROM pg_proc
             ) AS created (object, name, schema, acl)
        CROSS JOIN aclexplode(created.acl) AS granted
        LEFT JOIN pg_roles ON pg_roles.oid = granted.grantee
        WHERE created.schema = 'tenant'::regnamespace AND created.name = ANY ('{%s}')
          AND coalesce(rolname, '') <> ALL ('{%s,%s}')
    LOOP
        EXECUTE format('REVOKE ALL ON %%s FROM %%s', stray.object, stray.grantee);
    END LOOP;
END $$`, strings.Join(names, ","), database.RoleOwner, strings.Join(database.ServiceRoles(), ","))
}

// migrateQueue runs River's own migrations, and opens their tables to the collector.
func migrateQueue(ctx context.Context, owner *pgxpool.Pool) error {
	queue, err := rivermigrate.New(riverpgxv5.New(owner), &rivermigrate.Config{
		Schema: database.QueueSchema,
		Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	_, err = owner.Exec(ctx, fmt.Sprintf(`
GRANT USAGE ON SCHEMA %[1]s TO %[2]s;
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %[1]s TO %[2]s;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA %[1]s TO %[2]s;

-- Only a table's owner may analyze it, and the collector must after it has filled the queue.
CREATE OR REPLACE FUNCTION %[1]s.analyze_jobs() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
    AS 'BEGIN ANALYZE (SKIP_LOCKED) %[1]s.river_job (id, state, queue, kind, priority, scheduled_at, finalized_at); END';
REVOKE ALL ON FUNCTION %[1]s.analyze_jobs() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION %[1]s.analyze_jobs() TO %[2]s`, database.QueueSchema, database.RoleCollector))
	return err
}
