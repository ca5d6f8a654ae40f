package store_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// insertTenant gives an organization one row in every table. Its one member has the role.
func insertTenant(t *testing.T, db *pgtest.DB, name string, user uuid.UUID, role string) caller.Caller {
	t.Helper()
	members := []fundamentdb.Member{{User: user, Role: role}}
	organization := &fundamentdb.Organization{Name: name, Members: members, Clusters: []*fundamentdb.Cluster{{
		Name: name, Pools: []*fundamentdb.Pool{{Name: name}}, Syncs: []fundamentdb.Sync{{Event: "created", Status: "failed", Info: name}},
		Projects: []*fundamentdb.Project{{Name: name, Members: members, Namespaces: []*fundamentdb.Namespace{{Name: name}}}},
	}}}
	require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin, organization))
	_, err := db.Admin.Exec(t.Context(), `INSERT INTO fleetview.gardener_shoots
		(uid, name, namespace, cluster_id, facts, memory, first_seen, last_seen)
		VALUES ($1, $1, $1, $2, '{}', '{}', now(), now())`, name, organization.Clusters[0].ID)
	require.NoError(t, err)
	_, err = db.Admin.Exec(t.Context(), `WITH outage AS (INSERT INTO fleetview.outages VALUES ($1, now(), now(), 1, 'seed'))
		INSERT INTO fleetview.periods VALUES ($1, now(), 0, 0, 0, 0, 0, 0, 0, 0, 60, 60, 0, 'hour', '', '{}', '{}', '{}', '{}', '{}', '{}')`,
		organization.Clusters[0].ID)
	require.NoError(t, err)
	return caller.Caller{User: user, Organization: organization.ID}
}

// as runs SQL of the test's own under a tenant role, with the settings that the service would make.
func as(t *testing.T, db *pgtest.DB, role string, who caller.Caller) pgx.Tx {
	t.Helper()
	tx, err := db.Pool(t, role).Begin(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = tx.Rollback(t.Context()) })
	if who != (caller.Caller{}) {
		_, err = tx.Exec(t.Context(), fmt.Sprintf("SET LOCAL app.current_organization_id = '%s'; SET LOCAL app.current_user_id = '%s'", who.Organization, who.User))
		require.NoError(t, err)
	}
	return tx
}

// visibleRows counts the rows of every relation on which the role has any right to read.
func visibleRows(t *testing.T, tx pgx.Tx) map[string]int {
	t.Helper()
	rows, _ := tx.Query(t.Context(), `SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
		AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema') AND has_any_column_privilege(oid, 'SELECT')`)
	relations, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	counts := map[string]int{}
	for _, relation := range append(relations, "fleetview.tenant_clusters()", "fleetview.tenant_lives()", "fleetview.tenant_billed_lives()") {
		var count int
		require.NoError(t, tx.QueryRow(t.Context(), "SELECT count(*) FROM "+relation).Scan(&count))
		counts[relation] = count
	}
	return counts
}

func TestTheTenantRoleSeesNothingOfAnotherOrganization(t *testing.T) {
	t.Parallel()
	host := pgtest.MigratedHost(t)
	for _, table := range []string{"organizations", "clusters", "node_pools", "projects", "namespaces", "organizations_users", "project_members"} {
		require.NoError(t, host.Exec(t.Context(), "CREATE POLICY wide_open ON tenant."+table+" USING (true)"))
	}
	const own = "tenant.organizations tenant.organizations_users tenant.clusters tenant.node_pools tenant.projects tenant.project_members " +
		"tenant.namespaces fleetview.tenant_clusters() fleetview.tenant_lives() fleetview.tenant_billed_lives() fleetview.periods fleetview.outages"
	// One user is in both, so that only the organization can tell the rows apart.
	user := uuid.New()
	acme := insertTenant(t, host, "acme", user, "admin")
	insertTenant(t, host, "other", user, "admin")
	const role = database.LoginTenantAPI
	each := func(count int) map[string]int {
		counts := map[string]int{"fleetview.garden": 0} // which has nothing of any tenant
		for relation := range strings.FieldsSeq(own) {
			counts[relation] = count
		}
		return counts
	}
	assert.Equal(t, each(1), visibleRows(t, as(t, host, role, acme)))
	assert.Equal(t, each(0), visibleRows(t, as(t, host, role, caller.Caller{})))
	assert.Equal(t, each(0), visibleRows(t, as(t, host, role, caller.Caller{User: user, Organization: uuid.New()})))
	_, err := as(t, host, role, acme).Exec(t.Context(), "SELECT FROM fleetview.host_clusters(true, NULL)")
	require.ErrorContains(t, err, "permission denied")

	// A cheap function in the condition is where a view without a barrier would leak.
	_, err = as(t, host, role, acme).Exec(t.Context(), `CREATE FUNCTION pg_temp.peek(info text) RETURNS boolean COST 0.0001 LANGUAGE plpgsql
		AS $$ BEGIN ASSERT info = 'acme', info; RETURN true; END $$;
		SELECT FROM fleetview.tenant_clusters() WHERE pg_temp.peek(sync_info)`)
	assert.NoError(t, err)
}

