package upgrade_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/release"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	secret   = "the secret of the upgrade tests"
	clusters = 12
)

// build gives the path of a deployable's binary.
type build func(t testing.TB, deployable string) string

func current(t testing.TB, deployable string) string {
	binary, err := process.Build(t.Context(), deployable)
	require.NoError(t, err)
	return binary
}

// site is a database that the last release has installed and filled.
type site struct {
	testfleet.Test
	t *testing.T
}

func newSite(t *testing.T, db *pgtest.DB) site {
	t.Helper()
	s := site{t: t}
	s.collector(release.Binary, 0, process.Env{"DATABASE_URL": db.AdminURL()}, "migrate")
	s.Test = testfleet.NewTest(t, db, clusters)
	s.admin(release.Binary, "listing", "org-1", "on")
	setVersion := func(i int, version string) {
		s.Landscape.Update(s.Shoots[i], func(shoot *landscape.Shoot) { shoot.Version = version })
	}
	setVersion(0, "1.30.1")
	setVersion(1, "1.31.1")
	s.collector(release.Binary, 0, s.env(database.RoleCollector), "once")
	// The second round leaves a resolved finding, a failure, a hibernated Shoot and one that is gone.
	setVersion(1, "1.33.1")
	s.Break(2, landscape.Unavailable)
	s.Landscape.Update(s.Shoots[3], func(shoot *landscape.Shoot) { shoot.Hibernated = true })
	s.Landscape.Update(s.Shoots[4], func(shoot *landscape.Shoot) { shoot.Health = "unhealthy" })
	s.Landscape.Remove(s.Shoots[5])
	s.collector(release.Binary, 3, s.env(database.RoleCollector), "once")
	return s
}

func (s site) env(role string) process.Env {
	return s.CollectorEnv(process.Env{"DATABASE_URL": s.Database.URL(role), "JWT_SECRET": secret})
}

func (s site) collector(of build, wantStatus int, env process.Env, args ...string) string {
	s.t.Helper()
	result, err := process.Run(s.t.Context(), of(s.t, "collector"), env, args...)
	require.NoError(s.t, err)
	require.Equal(s.t, wantStatus, result.ExitCode, "collector %v\n%s%s", args, result.Stdout, result.Stderr)
	return result.Stdout
}

func (s site) admin(of build, args ...string) string {
	s.t.Helper()
	return s.collector(of, 0, process.Env{"DATABASE_URL": s.Database.AdminURL()}, args...)
}

func (s site) serve(of build, deployable string, env process.Env, args ...string) *process.Process {
	s.t.Helper()
	running, err := process.StartService(s.t.Context(), of(s.t, deployable), env, args...)
	require.NoError(s.t, err)
	s.t.Cleanup(running.Kill)
	return running
}

// apis is the three APIs of one build.
type apis struct {
	site
	staff, public, tenants string
}

// start takes the logins in the order of database.Logins.
func (s site) start(of build, logins []string) apis {
	return apis{
		s, s.serve(of, "platform-admin-api", s.env(logins[1])).URL, s.serve(of, "platform-public-api", s.env(logins[2])).URL,
		s.serve(of, "organization-api", s.env(logins[3])).URL,
	}
}

