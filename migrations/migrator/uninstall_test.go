package migrator_test

import (
	"os"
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

func TestUninstallStopsAtSomebodyElsesView(t *testing.T) {
	t.Parallel()
	for _, table := range []string{"tenant.cluster_snapshots", "fleetview.clusters"} {
		db := pgtest.ReleasedHost(t)
		require.NoError(t, db.Exec(t.Context(), "CREATE VIEW public.report AS SELECT count(*) FROM "+table))
		before := everything(t, db)
		require.ErrorContains(t, db.Exec(t.Context(), uninstallScript(t)), "depend")
		assert.Equal(t, before, everything(t, db))
	}
}

// The script must stand alone, so it has a copy.
func TestUninstallRemovesTheReleasedLayoutAsIsolatingDoes(t *testing.T) {
	assert.Contains(t, uninstallScript(t), layout.RemoveReleased)
}
