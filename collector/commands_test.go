package main_test

import (
	"encoding/json"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// run runs the real binary, and returns all that it printed.
func run(t *testing.T, wantStatus int, env process.Env, args ...string) string {
	t.Helper()
	result := process.Exec(t, "collector", env, args...)
	require.Equal(t, wantStatus, result.ExitCode, "collector %v\n%s%s", args, result.Stdout, result.Stderr)
	return result.Stdout + result.Stderr
}

func TestFromAnEmptyDatabaseToMockNumbers(t *testing.T) {
	t.Parallel()
	db := pgtest.Empty(t)
	admin := process.Env{"DATABASE_URL": db.AdminURL()}
	mock := process.Env{"DATABASE_URL": db.URL(database.LoginCollector), "PROMETHEUS_URL": " mock "}
	assert.Contains(t, run(t, 0, admin, "migrate", "--dry-run"), "nothing was changed")
	for _, command := range []string{"once", "run", "sync"} {
		assert.Contains(t, run(t, 1, mock, command), "run `collector migrate`")
	}
	assert.Contains(t, run(t, 3, mock, "doctor"), "Run `collector migrate`")
	assert.Contains(t, run(t, 1, mock, "migrate"), "lacks membership in fun_owner")

	assert.Contains(t, run(t, 0, admin, "migrate"), "The services log in as fleetview_collector")
	require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin, &fundamentdb.Organization{Name: "acme", Clusters: []*fundamentdb.Cluster{
		{Name: "web\x1b[2J", Pools: []*fundamentdb.Pool{{Name: "general", Min: 4}}},
	}}))
	output := run(t, 0, mock, "once")
	assert.Regexp(t, `acme/web.*4/4 +0 +mock`, output)
	assert.NotContains(t, output, "\x1b")
	var beats string
	require.NoError(t, db.Admin.QueryRow(t.Context(), "SELECT string_agg((name, interval_seconds, mock)::text, '' ORDER BY name) FROM fleetview.worker_heartbeats").Scan(&beats))
	assert.Equal(t, "(catalog,10,f)(inventory,900,t)", beats)
}

func TestOnce(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 3)
	env := f.CollectorEnv(nil)
	leftOut := &fundamentdb.Cluster{Name: "new", Status: "progressing"}
	require.NoError(t, fundamentdb.InsertClusters(t.Context(), f.Admin, f.Organizations[0].ID, leftOut, &fundamentdb.Cluster{Name: "old", Deleted: true}))
	require.NoError(t, fundamentdb.InsertClusters(t.Context(), f.Admin, uuid.MustParse("019b4000-0000-7000-8000-000000000000"), &fundamentdb.Cluster{Name: "own"}))
	require.NoError(t, fundamentdb.Insert(t.Context(), f.Admin, &fundamentdb.Organization{Name: "gone", Deleted: true, Clusters: []*fundamentdb.Cluster{{Name: "web"}}}))
	const inventoryBeats = "SELECT count(*) FROM fleetview.worker_heartbeats WHERE name = 'inventory'"

	f.Break(1, landscape.Unavailable)
	assert.Contains(t, run(t, 3, env, "once", "--cluster", f.Clusters[1].ID.String()), "unreachable (1)")
	assert.Contains(t, run(t, 1, env, "once", "--cluster", leftOut.ID.String()), "is not collected: its status is provisioning")
	assert.Contains(t, run(t, 1, env, "once", "--cluster", uuid.NewString()), "no live cluster")
	f.Break(1, landscape.NoFault)
	assert.Contains(t, run(t, 0, env, "once", "--failing"), "1 collected")
	assert.Zero(t, f.Count(inventoryBeats), "a part of a round is no heartbeat")

	f.Break(2, landscape.HTML)
	var report struct {
		Collected      int            `json:"collected"`
		FailuresByKind map[string]int `json:"failures_by_kind"`
		Reconcile      map[string]int `json:"reconcile"`
		Clusters       []struct{ Nodes *int }
	}
	require.NoError(t, json.Unmarshal([]byte(run(t, 3, env, "once", "--output", "json")), &report))
	assert.Equal(t, 2, report.Collected)
	assert.Equal(t, map[string]int{"bad_response": 1}, report.FailuresByKind)
	assert.Equal(t, map[string]int{"shoots": 3, "open_findings": 0, "unjudged_differences": 1}, report.Reconcile, "the new cluster has no Shoot yet")
	assert.Equal(t, []struct{ Nodes *int }{{new(10)}, {new(10)}, {nil}}, report.Clusters)
	assert.Equal(t, 1, f.Count(inventoryBeats))
	assert.Equal(t, 3, f.Count("SELECT count(*) FROM fleetview.cluster_snapshots"))

	assert.Contains(t, run(t, 0, f.CollectorEnv(process.Env{"PROMETHEUS_URL": f.Landscape.CentralURL + "/"}), "once"), "3 collected")
	f.Landscape.Garden.SetFault(landscape.GardenDown)
	output := run(t, 3, env, "once")
	assert.Contains(t, output, "garden (3)")
	assert.Contains(t, output, "Reconcile failed")
}

