package migrator

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/migrations"
)

// apply runs one migration and records it, in one transaction.
func apply(ctx context.Context, owner *pgxpool.Pool, migration migrations.Migration) error {
	db := stdlib.OpenDBFromPool(owner)
	defer db.Close()
	up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, withoutDefaultGrants(migration.SQL))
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

// withoutDefaultGrants follows statements with one that takes back what the host's ALTER
// DEFAULT PRIVILEGES gave to others on the objects that they created. It asks the
// catalog which those are: the ones that this transaction wrote, and that were not there before.
func withoutDefaultGrants(statements string) string {
	return `
SELECT set_config('fleetview.existing', ARRAY(SELECT oid FROM pg_class WHERE pg_get_userbyid(relowner) = current_user
                                              UNION ALL SELECT oid FROM pg_proc WHERE pg_get_userbyid(proowner) = current_user)::text, true);
` + statements + `;
DO $$
DECLARE stray record;
BEGIN
    FOR stray IN
        SELECT DISTINCT created.object, coalesce(quote_ident(rolname), 'PUBLIC') AS grantee
        FROM (SELECT 'TABLE ' || oid::regclass, oid, xmin, relowner, relacl FROM pg_class
              UNION ALL
              SELECT 'FUNCTION ' || oid::regprocedure, oid, xmin, proowner, proacl FROM pg_proc
             ) AS created (object, id, writer, owner, acl)
        CROSS JOIN aclexplode(created.acl) AS granted
        LEFT JOIN pg_roles ON pg_roles.oid = granted.grantee
        WHERE created.writer = pg_current_xact_id()::xid AND pg_get_userbyid(created.owner) = current_user
          AND created.id <> ALL (current_setting('fleetview.existing')::oid[])
          AND granted.grantee <> created.owner
          AND granted.grantee IN (SELECT grantee FROM pg_default_acl, aclexplode(defaclacl) WHERE defaclrole = created.owner)
          -- PUBLIC gets each new function anyway, so our statements say themselves whether it keeps one.
          AND NOT (granted.grantee = 0 AND granted.privilege_type = 'EXECUTE')
    LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s', stray.object, stray.grantee);
    END LOOP;
END $$`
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
	_, err = owner.Exec(ctx, withoutDefaultGrants(fmt.Sprintf(`
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %[1]s TO %[2]s;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA %[1]s TO %[2]s;

-- Vacuum never shrinks a GIN index, so these grow with every job. They serve only searches that we do not make.
DROP INDEX IF EXISTS %[1]s.river_job_args_index, %[1]s.river_job_metadata_index;

-- Only a table's owner may analyze it, and the collector must after it has filled the queue.
CREATE OR REPLACE FUNCTION %[1]s.analyze_jobs() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
    AS 'BEGIN ANALYZE (SKIP_LOCKED) %[1]s.river_job (id, state, queue, kind, priority, scheduled_at, finalized_at); END';
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA %[1]s TO %[2]s;
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA %[1]s FROM PUBLIC`, database.QueueSchema, database.LoginCollector)))
	return err
}
