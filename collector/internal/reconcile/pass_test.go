package reconcile_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog/catalogtest"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type onlyAcme struct{}

func (onlyAcme) WaitForSync(context.Context) error { return nil }
func (onlyAcme) Contains(namespace string) bool    { return namespace == "garden-acme" }

func (onlyAcme) All(context.Context) ([]gardenconn.Project, error) { return nil, nil }

// world has one synced cluster with its Shoot, on an older host's database.
type world struct {
	*testing.T
	db           *pgtest.DB
	landscape    *landscape.Landscape
	reconciler   *reconcile.Reconciler
	organization *fundamentdb.Organization
	shoot        *landscape.Shoot
}

func syncedCluster(name string) *fundamentdb.Cluster {
	return &fundamentdb.Cluster{ID: uuid.New(), Name: name, Syncs: []fundamentdb.Sync{
		{Event: "created", Status: "failed"}, {Event: "updated", Status: "completed"}, {Event: "ready", Status: "pending"}, {Event: "api_available", Status: "pending"},
	}}
}

func newWorld(t *testing.T) world {
	t.Helper()
	t.Parallel()
	w := world{T: t, db: pgtest.MigratedHost(t), organization: &fundamentdb.Organization{Name: "acme", Clusters: []*fundamentdb.Cluster{syncedCluster("web")}}}
	require.NoError(t, fundamentdb.Insert(t.Context(), w.db.Admin, w.organization))
	w.shoot = &landscape.Shoot{Name: "web", ClusterID: w.organization.Clusters[0].ID.String()}
	w.landscape = landscape.New(t, w.shoot)
	syncer := catalogtest.Syncer(t, w.db)
	w.reconciler = &reconcile.Reconciler{Store: syncer.Store, Catalog: syncer, Garden: w.landscape.Client(t), Namespaces: onlyAcme{}, Interval: 90 * time.Second}
	return w
}

func (w world) pass() {
	w.Helper()
	_, err := w.reconciler.Pass(w.Context())
	assert.NoError(w, err)
}

// rows returns each row of a query as text.
func (w world) rows(query string) (rows []string) {
	w.Helper()
	require.NoError(w, w.db.Admin.QueryRow(w.Context(), "SELECT ARRAY(SELECT r::text FROM ("+query+") r)").Scan(&rows))
	return rows
}

func (w world) findings() []string {
	return w.rows("SELECT kind, last_detected > first_detected, resolved IS NOT NULL FROM fleetview.drift_findings ORDER BY first_detected, kind")
}

func (w world) everything() []string {
	return w.rows("SELECT g::text FROM fleetview.gardener_shoots g UNION SELECT f::text FROM fleetview.drift_findings f UNION SELECT h::text FROM fleetview.worker_heartbeats h ORDER BY 1")
}

func TestAFindingsLife(t *testing.T) {
	w := newWorld(t)
	setShoot := func(version string, updating bool) {
		w.landscape.Update(w.shoot, func(s *landscape.Shoot) { s.Version, s.Updating = version, updating })
		w.pass()
	}
	setShoot("1.32.1", true)
	assert.Empty(t, w.findings())
	assert.Equal(t, []string{"(reconcile,90)"}, w.rows("SELECT name, interval_seconds FROM fleetview.worker_heartbeats WHERE name = 'reconcile'"))

	setShoot("1.32.1", false)
	assert.Equal(t, []string{"(kubernetes_version_mismatch,f,f)"}, w.findings())
	setShoot("1.31.0", true)
	assert.Equal(t, []string{"(kubernetes_version_mismatch,t,f)"}, w.findings())

	setShoot("1.33.9", false)
	setShoot("1.32.1", false)
	assert.Equal(t, []string{"(kubernetes_version_mismatch,t,t)", "(kubernetes_version_mismatch,f,f)"}, w.findings())
}

