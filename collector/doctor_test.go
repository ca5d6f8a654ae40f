package main_test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func TestDoctorPassesASoundInstallation(t *testing.T) {
	t.Parallel()
	for _, db := range []*pgtest.DB{pgtest.New(t), pgtest.MigratedHost(t)} {
		f := testfleet.NewTest(t, db, 3)
		f.Landscape.Update(f.Shoots[0], func(s *landscape.Shoot) { s.TenantMetrics = landscape.Absent })
		run(t, 0, f.CollectorEnv(nil), "once")
		assert.Contains(t, run(t, 0, f.CollectorEnv(nil), "doctor"), "2 of 3 counted clusters have tenant metrics")
	}
}

var fixStatement = regexp.MustCompile(`To mend: ((?:GRANT|REVOKE|ALTER) [^;]+;)`)

// Roles belong to the server, so changing them needs one that no other test uses.
func TestDoctorsStatementsMendWhatItFinds(t *testing.T) {
	t.Parallel()
	server, err := postgres.Start(t.Context(), postgres.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	db, err := postgres.CreateDatabase(t.Context(), server.URL, "fleet", "")
	require.NoError(t, err)
	require.NoError(t, errors.Join(db.Migrate(t.Context(), fleet.Fundament), db.SetPasswords(t.Context(), database.LoginCollector)))
	env := process.Env{"DATABASE_URL": db.URL(database.LoginCollector), "PROMETHEUS_URL": "mock"}

	for _, damage := range []string{
		"REVOKE UPDATE ON fleetview.cluster_snapshots FROM fleetview_collector",
		"REVOKE USAGE ON SCHEMA fleetview_river FROM fleetview_collector",
		"REVOKE SELECT (id) ON tenant.organizations FROM fleetview_tenant_api",
		"REVOKE EXECUTE ON FUNCTION fleetview.public_overview() FROM fleetview_public_api",
		"REVOKE SELECT ON fleetview.namespaces FROM fleetview_staff_api",
		"REVOKE EXECUTE ON FUNCTION fleetview.fundament_contents FROM fleetview_collector",
		"REVOKE USAGE ON SCHEMA fleetview FROM fleetview_public_api",
		"GRANT EXECUTE ON FUNCTION fleetview.fundament_clusters TO fleetview_tenant_api",
		"GRANT UPDATE ON fleetview.listings TO fleetview_collector",
		"GRANT DELETE ON fleetview.drift_findings TO fleetview_collector",
		"GRANT SELECT ON tenant.users TO fleetview_staff_api",
		"GRANT SELECT ON tenant.users TO PUBLIC",
		"GRANT UPDATE (deleted) ON tenant.organizations TO fleetview_tenant_api",
		"GRANT EXECUTE ON FUNCTION fleetview.public_overview() TO fleetview_tenant_api",
		"GRANT CREATE ON SCHEMA public TO fleetview_public_api",
		"CREATE FUNCTION public.back_door() RETURNS int SECURITY DEFINER RETURN 1",
		"GRANT pg_read_all_data TO fleetview_public_api",
		"ALTER ROLE fleetview_tenant_api BYPASSRLS",
		"ALTER ROLE fleetview_staff_api NOLOGIN",
		"ALTER TABLE tenant.projects DISABLE ROW LEVEL SECURITY",
	} {
		require.NoError(t, db.Exec(t.Context(), damage))
		for _, fix := range fixStatement.FindAllStringSubmatch(run(t, 3, env, "doctor"), -1) {
			require.NoError(t, db.Exec(t.Context(), fix[1]))
		}
		run(t, 0, env, "doctor")
	}

	for policy, table := range map[string]string{
		"projects_fleetview_confine": "tenant.projects",
	} {
		require.NoError(t, db.Exec(t.Context(), "DROP POLICY "+policy+" ON "+table))
		assert.Contains(t, run(t, 3, env, "doctor"), policy+" is missing")
	}
}

func TestDoctorSeesAHostUpgradeAndGardenRights(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.MigratedHost(t), 3)
	require.NoError(t, f.Database.Exec(t.Context(), pgtest.Health.SQL()))
	assert.Contains(t, run(t, 3, f.CollectorEnv(nil), "doctor"), "node_pool_outbox_trigger() through PUBLIC")
	require.NoError(t, f.Database.Migrate(t.Context(), fleet.Fundament))
	run(t, 0, f.CollectorEnv(nil), "doctor")

	for fault, want := range map[landscape.GardenFault]string{
		landscape.GardenForbidden:  "may not: get secrets",
		landscape.GardenPermissive: "may, but should not: get secrets",
		landscape.GardenDown:       "Check that the garden is up",
	} {
		f.Landscape.Garden.SetFault(fault)
		assert.Contains(t, run(t, 3, f.CollectorEnv(nil), "doctor"), want)
	}
}
