package migrator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func containsLine(output, start string) bool { return strings.Contains("\n"+output, "\n"+start) }

func TestEveryWayToTheIsolatedLayoutLeavesOnlyGrantsAndPolicies(t *testing.T) {
	t.Parallel()
	theirs, direct := describe(t, pgtest.Host(t), "tenant"), pgtest.IsolatedHost(t)
	added := slices.DeleteFunc(describe(t, direct, "tenant"), func(line string) bool { return slices.Contains(theirs, line) })
	require.NotEmpty(t, added)
	for _, line := range added {
		assert.Regexp(t, `^grant .* to fleetview_tenant_api$|^policy \w*fleet\w* \w+ \{fleetview_tenant_api\}$`, line)
	}

	for name, db := range map[string]*pgtest.DB{"from the released layout": pgtest.ReleasedHost(t), "from the last release": installRelease(t, pgtest.Host(t))} {
		assert.Contains(t, command(t, db, "--isolated"), "DROP ROLE fun_fleet_collector, fun_platform_admin_api", name)
		assert.Equal(t, everything(t, direct), everything(t, db), name)
		assert.NotContains(t, command(t, db), "warning", name)
		assert.Equal(t, everything(t, direct), everything(t, db), "%s: it stays isolated", name)
		for _, role := range database.ServiceRoles() {
			require.ErrorContains(t, database.CheckSchema(t.Context(), db.Pool(t, role)), "an isolated database admits only fleetview_collector")
		}
	}
}

// nonKeyColumns are those of Fundament's tables that are part of no primary or foreign key.
func nonKeyColumns(t *testing.T, db *pgtest.DB) []struct{ Table, Name, Type string } {
	t.Helper()
	rows, _ := db.Admin.Query(t.Context(), `SELECT c.oid::regclass::text, attname::text, atttypid::regtype::text
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
		WHERE relnamespace = 'tenant'::regnamespace AND relkind = 'r'
		  AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype IN ('p', 'f') AND attnum = ANY (conkey))`)
	columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Table, Name, Type string }])
	require.NoError(t, err)
	require.Greater(t, len(columns), 50)
	return columns
}

func TestFundamentCanRetypeAndThenDropEveryColumnThatIsNoKey(t *testing.T) {
	t.Parallel()
	db := pgtest.IsolatedHost(t, pgtest.Health, pgtest.Lifecycle, pgtest.OwnFleetView)
	acme := insertAcme(t, db)
	other := map[string]string{"text": "varchar(300)", "integer": "bigint", "timestamp with time zone": "timestamp(3)", "boolean": "text"}
	for _, c := range nonKeyColumns(t, db) {
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("ALTER TABLE %s ALTER %s TYPE %s", c.Table, c.Name, other[c.Type])), c)
	}
	require.NoError(t, db.Exec(t.Context(), `CREATE TYPE tenant.state AS ENUM ('pending', 'ready');
		ALTER TABLE tenant.clusters ALTER shoot_status TYPE tenant.state USING shoot_status::tenant.state`))
	assertAllFourWork(t, db, acme)

	for _, c := range nonKeyColumns(t, db) {
		require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("ALTER TABLE %s DROP %s", c.Table, c.Name)), c)
	}
}

func TestWhoIsListed(t *testing.T) {
	t.Parallel()
	db := pgtest.ReleasedHost(t)
	require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin, &fundamentdb.Organization{Name: "stays", Listed: true},
		&fundamentdb.Organization{Name: "leaves"}, &fundamentdb.Organization{Name: "never"}))
	set := func(name, state string) {
		t.Helper()
		result := process.Exec(t, "collector", process.Env{"DATABASE_URL": db.AdminURL()}, "listing", name, state)
		require.Zero(t, result.ExitCode, result.Stderr)
	}
	listed := func() []string {
		return scalar[[]string](t, db, "SELECT ARRAY(SELECT name FROM fleetview.public_overview() ORDER BY 1)")
	}
	inColumn := func() []string {
		return scalar[[]string](t, db, "SELECT ARRAY(SELECT name FROM tenant.organizations WHERE listed_publicly ORDER BY 1)")
	}

	set("leaves", "on")
	assert.Equal(t, []string{"leaves", "stays"}, inColumn())
	// As the last release does, which knows only the column.
	require.NoError(t, db.Exec(t.Context(), "UPDATE tenant.organizations SET listed_publicly = false WHERE name = 'leaves'"))
	assert.Equal(t, []string{"stays"}, listed(), "our column is the truth")
	command(t, db, "--isolated")
	assert.Equal(t, []string{"stays"}, listed(), "isolating carries each choice over")
	set("leaves", "on")
	assert.Equal(t, []string{"leaves", "stays"}, listed(), "our table is the truth")

	db.Upgrade(t, pgtest.OwnFleetView)
	command(t, db)
	assert.Empty(t, listed(), "Fundament's column is the truth")
	assert.Empty(t, inColumn())
	set("stays", "on")
	set("leaves", "off")
	assert.Equal(t, []string{"stays"}, inColumn())
	// Fundament's own console knows only its column.
	require.NoError(t, db.Exec(t.Context(), "UPDATE tenant.organizations SET listed_publicly = false; ALTER TABLE tenant.organizations DROP listed_publicly"))
	assert.Empty(t, listed(), "an opt-out outlives Fundament's column, however it was made")
}