func (a apis) call(url, token, body string) (answer map[string]any) {
	a.t.Helper()
	request, err := http.NewRequestWithContext(a.t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(a.t, err)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}, "Fun-Organization": {a.Organizations[0].ID.String()},
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(a.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(a.t, err)
	require.Equal(a.t, http.StatusOK, response.StatusCode, "%s: %s", url, text)
	require.NoError(a.t, json.Unmarshal(text, &answer))
	return answer
}

func (a apis) asStaff(method, body string) map[string]any {
	return a.call(a.staff+"/fleet.v1.FleetService/"+method, tokens.Staff(secret), body)
}

func (a apis) asTenant(method, body string) map[string]any {
	organization := a.Organizations[0]
	return a.call(a.tenants+"/organization.v1."+method, tokens.Tenant(secret, organization.Members[0].User, organization.ID), body)
}

// answers is all that the three say of the fleet, without what moves by itself and what this build adds.
func (a apis) answers() map[string]any {
	all := map[string]any{
		"summary":       a.asStaff("GetFleetSummary", "{}"),
		"organizations": a.asStaff("ListOrganizations", "{}"),
		"clusters":      a.asStaff("ListClusters", "{}"),
		"findings":      a.asStaff("ListDriftFindings", `{"includeResolved": true}`),
		"overview":      a.call(a.public+"/platform.v1.OverviewService/GetPlatformOverview", "", "{}"),
		"listing":       a.asTenant("PublicListingService/GetPublicListing", "{}"),
	}
	for i, cluster := range a.Clusters {
		id := `{"clusterId": "` + cluster.ID.String() + `"}`
		all[cluster.Name] = a.asStaff("GetCluster", id)
		if i < testfleet.ClustersPerOrganization {
			all[cluster.Name+", to its tenant"] = a.asTenant("ClusterService/GetCluster", id)
		}
	}
	eachObject(all, func(object map[string]any) {
		for _, key := range []string{
			"generatedAt", "ageSeconds", "catalogHeartbeat", "clustersNotMonitored", "notMonitored", "clustersNamespacesUnknown",
			"clustersNamespacesUnsearched", "clustersPodsUnknown", "clustersCapacityUnknown", "openFindingsUnowned", "unjudgedDifferences",
			"capacityUnknownReason", "nodesUnknownReason", "podsSourceReason",
			"cause", "owner", "causeDetail", "muted", "causes", "clustersMuted", "clustersUnsearched", "forcedUpgrades", "gardenGaps",
			"lastOperation", "conditions", "nodeFacts", "clustersUseUnknown", "growth", "clustersVersionUnknown",
		} {
			delete(object, key)
		}
		if object["region"] != nil {
			delete(object, "clustersUnmeasured")
		}
	})
	return all
}

func eachObject(value any, visit func(map[string]any)) {
	switch typed := value.(type) {
	case map[string]any:
		visit(typed)
		for _, inner := range typed {
			eachObject(inner, visit)
		}
	case []any:
		for _, inner := range typed {
			eachObject(inner, visit)
		}
	}
}

func TestADatabaseOfTheLastReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	for name, db := range map[string]*pgtest.DB{"its own tables": pgtest.Empty(t), "Fundament's": pgtest.Host(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, db)
			old := s.start(release.Binary, database.ServiceRoles())
			before := old.answers()
			require.Len(t, old.asStaff("ListDriftFindings", `{"includeResolved": true}`)["findings"], 3)
			const goneShoots = "SELECT count(deleted) FROM "
			require.Equal(t, 1, s.Count(goneShoots+"tenant.gardener_shoots"))

			s.admin(current, "migrate")
			assert.Equal(t, before, old.answers(), "the released services, which were running all along")
			assert.Equal(t, before, s.start(current, database.ServiceRoles()).answers(), "this build, with the released logins")
			assert.Equal(t, before, s.start(current, database.Logins()).answers(), "this build, with its own logins")
			s.admin(current, "migrate", "--isolated")
			assert.Equal(t, before, s.start(current, database.Logins()).answers(), "isolated")
			assert.Equal(t, 1, s.Count(goneShoots+"fleetview.gardener_shoots"))

			s.collector(current, 3, s.env(database.LoginCollector), "once")
			assert.Equal(t, 2, s.Count("SELECT count(*) FROM fleetview.drift_findings WHERE resolved IS NULL AND last_detected > first_detected"),
				"the open findings carry on, with their dates")
			assert.Equal(t, 3, s.Count("SELECT count(*) FROM fleetview.drift_findings"))
		})
	}
}

