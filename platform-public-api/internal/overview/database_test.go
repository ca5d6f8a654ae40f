package overview_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/overview"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// onEachDatabase runs a test in the isolated layout on a database of our own making, and in the released one on Fundament's.
func onEachDatabase(t *testing.T, test func(*testing.T, *pgtest.DB)) {
	t.Parallel()
	t.Run("own", func(t *testing.T) { test(t, pgtest.New(t)) })
	t.Run("host", func(t *testing.T) { test(t, pgtest.MigratedHost(t)) })
}

func listed(t *testing.T, pool *pgxpool.Pool) []string {
	t.Helper()
	organizations, err := overview.FromDatabase(pool)(t.Context())
	require.NoError(t, err)
	var lines []string
	for _, o := range organizations {
		lines = append(lines, fmt.Sprintln(o.GetAlias(), o.GetName(), o.GetClusters(), o.GetProjects(), o.GetNamespaces()))
	}
	return lines
}

func column(t *testing.T, pool *pgxpool.Pool, query string) []string {
	t.Helper()
	rows, _ := pool.Query(t.Context(), query)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return values
}

func TestOnlyWhatIsLiveAndListedCounts(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *pgtest.DB) {
		projects := func() []*fundamentdb.Project {
			return []*fundamentdb.Project{
				{Name: "shop", Namespaces: []*fundamentdb.Namespace{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "gone", Deleted: true}}},
				{Name: "bare"},
				{Name: "gone", Deleted: true, Namespaces: []*fundamentdb.Namespace{{Name: "orphan"}}},
			}
		}
		clusters := func() []*fundamentdb.Cluster {
			return []*fundamentdb.Cluster{
				{Name: "one", Projects: projects()}, {Name: "two", Projects: projects()},
				{Name: "bare", Status: "pending"}, {Name: "gone", Deleted: true, Projects: projects()},
			}
		}
		require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin,
			&fundamentdb.Organization{Name: "acme", Alias: "Zeta", Listed: true, Clusters: clusters()},
			&fundamentdb.Organization{Name: "twin-b", Alias: "Twin", Listed: true},
			&fundamentdb.Organization{Name: "twin-a", Alias: "Twin", Listed: true},
			&fundamentdb.Organization{Name: "private", Clusters: clusters()},
			&fundamentdb.Organization{Name: "left", Listed: true, Deleted: true, Clusters: clusters()},
		))
		require.NoError(t, db.Exec(t.Context(), `SELECT fleetview.set_listed(fleetview.system_organization_id(), true);
			INSERT INTO tenant.organizations (name) VALUES ('unlisted-by-default')`))

		assert.Equal(t, []string{"Twin twin-a 0 0 0\n", "Twin twin-b 0 0 0\n", "Zeta acme 3 4 6\n"},
			listed(t, db.Pool(t, database.LoginPublicAPI)))
	})
}

const outsideTheCatalog = "nspname NOT IN ('pg_catalog', 'information_schema') AND nspname NOT LIKE 'pg_toast%'"

func TestThePublicRoleCanReadNoRelation(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *pgtest.DB) {
		relations := column(t, db.Admin, `SELECT format('%I.%I', nspname, relname) FROM pg_class
			JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND `+outsideTheCatalog)
		require.Subset(t, relations, []string{"tenant.organizations", "fleetview.clusters", "fleetview.listings", "fleetview.schema_versions"})

		public := db.Pool(t, database.LoginPublicAPI)
		for _, relation := range relations {
			// With no column named, a grant on any one column would be enough.
			_, err := public.Exec(t.Context(), "SELECT FROM "+relation)
			assert.ErrorContains(t, err, "permission denied", relation)
		}
	})
}

func TestThePublicRoleCanRunNoOtherDefinerFunction(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *pgtest.DB) {
		assert.Equal(t, []string{"fleetview.public_overview()"}, column(t, db.Pool(t, database.LoginPublicAPI),
			"SELECT oid::regprocedure::text FROM pg_proc WHERE prosecdef AND has_function_privilege(oid, 'EXECUTE')"))
	})
}

func TestNoOtherRoleMayCallTheFunction(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *pgtest.DB) {
		for _, role := range []string{database.LoginTenantAPI, database.LoginStaffAPI, database.LoginCollector} {
			_, err := overview.FromDatabase(db.Pool(t, role))(t.Context())
			require.ErrorContains(t, err, "permission denied for function public_overview", role)
		}
		const function = " FROM pg_proc, aclexplode(proacl) WHERE proname = 'public_overview'"
		assert.Subset(t, []string{database.RoleOwner, database.LoginPublicAPI},
			column(t, db.Admin, "SELECT grantee::regrole::text"+function))
		assert.Equal(t, []string{"fun_owner search_path=pg_catalog, pg_temp;row_security=off;jit=off"},
			column(t, db.Admin, "SELECT DISTINCT proowner::regrole || ' ' || array_to_string(proconfig, ';')"+function))
	})
}

func TestTemporaryObjectsShadowNothing(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *pgtest.DB) {
		require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin,
			&fundamentdb.Organization{Name: "acme", Alias: "Acme", Listed: true}, &fundamentdb.Organization{Name: "private"}))
		// One connection, since temporary objects belong to it.
		public, err := database.Connect(t.Context(), db.URL(database.LoginPublicAPI), database.Options{MaxConns: 1})
		require.NoError(t, err)
		defer public.Close()

		_, err = public.Exec(t.Context(), `
			CREATE TEMPORARY TABLE organizations AS SELECT gen_random_uuid() AS id, 'shadow' AS name, 'shadow' AS alias,
				true AS listed_publicly, NULL::timestamptz AS deleted;
			CREATE TEMPORARY TABLE clusters (); CREATE TEMPORARY TABLE projects (); CREATE TEMPORARY TABLE namespaces ();
			CREATE FUNCTION pg_temp.system_organization_id() RETURNS uuid LANGUAGE sql AS 'SELECT NULL::pg_catalog.uuid';
			CREATE TEMPORARY TABLE text (); CREATE TEMPORARY TABLE uuid (); CREATE TEMPORARY TABLE int4 ();
			SET search_path = pg_temp, tenant, pg_catalog`)
		require.NoError(t, err)
		assert.Equal(t, []string{"Acme acme 0 0 0\n"}, listed(t, public))
	})
}