func TestProbeNamesTheFailingStepAndStoresNothing(t *testing.T) {
	t.Parallel()
	breakages := map[string]func(*landscape.Shoot){
		"Shoot":   func(s *landscape.Shoot) { s.ClusterID = "" },
		"Secret":  func(s *landscape.Shoot) { s.NoSecret = true },
		"URL":     func(s *landscape.Shoot) { s.SecretURL = "http://127.0.0.1" },
		"Request": func(s *landscape.Shoot) { s.Fault = landscape.Unavailable },
		"TLS":     func(s *landscape.Shoot) { s.Fault = landscape.ForeignCA },
		"Auth":    func(s *landscape.Shoot) { s.Fault = landscape.WrongPassword },
		"Answer":  func(s *landscape.Shoot) { s.Fault = landscape.HTML },
		"Jobs":    func(s *landscape.Shoot) { s.KubeState = landscape.Down },
	}
	f := testfleet.NewTest(t, pgtest.New(t), len(breakages)+1)
	i := 0
	for step, breakage := range breakages {
		i++
		f.Landscape.Update(f.Shoots[i], breakage)
		assert.Regexp(t, `FAIL +`+step+` .*\n +What to do: \w`, run(t, 3, f.CollectorEnv(nil), "probe", f.Clusters[i].ID.String()))
	}

	f.Landscape.Update(f.Shoots[0], func(s *landscape.Shoot) { s.Nodes[0].Pool = "by-hand" })
	output := run(t, 0, f.CollectorEnv(nil), "probe", "org-0/cluster-0")
	for _, want := range []string{
		`ok +TLS`, `ok +Auth`, `Pod source +tenant-metrics`, `matched +general \(genee16d\): 6 nodes`, `unmatched +worker "by-hand": 1 nodes`,
		`matched +project-0/namespace-0`, `unmatched +kube-system: 10 pods`,
	} {
		assert.Regexp(t, want, output)
	}
	_, password, _ := f.Shoots[0].Credentials()
	assert.NotContains(t, output, password)
	assert.Zero(t, f.Count("SELECT (SELECT count(*) FROM fleetview.cluster_snapshots) + (SELECT count(*) FROM fleetview.worker_heartbeats) + (SELECT count(*) FROM fleetview.clusters)"))
}

func TestListing(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.MigratedHost(t), 11)
	admin := process.Env{"DATABASE_URL": f.Database.AdminURL()}
	assert.Contains(t, run(t, 0, admin, "listing"), "0 of 2 organizations")
	run(t, 0, admin, "listing", "org-1", "on")
	assert.Regexp(t, `org-0 +off.*\norg-1 +on`, run(t, 0, admin, "listing"))
	run(t, 0, admin, "listing", f.Organizations[1].ID.String(), "off")

	assert.Contains(t, run(t, 1, admin, "listing", "system", "on"), "no live tenant organization")
	assert.Contains(t, run(t, 1, admin, "listing", "org-1", "yes"), "on or off")
	assert.Contains(t, run(t, 1, f.CollectorEnv(nil), "listing", "org-1", "on"), "administrator")
	assert.Zero(t, f.Count("SELECT count(*) FROM fleetview.listings WHERE listed"))
}

func TestBadInputIsNamed(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 0)
	for name, value := range map[string]string{
		"DATABASE_URL":             "postgres://me:hunter2@127.0.0.1:port/db",
		"INVENTORY_INTERVAL":       "15",
		"INVENTORY_TIMEOUT":        "500ms",
		"INVENTORY_WORKERS":        "0",
		"CATALOG_INTERVAL":         "0s",
		"RECONCILE_INTERVAL":       "often",
		"GARDENER_KUBECONFIG":      "missing.yaml",
		"GARDEN_NAMESPACES":        "Not A Namespace",
		"PROMETHEUS_URL":           "https://me:hunter2@thanos.test",
		"PROMETHEUS_CLUSTER_LABEL": `a="b"`,
		"PROMETHEUS_HTTP_CONFIG":   "unused.yaml",
		"PROMETHEUS_CA_FILE":       f.Landscape.Kubeconfig,
		"PROMETHEUS_ALLOWED_HOSTS": "*.example.com",
	} {
		output := run(t, 1, f.CollectorEnv(process.Env{name: value}), "once")
		assert.Contains(t, output, name)
		assert.NotContains(t, output, "hunter2")
		assert.Contains(t, run(t, 0, nil, "--help"), name)
	}
	for _, args := range [][]string{{}, {"collect"}, {"once", "--output", "yaml"}, {"once", "--cluster", ""}, {"once", "web"}, {"probe"}} {
		assert.Contains(t, run(t, 1, f.CollectorEnv(nil), args...), "Usage: collector")
	}
}

func TestByDefaultOnlyTheSeedsIngressDomainsAreAsked(t *testing.T) {
	t.Parallel()
	f := testfleet.NewTest(t, pgtest.New(t), 1)
	shoot, env := f.Shoots[0], f.CollectorEnv(nil)
	require.NotContains(t, env, "PROMETHEUS_ALLOWED_HOSTS")
	f.Landscape.SetIngressDomain(shoot.Seed, "ingress.seed.example.com")
	assert.Contains(t, run(t, 3, env, "once"), "refused_url (1)")
	assert.Regexp(t, `FAIL +URL +refused_url: "127.0.0.1" is in the ingress domain of no Seed`, run(t, 3, env, "probe", "org-0/cluster-0"))
	assert.Regexp(t, `ok +Allowed hosts`, run(t, 0, env, "doctor"))

	f.Landscape.Garden.SetFault(landscape.GardenOfFirstRelease)
	assert.Regexp(t, `Seeds cannot be read.*PROMETHEUS_ALLOWED_HOSTS`, run(t, 3, env, "once", "--output", "json"))
	assert.Regexp(t, `FAIL +URL .*Seeds cannot be read.*PROMETHEUS_ALLOWED_HOSTS`, run(t, 3, env, "probe", "org-0/cluster-0"))
	assert.Regexp(t, `FAIL +Allowed hosts .*list seeds.*\n.*PROMETHEUS_ALLOWED_HOSTS`, run(t, 3, env, "doctor"))
	assert.Zero(t, shoot.Queries())

	env["PROMETHEUS_ALLOWED_HOSTS"] = "127.0.0.1"
	assert.Contains(t, run(t, 0, env, "once"), "1 collected")
	run(t, 0, env, "doctor")
}
