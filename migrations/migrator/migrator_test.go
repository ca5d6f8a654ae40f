package migrator_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/migrations"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func migrate(t *testing.T, url string, options migrator.Options) (string, error) {
	t.Helper()
	pool, err := database.Connect(t.Context(), url, database.Options{MaxConns: 1})
	if err != nil {
		return "", err
	}
	defer pool.Close()
	var output strings.Builder
	options.Output = &output
	err = migrator.Run(t.Context(), pool, options)
	return output.String(), err
}

func scalar[T any](t *testing.T, db *pgtest.DB, query string) T {
	t.Helper()
	var value T
	require.NoError(t, db.Admin.QueryRow(t.Context(), query).Scan(&value))
	return value
}

// fingerprint changes with any relation, column, function, policy, schema or grant.
func fingerprint(t *testing.T, db *pgtest.DB) string {
	t.Helper()
	return scalar[string](t, db, `SELECT md5(string_agg(line, ',' ORDER BY line)) FROM (
		SELECT concat(relname, relacl) FROM pg_class UNION ALL SELECT concat(attname, attacl) FROM pg_attribute
		UNION ALL SELECT concat(proname, proacl) FROM pg_proc UNION ALL SELECT polname FROM pg_policy
		UNION ALL SELECT concat(nspname, nspacl) FROM pg_namespace) AS catalog (line)`)
}

func TestConcurrentAndRepeatedRuns(t *testing.T) {
	t.Parallel()
	db := pgtest.Empty(t)
	var group errgroup.Group
	for range 3 {
		group.Go(func() error { return db.Migrate(t.Context()) })
	}
	require.NoError(t, group.Wait())

	before := fingerprint(t, db)
	output, err := migrate(t, db.AdminURL(), migrator.Options{})
	require.NoError(t, err)
	assert.NotContains(t, output, "apply")
	assert.Equal(t, before, fingerprint(t, db))
	assert.Equal(t, "system", scalar[string](t, db, "SELECT name FROM tenant.organizations WHERE id = tenant.system_organization_id()"))
	assert.Empty(t, scalar[[]string](t, db, `SELECT ARRAY(SELECT relname::text FROM pg_class WHERE relowner <> 'fun_owner'::regrole
		AND relnamespace::regnamespace::text IN ('tenant', 'fleetview', 'fleetview_river'))`), "not owned by fun_owner")
}

func TestDryRunChangesNothing(t *testing.T) {
	t.Parallel()
	for want, db := range map[string]*pgtest.DB{
		"would apply 00001_host_tables":                           pgtest.Empty(t),
		"would revoke EXECUTE on tenant.cluster_outbox_trigger()": pgtest.OlderHost(t),
	} {
		before := fingerprint(t, db)
		output, err := migrate(t, db.AdminURL(), migrator.Options{DryRun: true})
		require.NoError(t, err)
		assert.Contains(t, output, want)
		assert.Equal(t, before, fingerprint(t, db))
	}
}

func TestServicesRefuseAnOlderSchemaAndAcceptANewerOne(t *testing.T) {
	t.Parallel()
	open := func(db *pgtest.DB, role string) error { return database.CheckSchema(t.Context(), db.Pool(t, role)) }
	require.ErrorContains(t, open(pgtest.Empty(t), database.RoleCollector), "collector migrate")
	require.ErrorContains(t, open(pgtest.OlderHost(t), database.RoleCollector), "collector migrate")

	db := pgtest.New(t)
	publish := "CREATE OR REPLACE FUNCTION tenant.fleetview_schema_version() RETURNS bigint LANGUAGE sql AS 'SELECT %d';"
	require.NoError(t, db.Exec(t.Context(), fmt.Sprintf(publish, migrations.Version()-1)))
	for _, role := range database.ServiceRoles() {
		require.ErrorContains(t, open(db, role), "collector migrate", role)
	}

	require.NoError(t, db.Exec(t.Context(), fmt.Sprintf(publish+
		"INSERT INTO fleetview.schema_versions (version_id, is_applied) VALUES (%[1]d, true)", migrations.Version()+1)))
	require.NoError(t, db.Migrate(t.Context()))
	assert.Equal(t, migrations.Version()+1, scalar[int64](t, db, "SELECT tenant.fleetview_schema_version()"), "an older build must not downgrade")
	for _, role := range database.ServiceRoles() {
		require.NoError(t, open(db, role), role)
	}
}

func TestLockTimeout(t *testing.T) {
	t.Parallel()
	db := pgtest.OlderHost(t)
	reader, err := db.Admin.Begin(t.Context())
	require.NoError(t, err)
	_, err = reader.Exec(t.Context(), "SELECT FROM tenant.organizations")
	require.NoError(t, err)

	_, err = migrate(t, db.AdminURL(), migrator.Options{LockTimeout: 500 * time.Millisecond})
	require.NoError(t, reader.Rollback(t.Context()))
	require.ErrorContains(t, err, "--lock-timeout")
	require.NoError(t, db.Migrate(t.Context()), "the next run carries on")
}

// Roles belong to the server, so this needs one where ours do not exist yet.
func TestAnAdministratorWhoIsNoSuperuser(t *testing.T) {
	t.Parallel()
	server, err := postgres.Start(t.Context(), postgres.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	db, err := postgres.CreateDatabase(t.Context(), server.URL, "fleet", "")
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), "CREATE ROLE operator LOGIN"))
	require.NoError(t, db.SetPasswords(t.Context(), "operator"))

	_, err = migrate(t, db.URL("operator"), migrator.Options{})
	require.ErrorContains(t, err, "lacks CREATEROLE")
	require.ErrorContains(t, err, "lacks CREATE on the database")

	require.NoError(t, db.Exec(t.Context(),
		"ALTER ROLE operator CREATEROLE; ALTER DATABASE fleet OWNER TO operator; REVOKE CONNECT ON DATABASE fleet FROM PUBLIC"))
	_, err = migrate(t, db.URL("operator"), migrator.Options{})
	require.NoError(t, err)
	require.NoError(t, db.Exec(t.Context(), `DO $$ BEGIN
		ASSERT (SELECT count(*) FROM pg_authid WHERE rolname LIKE 'fun%' AND rolcanlogin AND rolpassword IS NULL
			AND has_database_privilege(oid, 'fleet', 'CONNECT')) = 4;
		ASSERT NOT (SELECT rolcanlogin FROM pg_authid WHERE rolname = 'fun_owner');
	END $$`))
}

func TestSaysThatItLacksMembershipInTheOwner(t *testing.T) {
	t.Parallel()
	db := pgtest.OlderHost(t)
	role := "operator_" + strings.ToLower(rand.Text())
	require.NoError(t, db.Exec(t.Context(), "CREATE ROLE "+role+" LOGIN CREATEROLE"))
	defer func() { require.NoError(t, db.Exec(t.Context(), "DROP ROLE "+role)) }()
	require.NoError(t, db.SetPasswords(t.Context(), role))

	_, err := migrate(t, db.URL(role), migrator.Options{})
	require.ErrorContains(t, err, "lacks membership in fun_owner")
}
