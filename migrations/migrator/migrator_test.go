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
	"github.com/fleetview-dev/fleetview/dev/releases"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/migrations"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

func TestConcurrentAndRepeatedRuns(t *testing.T) {
	t.Parallel()
	db := pgtest.Empty(t)
	var group errgroup.Group
	for range 3 {
		group.Go(func() error { return db.Migrate(t.Context(), fleet.Fundament) })
	}
	require.NoError(t, group.Wait())

	before := everything(t, db)
	output, err := migrate(t, db.AdminURL(), migrator.Options{})
	require.NoError(t, err)
	assert.NotContains(t, output, "apply")
	assert.Equal(t, before, everything(t, db))
	assert.Equal(t, "system", scalar[string](t, db, "SELECT name FROM tenant.organizations WHERE id = fleetview.system_organization_id()"))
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
		c.steps--
		if c.steps == 0 {
			c.cut()
		}
	}
	return len(line), nil
}

func TestARunThatIsCutShortAfterAnyStepCanBeRepeated(t *testing.T) {
	t.Parallel()
	host := func(t testing.TB) *pgtest.DB { return pgtest.Host(t) }
	for name, start := range map[string]func(testing.TB) *pgtest.DB{
		"an install": host,
		"schema 7":   releases.Schema7.Load,
		"schema 14":  releases.Schema14OldLayout.Load,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole := start(t)
			db := start(t)
			options := migrator.Options{Isolated: true}
			_, err := migrate(t, whole.AdminURL(), options)
			require.NoError(t, err)

			// A plan repeats some steps, so each run goes one further than the last, or is allowed one more.
			plan := func() string {
				text, err := migrate(t, db.AdminURL(), migrator.Options{Isolated: true, DryRun: true})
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
			assert.Greater(t, cuts, 5)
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
	for _, db := range []*pgtest.DB{pgtest.Empty(t), pgtest.Host(t), releases.Schema7.Load(t), releases.Schema14OldLayout.Load(t)} {
		require.ErrorContains(t, open(db, database.LoginCollector), "collector migrate")
	}
	tooOld, isTooOld := errors.AsType[*database.SchemaTooOldError](open(releases.Schema14Gardener.Load(t), database.LoginCollector))
	require.True(t, isTooOld)
	assert.EqualValues(t, 14, tooOld.Found)

	db := pgtest.MigratedHost(t)
	require.NoError(t, db.Exec(t.Context(), fmt.Sprintf(`CREATE OR REPLACE FUNCTION fleetview.fleetview_schema_version() RETURNS bigint LANGUAGE sql AS 'SELECT %d';
		INSERT INTO fleetview.schema_versions (version_id, is_applied) VALUES (%[1]d, true)`, migrations.Version()+1)))
	require.NoError(t, db.Migrate(t.Context(), fleet.Fundament))
	assert.Equal(t, migrations.Version()+1, scalar[int64](t, db, "SELECT fleetview.fleetview_schema_version()"), "an older build must not downgrade")
	for _, role := range database.Logins() {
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
	require.NoError(t, db.Migrate(t.Context(), fleet.Fundament), "the next run carries on")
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
		ASSERT (SELECT count(*) FROM pg_authid WHERE rolname ~ '^(fun|fleetview)_' AND rolcanlogin AND rolpassword IS NULL) = 4;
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
