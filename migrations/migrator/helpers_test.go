package migrator_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func migrate(t *testing.T, url string, options migrator.Options) (string, error) {
	t.Helper()
	var output strings.Builder
	err := migrateTo(t.Context(), &output, url, options)
	return output.String(), err
}

func migrateTo(ctx context.Context, output io.Writer, url string, options migrator.Options) error {
	pool, err := database.Connect(ctx, url, database.Options{MaxConns: 1})
	if err != nil {
		return err
	}
	defer pool.Close()
	options.Output = output
	return migrator.Run(ctx, pool, options)
}

// command runs the real `collector migrate`, which also syncs, and returns what it printed.
func command(t *testing.T, db *pgtest.DB, flags ...string) string {
	t.Helper()
	result := process.Exec(t, "collector", process.Env{"DATABASE_URL": db.AdminURL()}, append([]string{"migrate"}, flags...)...)
	require.Zero(t, result.ExitCode, result.Stderr)
	return result.Stdout
}

func scalar[T any](t *testing.T, db *pgtest.DB, query string, args ...any) T {
	t.Helper()
	var value T
	require.NoError(t, db.Admin.QueryRow(t.Context(), query, args...).Scan(&value))
	return value
}

// describe returns a line for each object in the schemas, and for each grant on one. It leaves
// out PUBLIC's right to the host's trigger functions, which we take for good.
func describe(t *testing.T, db *pgtest.DB, schemas ...string) []string {
	t.Helper()
	return scalar[[]string](t, db, `
		WITH chosen AS (SELECT oid FROM pg_namespace WHERE nspname = ANY ($1)),
		relations AS (SELECT * FROM pg_class WHERE relnamespace IN (SELECT oid FROM chosen)),
		objects (line, acl) AS (
			SELECT 'schema ' || nspname, nspacl FROM pg_namespace WHERE oid IN (SELECT oid FROM chosen)
			UNION ALL SELECT concat_ws(' ', 'relation', oid::regclass, relkind, relrowsecurity, reloptions, pg_get_indexdef(oid)), relacl FROM relations
			UNION ALL SELECT concat_ws(' ', 'column', attrelid::regclass, attname, format_type(atttypid, atttypmod), attnotnull, atthasdef), attacl
				FROM pg_attribute JOIN relations r ON r.oid = attrelid WHERE attnum > 0 AND NOT attisdropped
			UNION ALL SELECT concat_ws(' ', 'constraint', conname, pg_get_constraintdef(oid)), NULL
				FROM pg_constraint WHERE connamespace IN (SELECT oid FROM chosen) AND contype <> 'n'
			UNION ALL SELECT concat_ws(' ', 'trigger on', tgrelid::regclass, tgfoid::regproc), NULL FROM pg_trigger JOIN relations r ON r.oid = tgrelid
			UNION ALL SELECT concat_ws(' ', 'function', oid::regprocedure, md5(prosrc)), CASE WHEN prorettype <> 'trigger'::regtype THEN coalesce(proacl, acldefault('f', proowner)) END
				FROM pg_proc WHERE pronamespace IN (SELECT oid FROM chosen)
			UNION ALL SELECT concat_ws(' ', 'policy', policyname, tablename, roles), NULL FROM pg_policies WHERE schemaname = ANY ($1))
		SELECT ARRAY(SELECT line FROM objects
			UNION ALL SELECT concat_ws(' ', 'grant', privilege_type, 'on', line, 'to', grantee::regrole)
				FROM objects, aclexplode(acl) WHERE grantee <> 'fun_owner'::regrole
			ORDER BY 1)`, schemas)
}

func everything(t *testing.T, db *pgtest.DB) []string {
	t.Helper()
	return describe(t, db, "tenant", "fleetview", "fleetview_river")
}
