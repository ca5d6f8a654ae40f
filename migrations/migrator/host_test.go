package migrator_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

const oneCluster = `
INSERT INTO tenant.organizations (name) VALUES ('acme');
INSERT INTO tenant.clusters (organization_id, name, region, kubernetes_version)
SELECT id, 'web', 'eu', '1.33' FROM tenant.organizations WHERE name = 'acme'`

func TestAnOlderHostUpgradesItselfAfterUs(t *testing.T) {
	t.Parallel()
	db := pgtest.OlderHost(t)
	require.NoError(t, db.Exec(t.Context(), oneCluster))
	output, err := migrate(t, db.AdminURL(), migrator.Options{})
	require.NoError(t, err)
	assert.Contains(t, output, "revoke EXECUTE on tenant.cluster_outbox_trigger()")
	assert.Equal(t, 17, scalar[int](t, db, "SELECT version FROM schema_migrations"))

	health := func() *string {
		var value *string
		require.NoError(t, db.Pool(t, database.RoleStaffAPI).QueryRow(t.Context(), "SELECT shoot_health FROM tenant.fleet_clusters").Scan(&value))
		return value
	}
	assert.Nil(t, health())

	require.NoError(t, db.Exec(t.Context(), pgtest.HostUpgrade))
	require.NoError(t, db.Exec(t.Context(), "UPDATE tenant.clusters SET shoot_health = 'unhealthy'"))
	assert.Nil(t, health(), "services keep working until migrate runs again")

	output, err = migrate(t, db.AdminURL(), migrator.Options{})
	require.NoError(t, err)
	assert.Contains(t, output, "revoke EXECUTE on tenant.node_pool_outbox_trigger()")
	assert.Equal(t, new("unhealthy"), health())
}

func TestTheHostsTriggersFireButCannotBeBorrowed(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t)
	for _, role := range database.ServiceRoles() {
		_, err := db.Pool(t, role).Exec(t.Context(), `CREATE TEMPORARY TABLE bait (id uuid);
			CREATE TRIGGER bait AFTER INSERT ON bait FOR EACH ROW EXECUTE FUNCTION tenant.cluster_outbox_trigger()`)
		require.ErrorContains(t, err, "permission denied for function", role)
	}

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
		"CREATE TABLE tenant.drift_findings ()":                                          "table tenant.drift_findings is taken",
		"CREATE VIEW tenant.worker_heartbeats AS SELECT 1":                               "table tenant.worker_heartbeats is taken",
		"ALTER TABLE tenant.organizations ADD listed_publicly int":                       "column tenant.organizations.listed_publicly is taken",
		"CREATE FUNCTION tenant.system_organization_id() RETURNS int RETURN 1":           "function tenant.system_organization_id is taken",
		"CREATE INDEX projects_idx_fleet_cluster ON tenant.projects (name)":              "index tenant.projects_idx_fleet_cluster is taken",
		"CREATE POLICY clusters_fleet_read ON tenant.clusters TO fun_owner USING (true)": "policy tenant.clusters_fleet_read is taken",
		"DROP TABLE tenant.cluster_events":                                               "not the table tenant.cluster_events",
		"ALTER TABLE tenant.projects DISABLE ROW LEVEL SECURITY":                         "tenant.projects has no row security",
		"ALTER TABLE tenant.users OWNER TO fun_fundament_api":                            "tenant.users belongs to fun_fundament_api",
	} {
		db := pgtest.OlderHost(t)
		require.NoError(t, db.Exec(t.Context(), change))
		before := fingerprint(t, db)
		require.ErrorContains(t, db.Migrate(t.Context()), want)
		assert.Equal(t, before, fingerprint(t, db), change)
	}
}

func TestOurTablesHaveRowSecurityAndNobodyMayDelete(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t)
	for _, table := range []string{
		"cluster_snapshots", "node_pool_snapshots", "namespace_snapshots", "gardener_shoots", "drift_findings", "worker_heartbeats",
	} {
		assert.True(t, scalar[bool](t, db, "SELECT rowsecurity FROM pg_tables WHERE tablename = '"+table+"'"), table)
		assert.Empty(t, scalar[[]string](t, db, `SELECT ARRAY(SELECT rolname::text FROM pg_roles WHERE rolname LIKE 'fun%'
			AND rolname <> 'fun_owner' AND has_table_privilege(oid, 'tenant.`+table+`', 'DELETE, TRUNCATE'))`), table)
	}
}

func TestTheCollectorCannotTouchTheHost(t *testing.T) {
	t.Parallel()
	collector := pgtest.MigratedHost(t).Pool(t, database.RoleCollector)
	for _, statement := range []string{
		"UPDATE tenant.clusters SET shoot_status = 'ready'",
		"UPDATE tenant.fleet_clusters SET shoot_status = 'ready'",
		"UPDATE tenant.organizations SET listed_publicly = true",
		"INSERT INTO tenant.cluster_outbox (event) VALUES ('updated')",
		"SELECT billing_contact FROM tenant.organizations",
		"SELECT FROM tenant.users",
		"SELECT FROM tenant.organizations_users",
		"SELECT FROM tenant.api_keys",
		"SELECT FROM fleetview.schema_versions",
		"CREATE TABLE tenant.mine ()",
	} {
		_, err := collector.Exec(t.Context(), statement)
		require.ErrorContains(t, err, "permission denied", statement)
	}
}
