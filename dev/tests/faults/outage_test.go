package faults_test

import (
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
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const (
	secret           = "the secret of this test, long enough for HS256"
	platformClusters = 6
)

// platform is the collector and the three APIs.
type platform struct {
	testfleet.Test
	t                                 *testing.T
	collector, staff, public, tenants *process.Process
}

func startPlatform(t *testing.T, db *pgtest.DB) platform {
	t.Helper()
	p := platform{Test: testfleet.NewTest(t, db, platformClusters), t: t}
	p.collector, p.tenants = p.startCollector(), p.startTenantAPI()
	p.staff = process.Serve(t, "platform-admin-api", process.Env{"DATABASE_URL": db.URL(database.LoginStaffAPI), "JWT_SECRET": secret})
	p.public = process.Serve(t, "platform-public-api", process.Env{"DATABASE_URL": db.URL(database.LoginPublicAPI)})
	p.AwaitRound(platformClusters)
	p.awaitReconcile()
	return p
}

func (p platform) startCollector() *process.Process {
	return process.Serve(p.t, "collector", p.CollectorEnv(process.Env{"INVENTORY_INTERVAL": "2s", "RECONCILE_INTERVAL": "1s", "INVENTORY_TIMEOUT": "10s"}), "run")
}

func (p platform) startTenantAPI() *process.Process {
	return process.Serve(p.t, "organization-api", process.Env{
		"DATABASE_URL": p.Database.URL(database.LoginTenantAPI), "JWT_SECRET": secret, "GARDENER_KUBECONFIG": p.Landscape.Kubeconfig,
	})
}

func (p platform) awaitReconcile() {
	p.Await("SELECT count(*) = 1 FROM fleetview.worker_heartbeats WHERE name = 'reconcile' AND beat > $1", time.Now())
}

func (p platform) send(t require.TestingT, method, url, token, body string) (int, string) {
	request, err := http.NewRequestWithContext(p.t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}, "Fun-Organization": {p.Organizations[0].ID.String()},
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(answer)
}

func (p platform) assertAll(t require.TestingT, path string, want int) {
	for _, service := range []*process.Process{p.collector, p.staff, p.public, p.tenants} {
		status, _ := p.send(t, http.MethodGet, service.URL+path, "", "")
		assert.Equal(t, want, status, path)
	}
}

// awaitRecovery waits until every process does its job again, also for a cluster that is added now.
func (p platform) awaitRecovery() {
	organization, added := p.Organizations[0], &fundamentdb.Cluster{Name: "added"}
	require.NoError(p.t, fundamentdb.InsertClusters(p.t.Context(), p.Admin, organization.ID, added))
	shoot := *landscape.ShootFor(organization, p.Clusters[0], 1)
	shoot.Name, shoot.ClusterID = "added", added.ID.String()
	require.NoError(p.t, p.Landscape.Add(&shoot))
	p.AwaitRound(platformClusters + 1)
	p.awaitReconcile()

	require.EventuallyWithT(p.t, func(c *assert.CollectT) {
		p.assertAll(c, "/readyz", http.StatusOK)
		_, summary := p.send(c, http.MethodPost, p.staff.URL+"/fleet.v1.FleetService/GetFleetSummary", tokens.Staff(secret), "{}")
		assert.Regexp(c, `"nodes": ?"?70\b`, summary)
		status, _ := p.send(c, http.MethodPost, p.public.URL+"/platform.v1.OverviewService/GetPlatformOverview", "", "{}")
		assert.Equal(c, http.StatusOK, status)
		_, metrics := p.send(c, http.MethodPost, p.tenants.URL+"/organization.v1.MetricsService/GetClusterWorkloadMetrics",
			tokens.Tenant(secret, organization.Members[0].User, organization.ID), `{"clusterId":"`+added.ID.String()+`"}`)
		assert.Contains(c, metrics, shoot.Nodes[0].Name)
	}, testfleet.WaitTimeout, 100*time.Millisecond)
	assert.Zero(p.t, p.Count("SELECT count(*) FROM fleetview.drift_findings"), "no drift is invented")
	assert.Zero(p.t, p.Count("SELECT count(deleted) FROM fleetview.gardener_shoots"))
}

// ownServer is for a test that does something to the whole server.
func ownServer(t *testing.T) (*postgres.Server, *pgtest.DB) {
	t.Helper()
	server, err := postgres.Start(t.Context(), postgres.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	created, err := server.NewDatabase(t.Context(), "fleet", fleet.Fundament)
	require.NoError(t, err)
	admin, err := database.Connect(t.Context(), created.AdminURL(), database.Options{MaxConns: 1})
	require.NoError(t, err)
	t.Cleanup(admin.Close)
	return server, &pgtest.DB{Database: created, Admin: admin}
}

func TestPostgresRestarts(t *testing.T) {
	t.Parallel()
	server, db := ownServer(t)
	p := startPlatform(t, db)

	server.Pause()
	// Long enough for River's leader to lose its lease.
	for ends := time.Now().Add(20 * time.Second); time.Now().Before(ends); time.Sleep(time.Second) {
		p.assertAll(t, "/livez", http.StatusOK)
		p.assertAll(t, "/readyz", http.StatusServiceUnavailable)
	}
	require.NoError(t, server.Resume(t.Context()))
	db.Admin.Reset()
	p.awaitRecovery()
}

func TestTheGardenMisbehaves(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]landscape.GardenFault{
		"429": landscape.GardenThrottled, "410": landscape.GardenExpired, "503": landscape.GardenDown, "no answer": landscape.GardenSilent,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := startPlatform(t, pgtest.New(t))
			p.Landscape.Garden.LimitPages(2)
			p.Landscape.Garden.SetFault(fault)
			began := time.Now()
			require.Eventually(t, func() bool {
				return testfleet.Metrics(t, p.collector)[`fleetview_reconciles_total{outcome="failed"}`] > 0
			}, testfleet.WaitTimeout, 200*time.Millisecond)

			p.AwaitRound(platformClusters) // on the cached Shoots and credentials
			p.assertAll(t, "/livez", http.StatusOK)
			assert.Zero(t, p.Count("SELECT count(*) FROM fleetview.worker_heartbeats WHERE name = 'reconcile' AND beat > $1", began))
			p.Landscape.Garden.SetFault(landscape.GardenWorks)
			p.awaitRecovery()
		})
	}
}
