package migrator_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const oneCluster = `
INSERT INTO tenant.organizations (name) VALUES ('acme');
INSERT INTO tenant.clusters (organization_id, name, region, kubernetes_version)
SELECT id, 'web', 'eu', '1.33' FROM tenant.organizations WHERE name = 'acme'`

func TestTheHostsTriggersFireButCannotBeBorrowed(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t)
	assert.Equal(t, 17, scalar[int](t, db, "SELECT version FROM schema_migrations"))
	// No other login of ours may use the schema.
	_, err := db.Pool(t, database.LoginTenantAPI).Exec(t.Context(), `CREATE TEMPORARY TABLE bait (id uuid);
		CREATE TRIGGER bait AFTER INSERT ON bait FOR EACH ROW EXECUTE FUNCTION tenant.cluster_outbox_trigger()`)
	require.ErrorContains(t, err, "permission denied for function")

	require.NoError(t, db.Exec(t.Context(), oneCluster+`;
		REVOKE ALL ON FUNCTION tenant.cluster_outbox_trigger() FROM fun_fundament_api;
		SELECT set_config('app.current_organization_id', organization_id::text, false) FROM tenant.clusters;
		SET ROLE fun_fundament_api;
		UPDATE tenant.clusters SET region = 'us'`))
	assert.Equal(t, 1, scalar[int](t, db, "SELECT count(*) FROM tenant.cluster_outbox"))
}

func TestAnUnfitHostIsLeftUntouched(t *testing.T) {
	t.Parallel()
	for change, want := range map[string]string{
		"CREATE POLICY clusters_fleetview_tenant ON tenant.clusters TO fun_owner USING (true)": "policy tenant.clusters_fleetview_tenant is taken",
		"DROP TABLE tenant.cluster_events":                       "not the table tenant.cluster_events",
		"ALTER TABLE tenant.projects DISABLE ROW LEVEL SECURITY": "tenant.projects has no row security",
		"ALTER TABLE tenant.users OWNER TO fun_fundament_api":    "tenant.users belongs to fun_fundament_api",
	} {
		db := pgtest.Host(t)
		require.NoError(t, db.Exec(t.Context(), change))
		before := everything(t, db)
		require.ErrorContains(t, db.Migrate(t.Context(), fleet.Fundament), want)
		assert.Equal(t, before, everything(t, db), change)
	}
}

func TestTheHostsDefaultPrivilegesReachNothingOfOurs(t *testing.T) {
	t.Parallel()
	db := pgtest.Host(t)
	require.NoError(t, db.Exec(t.Context(), `ALTER DEFAULT PRIVILEGES FOR ROLE fun_owner GRANT ALL ON TABLES TO fun_fundament_api;
		ALTER DEFAULT PRIVILEGES FOR ROLE fun_owner GRANT EXECUTE ON FUNCTIONS TO fun_fundament_api`))
	theirs := func() []string {
		return slices.DeleteFunc(describe(t, db, "tenant", "fleetview"), func(line string) bool {
			// goose makes that table, and the role cannot use our schema.
			return !strings.HasSuffix(line, "to fun_fundament_api") || strings.Contains(line, "fleetview.schema_versions")
		})
	}
	before := theirs()
	require.NoError(t, db.Migrate(t.Context(), fleet.Fundament))
	assert.Equal(t, before, theirs())
}

func TestNobodyMayDeleteWhatNeitherExpiresNorIsWrittenAgain(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t)
	var allowed []string
	for _, table := range []string{"unjudged_differences", "seeds", "forced_upgrades", "garden_readings", "events", "periods", "fleet_levels", "loads", "growths", "sleeps", "final_lives", "outages"} {
		allowed = append(allowed, database.LoginCollector+" fleetview."+table)
	}
	assert.ElementsMatch(t, allowed, scalar[[]string](t, db, `SELECT ARRAY(SELECT role || ' ' || c.oid::regclass FROM pg_class c, unnest($1::text[]) role
		WHERE relnamespace::regnamespace::text IN ('fleetview', 'tenant') AND relkind IN ('r', 'p', 'v') AND has_table_privilege(role, c.oid, 'DELETE, TRUNCATE'))`,
		database.Logins()))
}

func TestTheCollectorCannotTouchTheHost(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t)
	collector := db.Pool(t, database.LoginCollector)
	for _, statement := range []string{
		"UPDATE tenant.clusters SET shoot_status = 'ready'",
		"UPDATE tenant.organizations SET alias = ''",
		"SELECT fleetview.set_listed(gen_random_uuid(), true)",
		"SELECT fleetview.tenant_set_listed(true)",
		"INSERT INTO fleetview.listings VALUES (gen_random_uuid(), true)",
		"INSERT INTO tenant.cluster_outbox (event) VALUES ('updated')",
		"SELECT billing_contact FROM tenant.organizations",
		"SELECT FROM tenant.users",
		"SELECT FROM tenant.organizations_users",
		"SELECT FROM tenant.api_keys",
		"SELECT FROM fleetview.schema_versions",
		"CREATE TABLE tenant.mine ()",
		"CREATE TABLE fleetview.mine ()",
	} {
		_, err := collector.Exec(t.Context(), statement)
		require.ErrorContains(t, err, "permission denied", statement)
	}
}
