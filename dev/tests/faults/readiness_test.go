package faults_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tcprelay"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func (p platform) awaitReadiness(service *process.Process, want int) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(c *assert.CollectT) {
		status, _ := p.send(c, http.MethodGet, service.URL+"/readyz", "", "")
		assert.Equal(c, want, status)
	}, testfleet.WaitTimeout, 100*time.Millisecond)
}

func (p platform) awaitMetric(service *process.Process, series string, want float64) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(c *assert.CollectT) {
		got, found := testfleet.Metrics(c, service)[series]
		assert.True(c, found && got == want, "%s is %v", series, got)
	}, testfleet.WaitTimeout, 100*time.Millisecond)
}

func (p platform) queries() (total int64) {
	for _, shoot := range p.Shoots {
		total += shoot.Queries()
	}
	return total
}

func TestACollectorLeavesAStandbyByItself(t *testing.T) {
	t.Parallel()
	primary, db := ownServer(t)
	p := platform{Test: testfleet.NewTest(t, db, platformClusters), t: t}
	standby, err := postgres.Start(t.Context(), postgres.Options{StandbyOf: primary})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, standby.Close()) })
	standbyAddress := postgres.Database(standby.URL).Address()
	address := tcprelay.New(t, standbyAddress)
	env := p.CollectorEnv(process.Env{"INVENTORY_INTERVAL": "2s", "INVENTORY_TIMEOUT": "10s", "DATABASE_URL": db.At(address.Address).URL(database.LoginCollector)})
	collector, sync := process.Serve(t, "collector", env, "run"), process.Serve(t, "collector", env, "sync")

	// First it starts on the standby, and then it is sent there while it works. Connections to the standby are never cut.
	for range 2 {
		p.awaitReadiness(collector, http.StatusServiceUnavailable)
		p.awaitReadiness(sync, http.StatusServiceUnavailable)
		p.awaitMetric(collector, "fleetview_collector_ready", 0)
		address.Point(db.Address())
		p.awaitReadiness(collector, http.StatusOK)
		p.awaitReadiness(sync, http.StatusOK)
		p.AwaitRound(platformClusters)
		address.Cut()
		address.Point(standbyAddress)
	}
}

func TestACollectorThatCannotWriteTakesNoWorkAndSaysSo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ spoil, fix, fault string }{
		"a grant is missing": {
			"REVOKE UPDATE ON fleetview.cluster_snapshots FROM fleetview_collector", "GRANT UPDATE ON fleetview.cluster_snapshots TO fleetview_collector",
			"may not write fleetview.cluster_snapshots",
		},
		// As when a provider finds the disk full. Sessions that are open stay open.
		"the server turns read-only": {
			"ALTER SYSTEM SET default_transaction_read_only = on", "ALTER SYSTEM RESET default_transaction_read_only", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, db := ownServer(t)
			p := startPlatform(t, db)
			change := func(statement string) {
				require.NoError(t, db.Exec(t.Context(), statement))
				require.NoError(t, db.Exec(t.Context(), "SELECT pg_reload_conf()"))
			}
			change(c.spoil)
			p.awaitReadiness(p.collector, http.StatusServiceUnavailable)
			p.awaitMetric(p.collector, "fleetview_collector_ready", 0)
			if c.fault != "" {
				p.awaitFault(c.fault)
			}
			p.awaitReadiness(p.staff, http.StatusOK)
			before := p.queries()
			time.Sleep(5 * time.Second) // two intervals
			assert.LessOrEqual(t, p.queries()-before, int64(platformClusters), "no more than were under way")

			change(c.fix)
			db.Admin.Reset()
			p.awaitRecovery()
			p.Await("SELECT count(fault) = 0 FROM fleetview.worker_heartbeats")
		})
	}
}

