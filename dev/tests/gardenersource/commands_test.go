package gardenersource

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestMigrateAndUninstall(t *testing.T) {
	t.Parallel()
	s := site{landscape.New(t, shoot("acme", "web")), t, pgtest.Empty(t)}
	const schemas = "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema|public)'"
	assert.Contains(t, run(t, 0, s.env(administrator, process.Env{"GARDENER_KUBECONFIG": ""}), "migrate"), "The collector fills it")
	assert.Equal(t, []string{"fleetview", "fleetview_river"}, s.rows(schemas))
	assert.Contains(t, run(t, 0, s.env(administrator), "migrate"), "Organizations: 1. Clusters: 1.")
	s.Garden.SetFault(landscape.GardenDown)
	assert.Contains(t, run(t, 0, s.env(administrator), "migrate"), "warning: the catalog is not synced")
	assert.Equal(t, []string{"acme/web"}, s.rows(liveClusters))

	script, err := os.ReadFile("../../../deploy/uninstall.sql")
	require.NoError(t, err)
	require.NoError(t, s.db.Exec(t.Context(), string(script)))
	assert.Empty(t, s.rows(schemas))
}

func TestEveryProcessRefusesADatabaseOfTheOtherSource(t *testing.T) {
	ours := newSite(t, shoot("acme", "web"))
	for source, s := range map[string]site{"fundament": ours, "gardener": {ours.Landscape, t, pgtest.New(t)}} {
		wrong := process.Env{"FLEET_SOURCE": source, "JWT_SECRET": secret, "LISTEN_ADDR": "127.0.0.1:0"}
		for _, c := range []struct {
			binary, role string
			args         []string
		}{
			{"collector", administrator, []string{"migrate"}}, {"collector", administrator, []string{"listing"}},
			{"collector", collector, []string{"run"}}, {"collector", collector, []string{"sync"}}, {"collector", collector, []string{"once"}},
			{"collector", collector, []string{"probe", "acme/web"}}, {"collector", collector, []string{"doctor"}},
			{"platform-admin-api", database.LoginStaffAPI, nil}, {"platform-public-api", database.LoginPublicAPI, nil},
		} {
			result := process.Exec(t, c.binary, s.env(c.role, wrong), c.args...)
			assert.NotZero(t, result.ExitCode, c)
			assert.Contains(t, result.Stdout+result.Stderr, "this process has FLEET_SOURCE="+source, c)
		}
		assert.Empty(t, s.rows(liveClusters))
	}

	fundaments := site{ours.Landscape, t, pgtest.Host(t)}
	assert.Contains(t, run(t, 1, fundaments.env(administrator), "migrate"), "tenant")
	assert.Empty(t, fundaments.rows("SELECT nspname FROM pg_namespace WHERE nspname = 'fleetview'"))
}

func TestTheOrganizationAPIRefusesThisSource(t *testing.T) {
	s := newSite(t)
	for _, source := range []string{"gardener", ""} {
		result := process.Exec(t, "organization-api",
			s.env(database.LoginTenantAPI, process.Env{"FLEET_SOURCE": source, "JWT_SECRET": secret, "PROMETHEUS_URL": "mock"}))
		assert.Equal(t, 1, result.ExitCode)
		assert.Contains(t, result.Stderr, "organization-api does not run with the source gardener")
	}
}

func TestProbeAndDoctor(t *testing.T) {
	broken := shoot("acme", "broken")
	broken.Fault = landscape.WrongPassword
	s := newSite(t, shoot("acme", "web", "shop"), broken)
	output := run(t, 0, s.env(collector), "probe", "acme/web")
	for _, want := range []string{`ok +Shoot +garden-of-acme/web`, `matched +general.*2 nodes`, `shop.*1 pods`} {
		assert.Regexp(t, want, output)
	}
	assert.NotContains(t, output, "unmatched")
	assert.Regexp(t, `FAIL +Auth`, run(t, 3, s.env(collector), "probe", broken.UID()))
	assert.Empty(t, s.rows(liveClusters), "probe stores nothing")

	run(t, 3, s.env(collector), "once")
	assert.NotRegexp(t, "(?i)fundament|reconcile", run(t, 0, s.env(collector), "doctor"))
	require.NoError(t, s.db.Exec(t.Context(), "GRANT SELECT ON fleetview.clusters TO "+database.LoginPublicAPI))
	s.Garden.SetFault(landscape.GardenForbidden)
	output = run(t, 3, s.env(collector), "doctor")
	assert.Contains(t, output, "FROM "+database.LoginPublicAPI)
	assert.Contains(t, output, "web.monitoring")
}

func TestMockModeStillFollowsTheGarden(t *testing.T) {
	web := shoot("acme", "web")
	s := newSite(t, web)
	assert.Regexp(t, `acme/web.*2/2.*mock`, run(t, 0, s.env(collector, process.Env{"PROMETHEUS_URL": "mock"}), "once"))
	assert.Zero(t, web.Queries())
	assert.Regexp(t, `acme/web.*2/2`, run(t, 0, s.env(collector, process.Env{"PROMETHEUS_URL": s.CentralURL}), "once"))
}
