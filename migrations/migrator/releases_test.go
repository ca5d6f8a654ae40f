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
		inOurWay := slices.Contains(releases, pgtest.OwnFleetView) || slices.Contains(releases, pgtest.Announced)
		for _, flags := range [][]string{nil, {"--isolated"}} {
			db := pgtest.Host(t, releases...)
			theirs := describe(t, db, "tenant")
			output := command(t, db, flags...)
			isolated := inOurWay || flags != nil
			assert.Equal(t, isolated, scalar[bool](t, db, "SELECT isolated FROM fleetview.installation"))
			assert.Equal(t, inOurWay && flags == nil, containsLine(output, "Choosing the isolated layout"), output)
			assert.Equal(t, !isolated, containsLine(output, "warning: the released layout"), output)
			assert.Subset(t, describe(t, db, "tenant"), theirs, "nothing of Fundament's has changed")
			assertAllFourWork(t, db, insertAcme(t, db))
		}
	})
}

func TestWeCameFirst(t *testing.T) {
	eachRelease(t, func(t *testing.T, releases []pgtest.Release) {
		for _, isolated := range []bool{false, true} {
			db := pgtest.ReleasedHost(t)
			if isolated {
				db = pgtest.IsolatedHost(t)
			}
			acme := insertAcme(t, db)
			if !isolated && slices.Contains(releases, pgtest.OwnFleetView) {
				require.ErrorContains(t, db.Exec(t.Context(), pgtest.OwnFleetView.SQL()), "already exists", "as migrate has warned")
				command(t, db, "--isolated")
			}
			db.Upgrade(t, releases...)
			assertAllFourWork(t, db, acme)
		}
	})
}

func TestTheReleasedViewFollowsFundamentsColumns(t *testing.T) {
	t.Parallel()
	db := pgtest.ReleasedHost(t)
	insertAcme(t, db)
	read := func() (row string) {
		require.NoError(t, db.Pool(t, database.RoleStaffAPI).QueryRow(t.Context(),
			"SELECT (region, shoot_health, shoot_updating)::text FROM tenant.fleet_clusters").Scan(&row))
		return row
	}
	db.Upgrade(t, pgtest.Health)
	require.NoError(t, db.Exec(t.Context(), "UPDATE tenant.clusters SET shoot_health = 'unhealthy', shoot_updating = true"))
	assert.Equal(t, "(eu-west,,f)", read(), "its readers keep working until migrate runs again")
	assert.Contains(t, command(t, db), "revoke EXECUTE on tenant.node_pool_outbox_trigger()")
	assert.Equal(t, "(eu-west,unhealthy,t)", read())
	db.Upgrade(t, pgtest.Announced)
	assert.Equal(t, `("",unhealthy,t)`, read())
}