func (p platform) awaitFault(want string) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(c *assert.CollectT) {
		_, summary := p.send(c, http.MethodPost, p.staff.URL+"/fleet.v1.FleetService/GetFleetSummary", tokens.Staff(secret), "{}")
		assert.Regexp(c, `"fault": ?"[^"]*`+want, summary)
		_, page := p.send(c, http.MethodGet, p.staff.URL+"/platform", tokens.Staff(secret), "")
		assert.Regexp(c, `(?s)cannot record its results.*`+want, page)
	}, testfleet.WaitTimeout, 200*time.Millisecond)
}

func TestAFailureThatCannotBeRecordedBacksOffAndShows(t *testing.T) {
	t.Parallel()
	p := startPlatform(t, pgtest.New(t))
	require.NoError(t, p.Database.Exec(t.Context(), `
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'the disk is full'; END$$;
		CREATE TRIGGER refuse BEFORE INSERT ON fleetview.cluster_snapshots FOR EACH ROW EXECUTE FUNCTION refuse()`))
	before, since := p.queries(), time.Now()
	p.awaitFault("the disk is full")
	p.awaitMetric(p.collector, `fleetview_heartbeat_fault{worker="inventory"}`, 1)
	p.Await("SELECT count(*) = $1 FROM fleetview_river.river_job WHERE (metadata -> 'unrecorded' ->> 'attempts')::integer >= 3", platformClusters)
	assert.LessOrEqual(t, p.queries()-before, platformClusters*int64(2+time.Since(since)/(5*time.Second)), "at least 5 seconds lie between two attempts")

	require.NoError(t, p.Database.Exec(t.Context(), "DROP FUNCTION refuse CASCADE"))
	p.awaitRecovery()
	p.awaitMetric(p.collector, `fleetview_heartbeat_fault{worker="inventory"}`, 0)
}

func TestAReplicaThatHasNeverListedTheGardenTakesNoWork(t *testing.T) {
	t.Parallel()
	p := startPlatform(t, pgtest.New(t))
	p.Landscape.Garden.SetFault(landscape.GardenDown)
	second, tenants := p.startCollector(), p.startTenantAPI()
	for range 3 {
		p.AwaitRound(platformClusters)
	}
	p.awaitReadiness(p.collector, http.StatusOK)
	p.awaitReadiness(second, http.StatusServiceUnavailable)
	p.awaitReadiness(tenants, http.StatusServiceUnavailable)
	assert.NotContains(t, second.Output(), `"working"`)
	assert.Zero(t, testfleet.Metrics(t, second)["fleetview_collection_duration_seconds_count"])

	p.Landscape.Garden.SetFault(landscape.GardenWorks)
	p.awaitReadiness(tenants, http.StatusOK)
	p.awaitMetric(second, "fleetview_collector_ready", 1)
}

func TestReadinessDoesNotQueueBehindUsers(t *testing.T) {
	t.Parallel()
	p := startPlatform(t, pgtest.New(t))
	lock, err := p.Admin.Begin(t.Context())
	require.NoError(t, err)
	defer func() { require.NoError(t, lock.Rollback(context.Background())) }()
	_, err = lock.Exec(t.Context(), "LOCK fleetview.clusters, tenant.organizations, tenant.organizations_users")
	require.NoError(t, err)

	for range 20 {
		// Each is of another organization, since one may take only a part of the pool.
		organization := uuid.New()
		for url, token := range map[string]string{
			p.staff.URL + "/fleet.v1.FleetService/GetFleetSummary":            tokens.Staff(secret),
			p.public.URL + "/platform.v1.OverviewService/GetPlatformOverview": "",
			p.tenants.URL + "/organization.v1.ClusterService/ListClusters":    tokens.Tenant(secret, uuid.New(), organization),
		} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader("{}"))
			require.NoError(t, err)
			request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}, "Fun-Organization": {organization.String()}}
			go func() {
				if response, err := http.DefaultClient.Do(request); err == nil {
					_ = response.Body.Close()
				}
			}()
		}
	}
	p.Await(`SELECT count(*) = 16 FROM pg_stat_activity
		WHERE datname = current_database() AND wait_event_type = 'Lock' AND usename IN ('fleetview_staff_api', 'fleetview_tenant_api')`)
	p.assertAll(t, "/readyz", http.StatusOK)
}
