package migrator_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
)

// acme has one failed sync, which a later row that is no sync must not hide.
func insertAcme(t *testing.T, db *pgtest.DB) *fundamentdb.Organization {
	t.Helper()
	acme := &fundamentdb.Organization{Name: "acme", Listed: true, Members: []fundamentdb.Member{{User: uuid.New(), Role: "admin"}}, Clusters: []*fundamentdb.Cluster{{
		Name: "web", Status: "pending", Syncs: []fundamentdb.Sync{{Event: "created", Status: "failed"}, {Event: "api_available", Status: "completed"}},
		Pools: []*fundamentdb.Pool{{Name: "general", Min: 1, Max: 2}}, Projects: []*fundamentdb.Project{{Name: "shop", Namespaces: []*fundamentdb.Namespace{{Name: "api"}}}},
	}}}
	require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin, acme))
	return acme
}

// asTenant runs a query under the tenant role, on behalf of the organization's first member.
func asTenant[T any](t *testing.T, db *pgtest.DB, o *fundamentdb.Organization, query string) (value T) {
	t.Helper()
	require.NoError(t, pgx.BeginFunc(t.Context(), db.Pool(t, database.LoginTenantAPI), func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), fmt.Sprintf("SET LOCAL app.current_organization_id = '%s'; SET LOCAL app.current_user_id = '%s'", o.ID, o.Members[0].User))
		require.NoError(t, err)
		return tx.QueryRow(t.Context(), query).Scan(&value)
	}))
	return value
}

// assertAllFourWork has each service's role read acme, after a real sync.
func assertAllFourWork(t *testing.T, db *pgtest.DB, acme *fundamentdb.Organization) {
	t.Helper()
	mock := process.Env{"DATABASE_URL": db.URL(database.LoginCollector), "PROMETHEUS_URL": "mock"}
	require.Zero(t, process.Exec(t, "collector", mock, "once").ExitCode)
	var staff, public string
	require.NoError(t, db.Pool(t, database.LoginStaffAPI).QueryRow(t.Context(),
		"SELECT concat_ws(' ', organization_name, name, status, namespaces) FROM fleetview.cluster_states").Scan(&staff))
	assert.Equal(t, "acme web error 1", staff)
	assert.Equal(t, "web failed", asTenant[string](t, db, acme, "SELECT name || ' ' || sync_status FROM fleetview.tenant_clusters()"))
	asTenant[string](t, db, acme, "SELECT fleetview.tenant_set_listed(true)::text")
	require.NoError(t, db.Pool(t, database.LoginPublicAPI).QueryRow(t.Context(), "SELECT o::text FROM fleetview.public_overview() o").Scan(&public))
	assert.Equal(t, `(acme,"",1,1,1,f)`, public)

	command(t, db) // as the manual says to after an upgrade of Fundament
	doctor := process.Exec(t, "collector", mock, "doctor")
	assert.Zero(t, doctor.ExitCode, doctor.Stdout)
}

// eachRelease runs a test for August alone, for each later release by itself, and for all of them.
func eachRelease(t *testing.T, test func(t *testing.T, releases []pgtest.Release)) {
	t.Parallel()
	all := map[string][]pgtest.Release{"august": nil, "all": pgtest.LaterReleases()}
	for _, release := range pgtest.LaterReleases() {
		all[string(release)] = []pgtest.Release{release}
	}
	for name, releases := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, releases)
		})
	}
}

func TestFundamentCameFirst(t *testing.T) {
	eachRelease(t, func(t *testing.T, releases []pgtest.Release) {
		db := pgtest.Host(t, releases...)
		theirs := describe(t, db, "tenant")
		command(t, db)
		after := describe(t, db, "tenant")
		assert.Subset(t, after, theirs, "nothing of Fundament's has changed")
		added := slices.DeleteFunc(after, func(line string) bool { return slices.Contains(theirs, line) })
		require.NotEmpty(t, added)
		for _, line := range added {
			assert.Regexp(t, `^grant .* to fleetview_tenant_api$|^policy \w*fleet\w* \w+ \{fleetview_tenant_api\}$`, line)
		}
		assertAllFourWork(t, db, insertAcme(t, db))
	})
}

func TestWeCameFirst(t *testing.T) {
	eachRelease(t, func(t *testing.T, releases []pgtest.Release) {
		db := pgtest.MigratedHost(t)
		acme := insertAcme(t, db)
		db.Upgrade(t, releases...)
		assertAllFourWork(t, db, acme)
	})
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
	db := pgtest.MigratedHost(t, pgtest.Health, pgtest.Lifecycle, pgtest.OwnFleetView)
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
	db := pgtest.MigratedHost(t)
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
