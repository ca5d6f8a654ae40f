package migrator_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func uninstallScript(t *testing.T) string {
	t.Helper()
	script, err := os.ReadFile("../../deploy/uninstall.sql")
	require.NoError(t, err)
	return string(script)
}

func TestUninstallLeavesTheHostAsItWas(t *testing.T) {
	t.Parallel()
	for _, later := range [][]pgtest.Release{nil, {pgtest.OwnFleetView}} {
		db := pgtest.Host(t, later...)
		before := everything(t, db)
		command(t, db)
		insertAcme(t, db)
		require.NoError(t, db.Exec(t.Context(), uninstallScript(t)))
		assert.Equal(t, before, everything(t, db))
		assert.Equal(t, "web", scalar[string](t, db, "SELECT name FROM tenant.clusters"))
		require.NoError(t, db.Migrate(t.Context(), fleet.Fundament), "and it can be installed again")
	}
}

func TestUninstallStopsAtWhatSomebodyElseHasBuiltOnOurs(t *testing.T) {
	t.Parallel()
	db := pgtest.MigratedHost(t)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE public.theirs (id uuid)"))
	for create, drop := range map[string]string{
		"CREATE VIEW public.report AS SELECT count(*) FROM fleetview.clusters":            "DROP VIEW public.report",
		"CREATE VIEW public.report AS SELECT count(*) FROM fleetview.public_overview()":   "DROP VIEW public.report",
		"CREATE POLICY mine ON tenant.users USING (id = fleetview.current_user_id())":     "DROP POLICY mine ON tenant.users",
		"CREATE FUNCTION public.f() RETURNS uuid RETURN fleetview.current_user_id()":      "DROP FUNCTION public.f",
		"ALTER TABLE public.theirs ADD c fleetview.overview_row":                          "ALTER TABLE public.theirs DROP c",
		"ALTER TABLE public.theirs ADD c uuid REFERENCES fleetview.clusters":              "ALTER TABLE public.theirs DROP c",
		"ALTER TABLE public.theirs ADD c uuid DEFAULT fleetview.system_organization_id()": "ALTER TABLE public.theirs DROP c",
	} {
		require.NoError(t, db.Exec(t.Context(), create))
		before := everything(t, db)
		require.ErrorContains(t, db.Exec(t.Context(), uninstallScript(t)), "depend", create)
		assert.Equal(t, before, everything(t, db), create)
		require.NoError(t, db.Exec(t.Context(), drop))
	}
}