func TestIsolatingLosesNoChoiceThatRowSecurityHides(t *testing.T) {
	t.Parallel()
	db := pgtest.ReleasedHost(t)
	insertAcme(t, db)
	require.NoError(t, db.Exec(t.Context(), "ALTER TABLE tenant.organizations FORCE ROW LEVEL SECURITY"))
	require.ErrorContains(t, db.Isolate(t.Context()), "row-level security")
	assert.True(t, scalar[bool](t, db, "SELECT listed_publicly FROM tenant.organizations WHERE name = 'acme'"))
}

func TestIsolatingLeavesTheReleasedLoginsNothingOnAHardenedDatabase(t *testing.T) {
	t.Parallel()
	db := pgtest.Host(t)
	require.NoError(t, db.Exec(t.Context(), "REVOKE CONNECT ON DATABASE "+scalar[string](t, db, "SELECT current_database()::text")+` FROM PUBLIC;
		ALTER SCHEMA tenant OWNER TO fun_fundament_api; GRANT USAGE, CREATE ON SCHEMA tenant TO fun_owner`))
	// What DROP ROLE would complain of in this database.
	const held = `SELECT count(*) FROM pg_shdepend d JOIN pg_roles r ON r.oid = refobjid JOIN pg_database db ON db.oid IN (dbid, objid)
		WHERE rolname = ANY ($1) AND datname = current_database()`
	require.NoError(t, db.Migrate(t.Context()))
	require.NotZero(t, scalar[int](t, db, held, database.ServiceRoles()))
	require.NoError(t, db.Isolate(t.Context()))
	assert.Zero(t, scalar[int](t, db, held, database.ServiceRoles()))
}

func TestFundamentsRolesAreNeitherAdoptedNorAuditedNorStripped(t *testing.T) {
	t.Parallel()
	ofTheirRoles := func(db *pgtest.DB) []string {
		return slices.DeleteFunc(everything(t, db), func(line string) bool { return !strings.Contains(line, "fun_platform_") })
	}
	doctor := func(db *pgtest.DB) string {
		result := process.Exec(t, "collector", process.Env{"DATABASE_URL": db.URL(database.LoginCollector), "PROMETHEUS_URL": "mock"}, "doctor")
		assert.Zero(t, result.ExitCode, result.Stdout)
		assert.NotRegexp(t, `(?m)^\w+ +fun_platform_`, result.Stdout)
		return result.Stdout
	}

	onlyTheRoles := pgtest.Host(t)
	require.NoError(t, onlyTheRoles.Exec(t.Context(), "GRANT SELECT ON tenant.clusters TO fun_platform_admin_api"))
	for _, db := range []*pgtest.DB{pgtest.Host(t, pgtest.OwnFleetView), renamedHost(t), onlyTheRoles} {
		before := ofTheirRoles(db)
		assert.Contains(t, command(t, db), "Choosing the isolated layout")
		assert.Equal(t, before, ofTheirRoles(db))
		doctor(db)
	}

	// The last release did adopt them. Its logins keep working until the operator isolates.
	db := renamedHost(t)
	before := ofTheirRoles(db)
	assert.Contains(t, command(t, installRelease(t, db)), "are Fundament's roles already")
	assert.Contains(t, doctor(db), "are Fundament's roles already")
	require.NoError(t, database.CheckSchema(t.Context(), db.Pool(t, database.RoleStaffAPI)))
	assert.NotContains(t, command(t, db, "--isolated"), "fun_platform_")
	assert.Equal(t, before, ofTheirRoles(db))
}
