package gardenersource

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
)

const namespacePods = `SELECT concat_ws(' ', p.name, n.name, CASE WHEN n.deleted IS NULL THEN s.pods::text ELSE 'deleted' END)
	FROM fleetview.namespaces n JOIN fleetview.projects p ON p.id = n.project_id LEFT JOIN fleetview.namespace_snapshots s ON s.namespace_id = n.id`

func TestProjectsAndShootsAreTheCatalog(t *testing.T) {
	web := shoot("acme", "web", "shop", "shop", "kube-system")
	s := newSite(t, web, &landscape.Shoot{Namespace: "no-project", Foreign: true})
	s.PutProject("empty", "garden-empty", nil)
	s.PutProject("pending", "", nil)
	s.once()

	assert.Equal(t, []string{"acme", "empty", "pending"}, s.rows("SELECT name FROM fleetview.organizations"))
	assert.Equal(t, []string{fmt.Sprintf("(%s,%s,running,2,3,2)", web.UID(), landscape.ProjectUID("acme"))},
		s.rows("SELECT (id, organization_id, status, nodes, pods, namespaces) FROM fleetview.cluster_states"))
	assert.Equal(t, []string{"(general,large,2,5,2)", "(gpu,huge,0,1,0)"}, s.rows(`SELECT (name, machine_type, autoscale_min, autoscale_max, nodes)
		FROM fleetview.node_pools p JOIN fleetview.node_pool_snapshots ON node_pool_id = p.id`))
	assert.Equal(t, []string{"acme kube-system 1", "acme shop 2"}, s.rows(namespacePods))
	assert.Empty(t, s.rows("SELECT kind FROM fleetview.drift_findings"))

	const versions = `SELECT xmin FROM fleetview.organizations UNION ALL SELECT xmin FROM fleetview.clusters UNION ALL SELECT xmin FROM fleetview.node_pools
		UNION ALL SELECT xmin FROM fleetview.projects UNION ALL SELECT xmin FROM fleetview.namespaces UNION ALL SELECT xmin FROM fleetview.gardener_shoots`
	before := s.rows(versions)
	run(t, 0, s.env(collector, process.Env{"TZ": "Asia/Kolkata"}), "once")
	assert.Equal(t, before, s.rows(versions), "no change writes no row")
}

func TestNamespacesAreThoseOfTheLastAnswer(t *testing.T) {
	web := shoot("acme", "web", "kept", "gone")
	s := newSite(t, web)
	after := func(status int, change func(*landscape.Shoot)) []string {
		s.Update(web, change)
		run(t, status, s.env(collector), "once")
		return s.rows(namespacePods)
	}
	s.once()
	changed := after(0, func(web *landscape.Shoot) { setPods(web, "kept", "kept", "new") })
	assert.Equal(t, []string{"acme gone deleted", "acme kept 2", "acme new 1"}, changed)
	assert.Equal(t, changed, after(3, func(web *landscape.Shoot) { web.Fault, web.Workers = landscape.Unavailable, web.Workers[:1] }),
		"neither a failed collection nor a sync removes one")

	after(0, func(web *landscape.Shoot) { web.Fault, web.TenantMetrics = landscape.NoFault, landscape.Down })
	assert.Equal(t, []string{"true"}, s.rows("SELECT namespaces IS NULL FROM fleetview.cluster_states"), "the kubelets name none, which is not 0")

	assert.Equal(t, []string{"acme gone 1", "acme kept deleted", "acme new deleted"}, after(0, func(web *landscape.Shoot) {
		web.TenantMetrics = landscape.Up
		setPods(web, "gone")
	}))
}

func TestPast2000NamespacesTheSmallestShareARow(t *testing.T) {
	namespaces := []string{"zz-largest", "zz-largest", "<b>no name</b>"}
	for i := range 2004 {
		namespaces = append(namespaces, fmt.Sprint("team-", i))
	}
	web := shoot("acme", "web", namespaces...)
	s := newSite(t, web)
	s.once()
	assert.Equal(t, []string{"(2001,2007,6)"},
		s.rows("SELECT (count(*), sum(pods), sum(summed)) FROM fleetview.namespaces n JOIN fleetview.namespace_snapshots ON namespace_id = n.id"))
	assert.Equal(t, []string{"2006"}, s.rows("SELECT namespaces FROM fleetview.cluster_states"))
	page := get(t, http.StatusOK, s.staffAPI()+"/platform/clusters/"+web.UID())
	assert.Contains(t, page, "sums up the smallest 6 namespaces")
	assert.Contains(t, page, "zz-largest")
	assert.NotRegexp(t, `no name\b`, page)
}