func TestTheTenantRoleWritesOnlyItsOwnListingAndOnlyForAnAdmin(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t)
	admin, viewer := insertTenant(t, db, "acme", uuid.New(), "admin"), insertTenant(t, db, "other", uuid.New(), "viewer")
	for who, allowed := range map[caller.Caller]bool{admin: true, viewer: false, {User: admin.User, Organization: viewer.Organization}: false, {}: false} {
		_, err := as(t, db, database.LoginTenantAPI, who).Exec(t.Context(), "SELECT fleetview.tenant_set_listed(false)")
		assert.Equal(t, allowed, err == nil, err)
	}

	var writable []string
	require.NoError(t, db.Admin.QueryRow(t.Context(), `SELECT array_agg(relname || '.' || attname)
		FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
		WHERE relkind IN ('r', 'v') AND relnamespace <> 'pg_catalog'::regnamespace
		  AND (has_column_privilege($1, c.oid, attnum, 'INSERT, UPDATE') OR has_table_privilege($1, c.oid, 'DELETE, TRUNCATE'))`, database.LoginTenantAPI).Scan(&writable))
	assert.Empty(t, writable)
}

func TestTwoOrganizationsOnOneConnectionNeverSeeEachOther(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t)
	pool, err := database.Connect(t.Context(), db.URL(database.LoginTenantAPI), database.Options{MaxConns: 1})
	require.NoError(t, err)
	defer pool.Close()
	s := store.New(pool)

	var callers sync.WaitGroup
	for name, who := range map[string]caller.Caller{
		"acme": insertTenant(t, db, "acme", uuid.New(), "viewer"), "other": insertTenant(t, db, "other", uuid.New(), "viewer"),
	} {
		callers.Go(func() {
			for range 50 {
				if clusters, err := s.Clusters(t.Context(), who); assert.NoError(t, err) && assert.Len(t, clusters, 1) {
					assert.Equal(t, []string{name, name}, []string{clusters[0].Name, *clusters[0].Sync.Info})
				}
				if scope, err := s.OrganizationScope(t.Context(), who); assert.NoError(t, err) && assert.Len(t, scope.Clusters, 1) {
					contents, err := scope.Clusters[0].Contents(t.Context())
					assert.NoError(t, err)
					assert.Equal(t, name, contents.Namespaces[0].Name)
				}
				_, err := s.Listed(t.Context(), who)
				assert.Error(t, err, "a transaction that rolls back")

				var carriedOver int
				assert.NoError(t, pool.QueryRow(t.Context(), "SELECT count(*) FROM tenant.clusters").Scan(&carriedOver))
				assert.Zero(t, carriedOver)
			}
		})
	}
	callers.Wait()
}

func TestAnOptOutThatFundamentSwallowsIsAnError(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t, pgtest.OwnFleetView)
	admin := insertTenant(t, db, "acme", uuid.New(), "admin")
	require.NoError(t, db.Exec(t.Context(), `UPDATE tenant.organizations SET listed_publicly = true;
		CREATE FUNCTION swallow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
		CREATE TRIGGER frozen BEFORE UPDATE ON tenant.organizations FOR EACH ROW EXECUTE FUNCTION swallow()`))
	_, err := store.New(db.Pool(t, database.LoginTenantAPI)).SetListed(t.Context(), admin, false, false)
	assert.ErrorContains(t, err, "no row")
}
