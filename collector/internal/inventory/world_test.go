package inventory_test

import (
	"flag"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/catalog/catalogtest"
	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "20") // the flag exists, and -rapid.seed still overrides it
	pgtest.Main(m)
}

// world is a collector under its own role, with a database and a landscape.
type world struct {
	*testing.T
	db        *pgtest.DB
	landscape *landscape.Landscape
	collector *inventory.Collector
	resolver  *promresolver.Resolver
	syncer    *catalog.Syncer
}

func newWorld(t *testing.T) world {
	t.Helper()
	w := world{T: t, db: pgtest.New(t), landscape: landscape.New(t)}
	// As in a real garden, the Seed is there first. One that came with its first Shoot could reach the resolver after it.
	w.landscape.PutSeed("seed-1", "eu-west")
	w.syncer, w.resolver = catalogtest.Syncer(t, w.db), w.landscape.Resolver(t, promresolver.Options{})
	w.collector = &inventory.Collector{Store: w.syncer.Store, Shoots: shoots.Prometheus{Resolver: w.resolver}, Timeout: time.Minute}
	return w
}

// add inserts the cluster, and waits until the resolver has seen its shoot.
func (w world) add(cluster *fundamentdb.Cluster, shoot *landscape.Shoot) {
	w.Helper()
	require.NoError(w, fundamentdb.Insert(w.Context(), w.db.Admin, &fundamentdb.Organization{Name: uuid.NewString(), Clusters: []*fundamentdb.Cluster{cluster}}))
	w.sync()
	shoot.ClusterID = cluster.ID.String()
	require.NoError(w, w.landscape.Add(shoot))
	w.awaitShoot(cluster, func(promresolver.Target) bool { return true })
}

func (w world) sync() {
	_, err := w.syncer.Sync(w.Context())
	assert.NoError(w, err)
}

func (w world) awaitShoot(cluster *fundamentdb.Cluster, seen func(promresolver.Target) bool) {
	w.Helper()
	require.Eventually(w, func() bool {
		target, err := w.resolver.Resolve(w.Context(), cluster.ID)
		return err == nil && seen(target)
	}, time.Minute, time.Millisecond)
}

func (w world) collect(cluster *fundamentdb.Cluster) inventory.Result {
	return w.collector.Collect(w.Context(), cluster.ID, nil)
}

// numbers is what a reader makes of the stored rows. A pool or namespace that is unknown is absent.
type numbers struct {
	Nodes, Ready, Pods    *int
	Source                string
	CPU, Memory, PodSlots *int
	Pools, PoolsReady     map[string]int
	Namespaces            map[string]int
	Observed              *time.Time
}

type failure struct {
	Kind, Message string
	Failures      int
	Attempted     time.Time
	At, Since     *time.Time
}

func (w world) numbers(cluster *fundamentdb.Cluster) numbers {
	w.Helper()
	return one[numbers](w, cluster, `
		SELECT s.nodes, s.nodes_ready, s.pods, coalesce(pods_source, ''), cpu_allocatable_m, memory_allocatable_mi, pods_allocatable,
		       coalesce(pools.nodes, '{}'), coalesce(pools.ready, '{}'), coalesce(spaces.pods, '{}'), s.observed
		FROM fleetview.cluster_snapshots s,
		LATERAL (SELECT jsonb_object_agg(name, p.nodes) AS nodes, jsonb_object_agg(name, p.nodes_ready) AS ready
		         FROM fleetview.node_pool_snapshots p JOIN tenant.node_pools ON id = node_pool_id
		         WHERE cluster_id = s.cluster_id AND p.observed = s.observed) pools,
		LATERAL (SELECT jsonb_object_agg(p.name || '/' || n.name, x.pods) AS pods
		         FROM fleetview.namespace_snapshots x JOIN tenant.namespaces n ON n.id = namespace_id JOIN tenant.projects p ON p.id = project_id
		         WHERE p.cluster_id = s.cluster_id AND x.observed = s.observed) spaces
		WHERE s.cluster_id = $1`)
}

func (w world) failure(cluster *fundamentdb.Cluster) failure {
	w.Helper()
	return one[failure](w, cluster, `SELECT coalesce(last_error_kind, ''), coalesce(last_error, ''), failures, attempted, last_error_at, failing_since
		FROM fleetview.cluster_snapshots WHERE cluster_id = $1`)
}

func one[Row any](w world, cluster *fundamentdb.Cluster, query string) Row {
	w.Helper()
	rows, _ := w.db.Admin.Query(w.Context(), query, cluster.ID)
	row, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[Row])
	require.NoError(w, err)
	return row
}

const (
	general, gpu = "genee16d", "gpueba51"
	// The project's id is fixed, so that this is the hashed name of webshop/frontend.
	frontend, api = "webshopedbea-frontend", "tnt-webshop--api"
)

// webshop is a cluster with tenant metrics: three nodes in two pools, and six
// pods in two namespaces that follow different naming schemes.
func webshop() (*fundamentdb.Cluster, *landscape.Shoot) {
	return &fundamentdb.Cluster{
			Name:  "web",
			Pools: []*fundamentdb.Pool{{Name: "general", Min: 2}, {Name: "gpu", Min: 1}},
			Projects: []*fundamentdb.Project{{
				ID: uuid.MustParse("019b4000-9000-7000-8000-000000000001"), Name: "webshop",
				Namespaces: []*fundamentdb.Namespace{{Name: "frontend"}, {Name: "api"}},
			}},
		}, &landscape.Shoot{
			TenantMetrics: landscape.Up,
			Nodes:         []landscape.Node{landscape.NewNode("a", general), landscape.NewNode("b", general), landscape.NewNode("c", gpu)},
			Pods: []landscape.Pod{
				{Namespace: "kube-system", Name: "coredns", Node: "a"},
				{Namespace: frontend, Name: "web-0", Node: "a"},
				{Namespace: frontend, Name: "web-1", Node: "b"},
				{Namespace: frontend, Name: "web-2", Phase: "Pending"},
				{Namespace: api, Name: "web-0", Node: "c"},
				{Namespace: api, Name: "web-1", Node: "c", Phase: "Unknown"},
			},
		}
}

func webshopNumbers() numbers {
	return numbers{
		Nodes: new(3), Ready: new(3), Pods: new(6), Source: "tenant-metrics", CPU: new(12_000), Memory: new(48 << 10), PodSlots: new(330),
		Pools: map[string]int{"general": 2, "gpu": 1}, PoolsReady: map[string]int{"general": 2, "gpu": 1},
		Namespaces: map[string]int{"webshop/frontend": 3, "webshop/api": 2},
	}
}
