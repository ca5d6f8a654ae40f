package fleetgauges_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/fleetgauges"
	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type replica struct {
	prometheus.Collector
	leads bool
	log   strings.Builder
}

func newLeader(t *testing.T, db *pgtest.DB, fleet *sample.Fleet) *replica {
	require.NoError(t, fleet.Insert(t.Context(), db.Admin))
	r := &replica{leads: true}
	r.Collector = fleetgauges.New(db.Pool(t, database.LoginCollector), func(context.Context) bool { return r.leads },
		slog.New(slog.NewTextHandler(&r.log, nil)))
	return r
}

// scrape returns each value under "name" or "name/label", without the common prefix.
func (r *replica) scrape(t *testing.T) map[string]float64 {
	registry := prometheus.NewPedanticRegistry()
	require.NoError(t, registry.Register(r))
	families, err := registry.Gather()
	require.NoError(t, err)
	values := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			name := strings.TrimPrefix(strings.TrimPrefix(family.GetName(), "fleetview_"), "fleet_")
			for _, label := range metric.GetLabel() {
				name += "/" + label.GetValue()
			}
			values[name] = metric.GetGauge().GetValue()
		}
	}
	return values
}

func TestTheGaugesAreTheStaffsTotals(t *testing.T) {
	for _, db := range []*pgtest.DB{pgtest.New(t), pgtest.MigratedHost(t)} {
		leader := newLeader(t, db, sample.Showcase())
		got := leader.scrape(t)
		assert.Subset(t, got, map[string]float64{
			"organizations": 4, "projects": 6, "namespaces": 6,
			"clusters/running": 7, "clusters/hibernated": 1, "clusters/upgrading": 0, "version_clusters/1.32.9": 3, "version_clusters/unknown": 6,
			"attention_clusters": 3, "counted_clusters": 9, "stale_clusters": 3, "unmeasured_clusters": 3,
			"failing_clusters/unreachable": 2, "failing_clusters/tls": 1, "failing_clusters/timeout": 0,
			"seed_counted_clusters/gcp-us1": 2, "seed_failing_clusters/gcp-us1": 2, "seed_failing_clusters/aws-eu1": 0, "seed_failing_clusters/unknown": 1,
			"nodes": 40, "ready_nodes": 38, "pods": 680, "exact_pods": 460, "allocatable_pods": 40 * sample.NodePods,
			"allocatable_cpu_cores": 40 * sample.NodeMillicores / 1000.0, "allocatable_memory_bytes": 40 * sample.NodeMebibytes << 20,
			"open_findings/kubernetes_version_mismatch": 1, "heartbeat_interval_seconds/inventory": 3600, "heartbeat_overdue/reconcile": 0,
		})
		assert.GreaterOrEqual(t, got["heartbeat_age_seconds/reconcile"], 120.0)
		problems, err := testutil.CollectAndLint(leader)
		require.NoError(t, err)
		assert.Empty(t, problems)
	}
}

func TestWhatIsUnknownIsAbsent(t *testing.T) {
	db, fleet := pgtest.New(t), &sample.Fleet{}
	fleet.Cluster(fleet.Organization("acme", ""), &fundamentdb.Cluster{Name: "never collected"}, nil, nil)
	leader := newLeader(t, db, fleet)
	measured := []string{"nodes", "ready_nodes", "pods", "exact_pods", "allocatable_pods", "allocatable_cpu_cores", "allocatable_memory_bytes"}

	got := leader.scrape(t)
	assert.Subset(t, got, map[string]float64{"counted_clusters": 1, "heartbeat_overdue/inventory": 1, "heartbeat_overdue/reconcile": 1, "heartbeat_overdue/catalog": 1})
	for _, name := range append(measured, "heartbeat_age_seconds/inventory", "open_findings/cluster_without_shoot") {
		assert.NotContains(t, got, name)
	}

	require.NoError(t, db.Exec(t.Context(), "UPDATE tenant.clusters SET deleted = now()"))
	require.NoError(t, (&sample.Fleet{Heartbeats: sample.Beating()}).Insert(t.Context(), db.Admin))
	got = leader.scrape(t)
	for _, name := range append(measured, "open_findings/cluster_without_shoot") {
		assert.Subset(t, got, map[string]float64{name: 0}, "an empty fleet is known to have none")
	}
}

func TestATestingShootMovesNoGaugeThatAnAlertReads(t *testing.T) {
	fleet := &sample.Fleet{Heartbeats: sample.Beating()}
	fleet.Cluster(fleet.Organization("acme", ""), &fundamentdb.Cluster{Name: "trial"}, &sample.Shoot{Testing: true, Seed: "one"}, &sample.Snapshot{ErrorKind: "no_monitoring"})
	got := newLeader(t, pgtest.New(t), fleet).scrape(t)
	assert.Subset(t, got, map[string]float64{"not_monitored_clusters": 1, "unmeasured_clusters": 1, "stale_clusters": 0, "failing_clusters/no_monitoring": 0})
	assert.NotContains(t, got, "seed_failing_clusters/one")
}

func TestOnlyALeaderThatReadsEverythingExports(t *testing.T) {
	db := pgtest.New(t)
	r := newLeader(t, db, sample.Showcase())
	r.leads = false
	assert.Empty(t, r.scrape(t))
	r.leads = true
	assert.NotEmpty(t, r.scrape(t))

	require.NoError(t, db.Exec(t.Context(), "REVOKE ALL ON fleetview.drift_findings FROM "+database.LoginCollector))
	assert.Empty(t, r.scrape(t))
	assert.Contains(t, r.log.String(), "permission denied")
}
