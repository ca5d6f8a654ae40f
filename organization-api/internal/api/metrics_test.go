package api_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

var namespaceFields = []string{"namespace", "pods", "cpuCores", "memoryGib", "cpuRequests", "cpuLimits",
	"memoryRequestsGib", "memoryLimitsGib", "networkReceiveMbS", "networkTransmitMbS"}

// totals is for as many of the fixture's clusters as are named.
func totals(cpu, memory, pods float64, clusters int) string {
	return fmt.Sprintf(`{"cpu": {"used": %g, "total": %d, "unit": "cores"}, "memory": {"used": %g, "total": %d, "unit": "GiB"},
		"pods": {"used": %g, "total": %d, "unit": "pods"}}`, cpu, 8*clusters, memory, 32*clusters, pods, 220*clusters)
}

// flat returns each series' one value, or "-" for a series without samples. ids asks for eight.
func flat(t *testing.T, series answer) (values []string) {
	t.Helper()
	for _, name := range []string{"cpuCores", "memoryGib", "podCount", "networkReceiveMbS", "networkTransmitMbS"} {
		samples := series.rows(name, "value")
		if samples == nil {
			samples = []string{"-"}
		} else {
			assert.Len(t, samples, 8, name)
		}
		values = append(values, slices.Compact(samples)...)
	}
	return values
}

func reasons(a answer) []string { return a.rows("unavailable", "reason", "job", "measures") }

func TestEachScopeWithTenantMetrics(t *testing.T) {
	t.Parallel()
	for _, mode := range []gardenconn.Mode{gardenconn.PerShoot, central} {
		w := newWorld(t).start(mode)
		body := ids(w.web.ID, w.shop.ID)
		for scope, want := range map[string]struct {
			totals     string
			series     []string
			namespaces int
		}{
			"Cluster": {totals(2, 8, 8, 1), []string{"2", "8", "8", "0.14", "0.07"}, 6},
			"Org":     {totals(2, 8, 8, 1), []string{"2", "8", "8", "0.14", "0.07"}, 6},
			"Project": {totals(0.375, 0.375, 3, 1), []string{"0.375", "0.375", "3", "0.06", "0.03"}, 2},
		} {
			pushed := w.get("Stream"+scope+"WorkloadMetrics", body)
			for _, now := range []answer{w.get("Get"+scope+"WorkloadMetrics", body), pushed} {
				assert.JSONEq(t, want.totals, now.field("totals"), scope)
				assert.Len(t, now.rows("namespaces", "namespace"), want.namespaces, scope)
				assert.Equal(t, "false", now.field("metricsUnavailable"), scope)
				assert.Empty(t, reasons(now), scope)
				assert.Equal(t, scope == "Cluster", now.field("nodes") != "", scope)
				assert.Equal(t, scope == "Org", now.field("clusters") != "", scope)
			}
			assert.NotEmpty(t, pushed.field("refreshedAt"))
			for _, series := range []answer{w.get("Get"+scope+"WorkloadTimeSeries", body), pushed.child("timeSeries")} {
				assert.Equal(t, want.series, flat(t, series), scope)
				assert.Equal(t, `["tenant-metrics"]`, series.field("podsSources"))
			}
		}
		assert.Equal(t, []string{
			"tnt-webshop--api 1 0.125 0.125 0.25 0.5 0.25 0.5 0.02 0.01",
			"webshopedbea-frontend 2 0.25 0.25 0.5 1 0.5 1 0.04 0.02",
		}, w.get("GetProjectWorkloadMetrics", body).rows("namespaces", namespaceFields...))
		assert.Equal(t, []string{
			"a {used:1,total:4,unit:cores} {used:4,total:16,unit:GiB} {used:2,total:110,unit:pods}",
			"b {used:1,total:4,unit:cores} {used:4,total:16,unit:GiB} {used:5,total:110,unit:pods}",
		}, w.get("GetClusterWorkloadMetrics", body).rows("nodes", "node", "cpu", "memory", "pods"))
	}
}

func TestStockGardenerKnowsTheClusterButNoNamespace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stock(w.shoots[0])
	w.start(gardenconn.PerShoot)
	body := ids(w.web.ID, w.shop.ID)

	cluster := w.get("GetClusterWorkloadMetrics", body)
	assert.JSONEq(t, totals(2, 8, 7, 1), cluster.field("totals"))
	assert.Equal(t, []string{`"kubelet"`, "false", ""}, []string{cluster.field("podsSource"), cluster.field("metricsUnavailable"), cluster.field("namespaces")})
	assert.Equal(t, []string{
		"JOB_MISSING tenant-cadvisor [NETWORK,NAMESPACE_USAGE]", "JOB_MISSING tenant-metrics [NAMESPACE_PODS,NAMESPACE_REQUESTS]",
	}, reasons(cluster))
	assert.Equal(t, []string{"2", "8", "7", "0.14", "0.07"}, flat(t, w.get("GetClusterWorkloadTimeSeries", body)))

	project := w.get("GetProjectWorkloadMetrics", body)
	assert.Equal(t, []string{"true", "", ""}, []string{project.field("metricsUnavailable"), project.field("totals"), project.field("namespaces")})
	series := w.get("GetProjectWorkloadTimeSeries", body)
	assert.Equal(t, []string{"-", "-", "-", "-", "-"}, flat(t, series))
	assert.Equal(t, []string{"JOB_MISSING tenant-cadvisor [CPU,MEMORY,NETWORK]", "JOB_MISSING tenant-metrics [PODS]"}, reasons(series))
}