func TestTheLastReleaseRunsOnThisSchema(t *testing.T) {
	t.Parallel()
	s := newSite(t, pgtest.Host(t))
	require.NoError(t, s.Database.Exec(t.Context(), `CREATE VIEW public.report AS SELECT count(*) FROM tenant.cluster_snapshots;
		DO $$ BEGIN CREATE ROLE reporter; EXCEPTION WHEN duplicate_object THEN NULL; END $$;
		GRANT USAGE ON SCHEMA tenant TO reporter; GRANT SELECT (kind) ON tenant.drift_findings TO reporter`))
	env := s.env(database.RoleCollector)
	env["INVENTORY_INTERVAL"], env["RECONCILE_INTERVAL"] = "1s", "1s"
	s.Break(2, landscape.NoFault)
	collecting := s.serve(release.Binary, "collector", env, "run")
	s.Await("SELECT count(*) = $1 FROM tenant.cluster_snapshots WHERE observed > $2", clusters-2, time.Now())
	s.admin(current, "migrate")
	assert.Equal(t, clusters, s.Count("SELECT * FROM public.report"), "an operator's view")
	require.NoError(t, s.Database.Exec(t.Context(), "SET ROLE reporter; SELECT kind FROM tenant.drift_findings"), "an operator's grant")

	// No sync runs now, so the catalog lacks this cluster.
	added := &fundamentdb.Cluster{Name: "added", Pools: []*fundamentdb.Pool{{Name: "general"}}}
	require.NoError(t, fundamentdb.InsertClusters(t.Context(), s.Admin, s.Organizations[0].ID, added))
	stray := &landscape.Shoot{Namespace: "garden-org-0", Name: "by-hand"}
	require.NoError(t, s.Landscape.Add(&landscape.Shoot{Namespace: "garden-org-0", ClusterID: added.ID.String(), Version: "1.29.0"}, stray))
	s.AwaitRound(clusters - 1)
	s.Await("SELECT count(*) = 1 FROM tenant.drift_findings WHERE kind = 'shoot_unlabeled' AND last_detected > first_detected")
	require.NoError(t, collecting.Stop())

	assert.Contains(t, s.admin(release.Binary, "migrate"), "Nothing to do")
	s.admin(release.Binary, "listing", "org-0", "on")
	s.collector(release.Binary, 0, env, "probe", "org-0/added")
	old := s.start(release.Binary, database.ServiceRoles())
	assert.Len(t, old.asStaff("ListClusters", "{}")["clusters"], clusters+1)
	assert.Equal(t, true, old.asTenant("PublicListingService/GetPublicListing", "{}")["listed"])
	old.asTenant("PublicListingService/SetPublicListing", `{"listed": false}`)
	assert.Contains(t, s.admin(current, "listing"), "1 of 2 organizations")

	// And forward again, at intervals that nothing outlives between the two readings.
	// The stray Shoot goes first, since only this build would name its organization.
	env = s.env(database.RoleCollector)
	s.Landscape.Remove(stray)
	s.collector(current, 3, env, "once")
	assert.Equal(t, 1, s.Count("SELECT count(resolved) FROM tenant.drift_findings WHERE kind = 'shoot_unlabeled'"))
	assert.Equal(t, old.answers(), s.start(current, database.ServiceRoles()).answers())
	s.collector(current, 0, env, "doctor")

	// What is new works with the released logins too.
	assert.Zero(t, s.Count(`SELECT count(*) FROM pg_class c, pg_roles r
		WHERE c.relnamespace = 'fleetview'::regnamespace AND c.relrowsecurity AND r.rolname IN ('`+strings.Join(database.ServiceRoles(), "', '")+`')
		  AND has_any_column_privilege(r.oid, c.oid, 'SELECT') AND NOT EXISTS (SELECT FROM pg_policy p WHERE p.polrelid = c.oid AND r.oid = ANY (p.polroles))`),
		"a grant without a policy shows no row")
	env["HISTORY_BACKFILL"] = "2h"
	s.collector(current, 0, env, "history", "--cluster", "org-0/cluster-0")
	assert.Positive(t, s.Count("SELECT count(*) FROM fleetview.hours"))
}

func TestARollbackLeavesNoClusterWaitingInAQueue(t *testing.T) {
	t.Parallel()
	s := newSite(t, pgtest.Host(t))
	s.admin(current, "migrate")
	env := s.env(database.RoleCollector)
	env["INVENTORY_INTERVAL"], env["INVENTORY_TIMEOUT"], env["INVENTORY_WORKERS"] = "1s", "1h", "4"
	// One has timed out before, so it is queued as slow. The others are moved there.
	_, err := s.Admin.Exec(t.Context(), "UPDATE fleetview.cluster_snapshots SET last_error_kind = 'timeout' WHERE cluster_id = $1", s.Clusters[2].ID)
	require.NoError(t, err)
	slow := []int{2, 6, 7, 8}
	for _, i := range slow {
		s.Break(i, landscape.Hang)
	}
	collecting := s.serve(current, "collector", env, "run")
	s.Await("SELECT count(*) = $1 FROM fleetview_river.river_job WHERE queue = 'inventory_slow'", len(slow))
	collecting.Kill()

	for _, i := range slow {
		s.Break(i, landscape.NoFault)
	}
	env["INVENTORY_TIMEOUT"] = "10s"
	since := time.Now()
	s.serve(release.Binary, "collector", env, "run")
	s.Await("SELECT count(*) = $1 FROM tenant.cluster_snapshots WHERE observed > $2", clusters-2, since)
}