func TestShootsAreStoredAndMarked(t *testing.T) {
	w := newWorld(t)
	const state = `SELECT name, contested, facts ? 'hibernated', memory ? 'woke', facts -> 'healthy', facts ->> 'unhealthy_since', deleted IS NOT NULL
		FROM fleetview.gardener_shoots ORDER BY name`
	w.landscape.Update(w.shoot, func(s *landscape.Shoot) { s.Hibernated = true })
	twin := &landscape.Shoot{Name: "twin", ClusterID: w.shoot.ClusterID, Health: "progressing"}
	require.NoError(t, w.landscape.Add(twin, &landscape.Shoot{Namespace: "garden-stranger", ClusterID: w.shoot.ClusterID}))
	w.landscape.Garden.LimitPages(1)
	w.pass()
	assert.Equal(t, []string{"(twin,t,f,f,,,f)", "(web,t,t,f,true,,f)"}, w.rows(state))

	w.landscape.Remove(twin)
	w.landscape.Update(w.shoot, func(s *landscape.Shoot) {
		s.Hibernated, s.Health, s.UnhealthySince = false, "unknown", time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	})
	w.pass()
	w.pass()
	assert.Equal(t, []string{"(twin,t,f,f,,,t)", `(web,f,f,t,false,2026-03-01T12:00:00Z,f)`}, w.rows(state))
}

func TestAShootThatCannotBeDecodedIsNotJudged(t *testing.T) {
	w := newWorld(t)
	for _, field := range []string{"version", "lastTransitionTime", "minimum"} {
		w.landscape.Update(w.shoot, func(s *landscape.Shoot) { s.Garbled, s.Version = field, "1.20.1" })
		w.pass()
		assert.Equal(t, []string{"(f,,f)"}, w.rows("SELECT facts ? 'creating', facts -> 'healthy', deleted IS NOT NULL FROM fleetview.gardener_shoots"), field)
		assert.Empty(t, w.findings(), field)
	}
}

func TestADeletedOrganizationsClustersAreDeleted(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.db.Exec(t.Context(), "UPDATE tenant.organizations SET deleted = now() WHERE name = 'acme'"))
	w.pass()
	assert.Equal(t, []string{"(shoot_of_deleted_cluster,f,f)"}, w.findings())
}

func TestAFailedOrPartialListRecordsNothing(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, w.landscape.Add(&landscape.Shoot{Name: "by-hand"}))
	w.pass()
	require.Equal(t, []string{"(shoot_unlabeled,f,f)"}, w.findings())
	before := w.everything()

	w.landscape.Garden.LimitPages(1)
	for _, fault := range []landscape.GardenFault{landscape.GardenDown, landscape.GardenExpired} {
		w.landscape.Garden.SetFault(fault)
		_, err := w.reconciler.Pass(t.Context())
		require.Error(t, err)
		assert.Equal(t, before, w.everything())
	}
}

func TestAPassWhoseSyncFailsRecordsNothing(t *testing.T) {
	w := newWorld(t)
	w.pass()
	before := w.everything()
	require.NoError(t, w.db.Exec(t.Context(), "ALTER TABLE tenant.projects DROP COLUMN alias"))
	w.landscape.Remove(w.shoot)
	_, err := w.reconciler.Pass(t.Context())
	require.ErrorContains(t, err, "projects.alias")
	assert.Equal(t, before, w.everything())
}

func TestAClusterCreatedWhileTheListRanIsNoFinding(t *testing.T) {
	w := newWorld(t)
	w.landscape.Garden.OnList(sync.OnceFunc(func() {
		cluster := syncedCluster("new")
		cluster.Syncs[1].At = time.Now()
		assert.NoError(t, fundamentdb.InsertClusters(t.Context(), w.db.Admin, w.organization.ID, cluster))
	}))
	w.pass()
	assert.Empty(t, w.findings())
	w.pass()
	assert.Equal(t, []string{"(cluster_without_shoot,f,f)"}, w.findings())
}

func TestAnOlderPassNeverOverwritesANewerOne(t *testing.T) {
	w := newWorld(t)
	var overtaken atomic.Bool
	newer := make(chan []string, 1)
	w.landscape.Garden.OnList(func() {
		if !overtaken.Swap(true) {
			w.landscape.Remove(w.shoot)
			w.pass()
			newer <- w.everything()
		}
	})
	w.pass()
	assert.Equal(t, <-newer, w.everything())
	assert.Equal(t, []string{"(cluster_without_shoot,f,f)"}, w.findings())
}