func TestAnOrganizationIsServedAroundItsFailingClusters(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addCluster("stock", stock)
	w.addCluster("asleep", func(s *landscape.Shoot) { s.Hibernated = true })
	w.addCluster("broken", func(s *landscape.Shoot) { s.Fault = landscape.BinaryError })
	w.addCluster("closed", func(s *landscape.Shoot) { s.Fault = landscape.Unreachable })
	w.addCluster("coming", stock).Status = "progressing"
	w.addCluster("deleted", stock).Deleted = true
	w.addCluster("shootless", func(s *landscape.Shoot) { s.ClusterID = "" })
	w.start(gardenconn.PerShoot)

	now, series := w.get("GetOrgWorkloadMetrics", `{}`), w.get("GetOrgWorkloadTimeSeries", `{"stepSeconds": 86400}`)
	assert.JSONEq(t, totals(4, 16, 15, 2), now.field("totals"))
	assert.Equal(t, []string{
		"asleep true -", "broken true -", "closed true -", "coming true -", "shootless true -", "stock false kubelet", "web false tenant-metrics",
	}, now.rows("clusters", "clusterName", "metricsUnavailable", "podsSource"))
	assert.Equal(t, []string{"4", "16", "15", "0.28", "0.14"}, flat(t, series))
	for _, a := range []answer{now, series} {
		assert.Equal(t, []string{"HIBERNATED", "UNREACHABLE", "UNREACHABLE", "NOT_READY", "UNREACHABLE"}, a.rows("unavailable", "reason")[:5])
		assert.NotRegexp(t, `127\.0\.0\.1|http|panic|garden`, fmt.Sprintf("%s", a))
	}
	assert.Contains(t, w.log(), "kind=no_shoot")
}

func TestACentralStoreKeepsAHibernatedClustersReason(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.shoots[0].Hibernated = true
	series := w.start(central).get("GetClusterWorkloadTimeSeries", ids(w.web.ID, w.shop.ID))
	assert.Equal(t, []string{"HIBERNATED - [CPU,MEMORY,PODS,NETWORK]"}, reasons(series))
}

func TestConcurrentViewersOfAnyScopeCostOneRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(gardenconn.PerShoot)
	var viewers sync.WaitGroup
	start := time.Now()
	for _, scope := range slices.Repeat([]string{"Cluster", "Org", "Project"}, 5) {
		viewers.Go(func() {
			now, err := w.call(w.as(w.admin), "Get"+scope+"WorkloadMetrics", ids(w.web.ID, w.shop.ID))
			assert.NoError(t, err)
			assert.Equal(t, "false", now.field("metricsUnavailable"))
		})
	}
	viewers.Wait()
	// An answer is shared for 10 seconds, and a slow machine may take longer.
	assert.Positive(t, w.queries())
	assert.LessOrEqual(t, w.queries(), 1+int64(time.Since(start)/(10*time.Second)))
}

func TestMockModeAnswersFromTheRowsAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(gardenconn.Mock)
	for scope, namespaces := range map[string]int{"Cluster": 4, "Org": 4, "Project": 3} {
		pushed := w.get("Stream"+scope+"WorkloadMetrics", ids(w.web.ID, w.shop.ID))
		assert.Len(t, pushed.rows("namespaces", "namespace"), namespaces)
		assert.Equal(t, "8", pushed.child("totals").child("cpu").field("total"))
		assert.Equal(t, pushed.child("totals").child("pods").field("used"), pushed.child("timeSeries").rows("podCount", "value")[7])
		assert.Equal(t, `["mock"]`, pushed.child("timeSeries").field("podsSources"))
	}
	assert.Zero(t, w.queries())
}

func TestEveryMethodWithARangeChecksIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(gardenconn.PerShoot)
	for name, method := range methods() {
		if method.Input().Fields().ByName("step_seconds") == nil {
			continue
		}
		for fields, want := range map[string]string{
			`"stepSeconds": 54`: "at least 55",
			`"stepSeconds": -1`: "step_seconds",
			`"start": "2026-01-02T00:00:00Z", "end": "2026-01-01T00:00:00Z"`: "before it starts",
		} {
			_, err := w.call(w.as(w.admin), name, fmt.Sprintf(`{"clusterId": %q, "projectId": %q, %s}`, w.web.ID, w.shop.ID, fields))
			require.ErrorContains(t, err, want, name)
			assert.Equal(t, connect.CodeInvalidArgument, connect.CodeOf(err))
		}
	}
	assert.Zero(t, w.queries())
}
