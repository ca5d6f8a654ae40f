package migrator_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/migrations"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

func TestConcurrentAndRepeatedRuns(t *testing.T) {
	t.Parallel()
	db := pgtest.Empty(t)
	var group errgroup.Group
	for range 3 {
		group.Go(func() error { return db.Migrate(t.Context()) })
	}
	require.NoError(t, group.Wait())

	before := everything(t, db)
	output, err := migrate(t, db.AdminURL(), migrator.Options{})
	require.NoError(t, err)
	assert.NotContains(t, output, "apply")
	assert.Equal(t, before, everything(t, db))
	assert.Equal(t, "system", scalar[string](t, db, "SELECT name FROM tenant.organizations WHERE id = tenant.system_organization_id()"))
	assert.Empty(t, scalar[[]string](t, db, `SELECT ARRAY(SELECT relname::text FROM pg_class WHERE relowner <> 'fun_owner'::regrole
		AND relnamespace::regnamespace::text IN ('tenant', 'fleetview', 'fleetview_river'))`), "not owned by fun_owner")
}

// cutAfter ends a run once it has reported that many steps.
type cutAfter struct {
	steps int
	cut   context.CancelFunc
}

func (c *cutAfter) Write(line []byte) (int, error) {
	if strings.HasPrefix(string(line), "done: ") {
		if c.steps--; c.steps == 0 {
			c.cut()
		}
	}
	return len(line), nil
}

func TestARunThatIsCutShortAfterAnyStepCanBeRepeated(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		releases           []pgtest.Release
		upgrade, isolating bool
	}{
		"the released layout":        {},
		"the isolated layout":        {isolating: true},
		"isolating by itself":        {releases: []pgtest.Release{pgtest.OwnFleetView}},
		"an upgrade":                 {upgrade: true},
		"an upgrade to the isolated": {upgrade: true, isolating: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole, db, options := pgtest.Host(t, c.releases...), pgtest.Host(t, c.releases...), migrator.Options{Isolated: c.isolating}
			if c.upgrade {
				installRelease(t, whole)
				installRelease(t, db)
			}
			_, err := migrate(t, whole.AdminURL(), options)
			require.NoError(t, err)

			// A plan repeats some steps, so each run goes one further than the last, or is allowed one more.
			plan := func() string {
				text, err := migrate(t, db.AdminURL(), migrator.Options{Isolated: c.isolating, DryRun: true})
				require.NoError(t, err)
				return text
			}
			cuts := 0
			for steps := 1; ; cuts++ {
				before := plan()
				ctx, cut := context.WithCancel(t.Context())
				err := migrateTo(ctx, &cutAfter{steps, cut}, db.AdminURL(), options)
				cut()
				if err == nil {
					break
				}
				require.ErrorIs(t, err, context.Canceled)
				if plan() == before {
					steps++
				}
			}
			assert.Greater(t, cuts, 7)
			assert.Equal(t, everything(t, whole), everything(t, db))
		})
	}
}

func TestDryRunChangesNothing(t *testing.T) {
	t.Parallel()
	for want, db := range map[string]*pgtest.DB{
		"would apply 00001_host_tables":                           pgtest.Empty(t),
		"would revoke EXECUTE on tenant.cluster_outbox_trigger()": pgtest.Host(t),
	} {
		before := everything(t, db)
		output, err := migrate(t, db.AdminURL(), migrator.Options{DryRun: true})
		require.NoError(t, err)
		assert.Contains(t, output, want)
		assert.Equal(t, before, everything(t, db))
	}
}

func TestServicesRefuseAnOlderSchemaAndAcceptANewerOne(t *testing.T) {
	t.Parallel()
	open := func(db *pgtest.DB, role string) error { return database.CheckSchema(t.Context(), db.Pool(t, role)) }
	require.ErrorContains(t, open(pgtest.Empty(t), database.RoleCollector), "collector migrate")
	require.ErrorContains(t, open(pgtest.Host(t), database.RoleCollector), "collector migrate")
	tooOld, isTooOld := errors.AsType[*database.SchemaTooOldError](open(installRelease(t, pgtest.Host(t)), database.RoleCollector))
	require.True(t, isTooOld)
	assert.EqualValues(t, 7, tooOld.Found)

	db := pgtest.ReleasedHost(t)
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
	db := pgtest.Host(t)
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
	for _, args := range [][]string{{"migrate"}, {"migrate", "--isolated"}, {"listing"}} {
		result := process.Exec(t, "collector", process.Env{"DATABASE_URL": db.URL("operator")}, args...)
		require.Zero(t, result.ExitCode, result.Stderr)
	}
	require.NoError(t, db.Exec(t.Context(), `DO $$ BEGIN
		ASSERT (SELECT count(*) FROM pg_authid WHERE rolname ~ '^(fun|fleetview)_' AND rolcanlogin AND rolpassword IS NULL) = 8;
		ASSERT ARRAY(SELECT left(rolname, 10) FROM pg_authid WHERE rolname ~ '^(fun|fleetview)_' AND rolcanlogin
			AND has_database_privilege(oid, 'fleet', 'CONNECT')) = '{fleetview_,fleetview_,fleetview_,fleetview_}';
		ASSERT NOT (SELECT rolcanlogin FROM pg_authid WHERE rolname = 'fun_owner');
	END $$`))
}

func TestSaysThatItLacksMembershipInTheOwner(t *testing.T) {
	t.Parallel()
	db := pgtest.Host(t)
	role := "operator_" + strings.ToLower(rand.Text())
	require.NoError(t, db.Exec(t.Context(), "CREATE ROLE "+role+" LOGIN CREATEROLE"))
	defer func() { require.NoError(t, db.Exec(t.Context(), "DROP ROLE "+role)) }()
	require.NoError(t, db.SetPasswords(t.Context(), role))

	_, err := migrate(t, db.URL(role), migrator.Options{})
	require.ErrorContains(t, err, "lacks membership in fun_owner")
}