func TestARunningCollectorFollowsTheGarden(t *testing.T) {
	web := shoot("acme", "web", "shop")
	s := newSite(t, web)
	process.Serve(t, "collector", s.env(collector, process.Env{"CATALOG_INTERVAL": "1s"}), "run")
	const states = "SELECT (id, status, nodes) FROM fleetview.cluster_states WHERE live"
	s.await(states, "("+web.UID()+",running,2)")
	s.Update(web, func(web *landscape.Shoot) { web.Failure = "quota exceeded" })
	s.await(states, "("+web.UID()+",error,2)")

	s.Garden.SetFault(landscape.GardenDown)
	s.Remove(web)
	again := shoot("acme", "web")
	require.NoError(t, s.Add(again))
	s.await("SELECT overdue FROM fleetview.worker_states WHERE name = 'catalog'", "true")
	assert.Equal(t, []string{"(" + web.UID() + ",error,2)"}, s.rows(states), "a garden that is away changes nothing")

	s.Garden.SetFault(landscape.GardenWorks)
	s.await(states, "("+again.UID()+",running,2)")
	assert.Regexp(t, "This Shoot was deleted", get(t, http.StatusOK, s.staffAPI()+"/platform/clusters/"+web.UID()))
}

func TestAReplicaThatWaitsForItsFirstListHoldsUpNoOther(t *testing.T) {
	s := newSite(t, shoot("acme", "web"))
	process.Serve(t, "collector", s.env(collector, process.Env{"CATALOG_INTERVAL": "1s"}), "sync")
	s.await(liveClusters, "acme/web")

	slow, listing := landscape.New(t), make(chan struct{})
	slow.Garden.OnList(sync.OnceFunc(func() {
		close(listing)
		<-t.Context().Done()
	}))
	process.Serve(t, "collector", s.env(collector, process.Env{"GARDENER_KUBECONFIG": slow.Kubeconfig}), "sync")
	<-listing
	require.Never(t, func() bool {
		return len(s.rows("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND xact_start < now() - interval '5 seconds'")) > 0
	}, 7*time.Second, 200*time.Millisecond)
	require.NoError(t, s.Add(shoot("acme", "api")))
	s.await(liveClusters, "acme/api", "acme/web")
}

func TestShortLivedNamespacesDoNotPileUp(t *testing.T) {
	web := shoot("acme", "web", "first")
	s := newSite(t, web)
	s.once()
	require.NoError(t, s.db.Exec(t.Context(), `
		WITH old AS (
			INSERT INTO fleetview.namespaces
			SELECT gen_random_uuid(), cluster_id, project_id, 'job-' || i, 'job-' || i, '', false, 0, now() - i * interval '1 minute'
			FROM fleetview.namespaces, generate_series(1, 2500) AS i RETURNING id)
		INSERT INTO fleetview.namespace_snapshots (namespace_id, observed, pods) SELECT id, now(), 1 FROM old`))
	s.Update(web, func(web *landscape.Shoot) { setPods(web, "second") })
	s.once()
	assert.Equal(t, []string{"(2000,2001)"},
		s.rows("SELECT (count(deleted), (SELECT count(*) FROM fleetview.namespace_snapshots)) FROM fleetview.namespaces"))
	assert.Equal(t, []string{"first", "job-1999"}, s.rows("SELECT name FROM fleetview.namespaces WHERE deleted IS NOT NULL AND name IN ('first', 'job-1999', 'job-2000')"))
}

func TestAShootThatCannotBeDecodedFailsAloneAndByName(t *testing.T) {
	odd := shoot("acme", "odd", "web")
	odd.Garbled = "lastOperation"
	s := newSite(t, odd, shoot("acme", "sound", "web"))
	assert.Contains(t, run(t, 3, s.env(collector), "once"), "garden-of-acme/odd cannot be decoded: status.lastOperation")
	assert.Equal(t, []string{"odd unspecified garden", "sound running 2"},
		s.rows("SELECT concat_ws(' ', name, status, nodes, failure_kind) FROM fleetview.cluster_states"))
}
