package migrator_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/releases"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

func eachOldLayout(t *testing.T, test func(*testing.T, *pgtest.DB)) {
	t.Parallel()
	for _, dump := range []releases.Dump{releases.Schema7, releases.Schema14OldLayout} {
		t.Run(dump.Name, func(t *testing.T) {
			t.Parallel()
			test(t, dump.Load(t))
		})
	}
}

func convert(t *testing.T, db *pgtest.DB) error {
	t.Helper()
	_, err := migrate(t, db.AdminURL(), migrator.Options{Isolated: true})
	return err
}

func TestWithoutConsentTheOldLayoutIsLeftAsItIs(t *testing.T) {
	eachOldLayout(t, func(t *testing.T, db *pgtest.DB) {
		before := everything(t, db)
		for _, args := range [][]string{{"migrate"}, {"migrate", "--dry-run"}} {
			result := process.Exec(t, "collector", process.Env{"DATABASE_URL": db.AdminURL()}, args...)
			assert.Equal(t, 1, result.ExitCode)
			for _, step := range []string{"nothing was changed", "fun_platform_admin_api becomes fleetview_staff_api", "collector migrate --isolated", "migration.isolated"} {
				assert.Contains(t, result.Stderr, step)
			}
		}
		assert.Contains(t, command(t, db, "--isolated", "--dry-run"), "would convert the old layout")
		require.ErrorContains(t, db.Exec(t.Context(), uninstallScript(t)), "the old layout")
		assert.Equal(t, before, everything(t, db))
	})
}

func TestAnUpgradedDatabaseHasTheSchemaOfANewOne(t *testing.T) {
	t.Parallel()
	for _, dump := range releases.All() {
		t.Run(dump.Name, func(t *testing.T) {
			t.Parallel()
			fresh := pgtest.Gardener(t)
			if dump.Source == fleet.Fundament {
				fresh = pgtest.MigratedHost(t)
			}
			db := dump.Load(t)
			output, err := migrate(t, db.AdminURL(), migrator.Options{Source: dump.Source, Isolated: dump.OldLayout})
			require.NoError(t, err)
			assert.Equal(t, dump.OldLayout, strings.Contains(output, "DROP ROLE fun_fleet_collector, fun_fleet_tenant_api, fun_platform_admin_api, fun_platform_public_api;"), output)
			assert.Equal(t, everything(t, fresh), everything(t, db))

			// Consent for what is already so changes nothing, and none is needed any more.
			for _, isolated := range []bool{true, false} {
				_, err = migrate(t, db.AdminURL(), migrator.Options{Source: dump.Source, Isolated: isolated})
				require.NoError(t, err)
				assert.Equal(t, everything(t, fresh), everything(t, db))
			}
		})
	}
}

func TestConvertingLosesNoChoiceThatRowSecurityHides(t *testing.T) {
	eachOldLayout(t, func(t *testing.T, db *pgtest.DB) {
		require.NoError(t, db.Exec(t.Context(), "ALTER TABLE tenant.organizations FORCE ROW LEVEL SECURITY"))
		require.ErrorContains(t, convert(t, db), "row-level security")
		assert.True(t, scalar[bool](t, db, "SELECT listed_publicly FROM tenant.organizations WHERE name = 'acme'"))
	})
}

func TestConvertingLeavesTheOldLoginsNothingOnAHardenedDatabase(t *testing.T) {
	eachOldLayout(t, func(t *testing.T, db *pgtest.DB) {
		name := scalar[string](t, db, "SELECT current_database()::text")
		require.NoError(t, db.Exec(t.Context(), "REVOKE CONNECT ON DATABASE "+name+" FROM PUBLIC; GRANT CONNECT ON DATABASE "+name+" TO "+strings.Join(releases.OldLogins(), ", ")))
		// What DROP ROLE would complain of in this database.
		const held = `SELECT count(*) FROM pg_shdepend d JOIN pg_roles r ON r.oid = refobjid JOIN pg_database db ON db.oid IN (dbid, objid)
			WHERE rolname = ANY ($1) AND datname = current_database()`
		require.NotZero(t, scalar[int](t, db, held, releases.OldLogins()))
		require.NoError(t, convert(t, db))
		assert.Zero(t, scalar[int](t, db, held, releases.OldLogins()))
		require.NoError(t, database.CheckSchema(t.Context(), db.Pool(t, database.LoginStaffAPI)))
	})
}

func TestConvertingStopsAtAnOperatorsViewOfOurs(t *testing.T) {
	t.Parallel()
	db := releases.Schema14OldLayout.Load(t)
	require.NoError(t, db.Exec(t.Context(), "CREATE VIEW public.report AS SELECT count(*) FROM tenant.cluster_snapshots"))
	before := everything(t, db)
	require.ErrorContains(t, convert(t, db), "view report depends on view tenant.cluster_snapshots")
	assert.Equal(t, before, everything(t, db))
}

// An operator has moved our objects out of the way, so that Fundament's own fleet view could take their names and two of our logins.
func TestWhatHasTakenOurNamesIsLeftAlone(t *testing.T) {
	t.Parallel()
	makeWay := func(db *pgtest.DB) (theirs []string) {
		statements := `ALTER TABLE tenant.organizations RENAME listed_publicly TO old_listing;
			ALTER FUNCTION tenant.platform_overview RENAME TO old_overview; ALTER FUNCTION tenant.system_organization_id RENAME TO old_system_id;`
		for _, table := range []string{"cluster_snapshots", "node_pool_snapshots", "namespace_snapshots", "gardener_shoots", "drift_findings", "worker_heartbeats"} {
			statements += "ALTER TABLE tenant." + table + " RENAME TO old_" + table + ";"
		}
		require.NoError(t, db.Exec(t.Context(), statements))
		before := describe(t, db, "tenant")
		db.Upgrade(t, pgtest.OwnFleetView)
		return slices.DeleteFunc(describe(t, db, "tenant"), func(line string) bool { return slices.Contains(before, line) })
	}

	db := releases.Schema7.Load(t)
	theirs := makeWay(db)
	require.ErrorContains(t, convert(t, db), "is not the table that Fleetview created")
	assert.Subset(t, describe(t, db, "tenant"), theirs)

	db = releases.Schema14OldLayout.Load(t)
	theirs = makeWay(db)
	output, err := migrate(t, db.AdminURL(), migrator.Options{Isolated: true})
	require.ErrorContains(t, err, "view tenant.old_gardener_shoots", output)
	require.NoError(t, db.Exec(t.Context(), "DROP VIEW tenant.old_gardener_shoots"))
	command(t, db)
	assert.Subset(t, describe(t, db, "tenant"), theirs)
	require.NoError(t, db.Exec(t.Context(), "SET ROLE fun_platform_admin_api; SELECT FROM tenant.clusters, tenant.drift_findings"))
}
