package migrator_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/layout"
)

func uninstallScript(t *testing.T) string {
	t.Helper()
	script, err := os.ReadFile("../../deploy/uninstall.sql")
	require.NoError(t, err)
	return string(script)
}

func TestUninstallLeavesTheHostAsItWas(t *testing.T) {
	t.Parallel()
	var (
		august   = func(t *testing.T) *pgtest.DB { return pgtest.Host(t) }
		ownView  = func(t *testing.T) *pgtest.DB { return pgtest.Host(t, pgtest.OwnFleetView) }
		released = func(t *testing.T, db *pgtest.DB) { installRelease(t, db) }
		current  = func(t *testing.T, db *pgtest.DB) { command(t, db) }
		isolated = func(t *testing.T, db *pgtest.DB) { command(t, db, "--isolated") }
	)
	type steps = []func(*testing.T, *pgtest.DB)
	for name, c := range map[string]struct {
		host  func(*testing.T) *pgtest.DB
		steps steps
	}{
		"the released layout":                {august, steps{current}},
		"the isolated layout":                {august, steps{isolated}},
		"isolated later":                     {august, steps{current, isolated}},
		"the last release":                   {august, steps{released}},
		"the last release, upgraded":         {august, steps{released, current}},
		"beside Fundament's own FUN-23":      {ownView, steps{current}},
		"with its roles adopted":             {renamedHost, steps{released}},
		"with its roles adopted, upgraded":   {renamedHost, steps{released, current}},
		"with its roles adopted, then freed": {renamedHost, steps{released, isolated}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := c.host(t)
			before := everything(t, db)
			for _, step := range c.steps {
				step(t, db)
			}
			insertAcme(t, db)
			require.NoError(t, db.Exec(t.Context(), uninstallScript(t)))
			assert.Equal(t, before, everything(t, db))
			assert.Equal(t, "web", scalar[string](t, db, "SELECT name FROM tenant.clusters"))
			require.NoError(t, db.Migrate(t.Context()), "and it can be installed again")
		})
	}
}

func TestUninstallKeepsTheColumnsThatFundamentGrantedItsRole(t *testing.T) {
	t.Parallel()
	db := renamedHost(t)
	require.NoError(t, db.Exec(t.Context(), `REVOKE SELECT ON tenant.clusters, tenant.cluster_outbox FROM fun_platform_admin_api;
		GRANT SELECT (id, created) ON tenant.clusters, tenant.cluster_outbox TO fun_platform_admin_api`))
	before := everything(t, db)
	require.NoError(t, installRelease(t, db).Exec(t.Context(), uninstallScript(t)))
	assert.Subset(t, everything(t, db), before)
}

func TestUninstallStopsAtWhatSomebodyElseHasBuiltOnOurs(t *testing.T) {
	t.Parallel()
	db := pgtest.ReleasedHost(t)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE public.theirs (id uuid)"))
	for create, drop := range map[string]string{
		"CREATE VIEW public.report AS SELECT count(*) FROM tenant.cluster_snapshots":      "DROP VIEW public.report",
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

// An operator has moved our objects out of the way, so that Fundament's own FUN-23 could take their names.
func TestWhatHasTakenOurNamesIsLeftAlone(t *testing.T) {
	t.Parallel()
	makeWay := func(db *pgtest.DB) []string {
		statements := `ALTER TABLE tenant.organizations RENAME listed_publicly TO old_listing;
			ALTER FUNCTION tenant.platform_overview RENAME TO old_overview; ALTER FUNCTION tenant.system_organization_id RENAME TO old_system_id;`
		for _, table := range sixTables {
			statements += "ALTER TABLE tenant." + table + " RENAME TO old_" + table + ";"
		}
		require.NoError(t, db.Exec(t.Context(), statements))
		before := describe(t, db, "tenant")
		db.Upgrade(t, pgtest.OwnFleetView)
		return slices.DeleteFunc(describe(t, db, "tenant"), func(line string) bool { return slices.Contains(before, line) })
	}

	db := installRelease(t, pgtest.Host(t))
	theirs := makeWay(db)
	require.ErrorContains(t, db.Isolate(t.Context()), "is not the table that Fleetview created")
	require.NoError(t, db.Exec(t.Context(), uninstallScript(t)))
	assert.Subset(t, describe(t, db, "tenant"), theirs, "after uninstalling the last release")

	db = pgtest.ReleasedHost(t)
	theirs = makeWay(db)
	require.NoError(t, db.Isolate(t.Context()))
	assert.Subset(t, describe(t, db, "tenant"), theirs, "after isolating")
}

// The script must stand alone, so it has a copy.
func TestUninstallRemovesTheReleasedLayoutAsIsolatingDoes(t *testing.T) {
	assert.Contains(t, uninstallScript(t), layout.RemoveReleased)
}
