package bothsources

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// rows returns the single column of a query, sorted.
func (s *site) rows(query string) (rows []string) {
	s.t.Helper()
	require.NoError(s.t, s.db.Admin.QueryRow(s.t.Context(), "SELECT ARRAY(SELECT value::text FROM ("+query+") rows (value) ORDER BY 1)").Scan(&rows))
	return rows
}

func (s *site) awaitRows(query string, want ...string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(c *assert.CollectT) { assert.ElementsMatch(c, want, s.rows(query), query) }, testfleet.WaitTimeout, 100*time.Millisecond)
}

// awaitSyncs waits until a collector has tried two more, with whatever outcome.
func awaitSyncs(t *testing.T, collector *process.Process) {
	t.Helper()
	syncs := func() float64 {
		metrics := testfleet.Metrics(t, collector)
		return metrics[`fleetview_catalog_syncs_total{outcome="completed"}`] + metrics[`fleetview_catalog_syncs_total{outcome="failed"}`]
	}
	before := syncs()
	require.Eventually(t, func() bool { return syncs() >= before+2 }, testfleet.WaitTimeout, 100*time.Millisecond)
}

func TestAReplicaWhoseWatchesStallUndoesNothing(t *testing.T) {
	const seen = `SELECT concat_ws(' ', name, facts ->> 'kubernetes_version', deleted IS NULL) FROM fleetview.gardener_shoots
		UNION ALL SELECT concat_ws(' ', name, live) FROM fleetview.organizations UNION ALL SELECT concat_ws(' ', name, live, status) FROM fleetview.clusters
		UNION ALL SELECT name FROM fleetview.seeds UNION ALL SELECT concat_ws(' ', kind, cluster_id) FROM fleetview.events
		UNION ALL SELECT last_error_kind FROM fleetview.cluster_snapshots WHERE last_error_kind IS NOT NULL AND cluster_id::text <> '%s'`
	for name, change := range map[string]func(*site){
		"a creation": func(s *site) { s.add("acme", "f") },
		"a deletion": func(s *site) { s.Remove(s.shoots["b"]) },
		"an upgrade": func(s *site) { s.change("a", func(shoot *landscape.Shoot) { shoot.Version = "1.33.5" }) },
		"a Project":  func(s *site) { s.PutProject("new", "garden-new", nil) },
		"a Seed":     func(s *site) { s.change("a", func(shoot *landscape.Shoot) { shoot.Seed = "seed-2" }) },
	} {
		t.Run(name, func(t *testing.T) {
			withBothSources(t, func(t *testing.T, s *site) {
				query := strings.Replace(seen, "%s", s.id("b"), 1)
				line := s.Stalling(t)
				stalled := s.run(process.Env{"GARDENER_KUBECONFIG": line.Kubeconfig, "INVENTORY_INTERVAL": "1s"})
				s.await("-source:uncollected", "abcde")
				line.Stalled.Store(true)
				change(s)
				s.once()
				awaitSyncs(t, stalled)
				recorded := s.rows(query)

				s.once()
				assert.Equal(t, recorded, s.rows(query), "another process finds nothing to put right")
				awaitSyncs(t, stalled)
				assert.Equal(t, recorded, s.rows(query))
				line.Stalled.Store(false)
				s.awaitRows("SELECT beat > '"+s.rows("SELECT now()")[0]+"' FROM fleetview.worker_heartbeats WHERE name = 'catalog'", "true")
				assert.Equal(t, recorded, s.rows(query))
				assert.NotContains(t, strings.ReplaceAll(stalled.Output(), s.id("b")+`","kind":"no_shoot"`, ""), `"kind":"no_shoot"`)
			})
		})
	}
}

func TestAStalledWatchDoesNotMakeANewClusterFail(t *testing.T) {
	s := newSite(t, "fundament")
	line := s.Stalling(t)
	stalled := s.run(process.Env{"GARDENER_KUBECONFIG": line.Kubeconfig, "INVENTORY_INTERVAL": "1s"})
	s.await("-source:uncollected", "abcde")
	line.Stalled.Store(true)
	s.add("acme", "f")
	s.awaitRows("SELECT count(*) FROM fleetview_river.river_job WHERE metadata ? 'snoozes' AND args ->> 'cluster_id' = '"+s.id("f")+"'", "1")
	line.Stalled.Store(false)
	s.await("-source:uncollected", "abcdfe")
	assert.NotContains(t, stalled.Output(), "no_shoot")
}

func TestAGardenThatWasRestoredIsFollowedBack(t *testing.T) {
	withBothSources(t, func(_ *testing.T, s *site) {
		s.once()
		s.exec("UPDATE fleetview.gardener_shoots SET revision = revision + 1000, digest = 1, facts = facts || jsonb_build_object('kubernetes_version', '1.33.6') WHERE cluster_id = $1", "a")
		s.run()
		s.awaitRows("SELECT DISTINCT facts ->> 'kubernetes_version' FROM fleetview.gardener_shoots", "1.33.4")
	})
}

func TestShootsThatAllVanishAreBelievedOnlyAfterAWhile(t *testing.T) {
	s := newSite(t, "gardener")
	collector := s.run()
	s.await("", "abcde")
	vanish := func() {
		for _, shoot := range s.shoots {
			s.RemoveFromGarden(shoot)
		}
		s.awaitRows("SELECT loss_seen IS NOT NULL FROM fleetview.keeper", "true")
	}
	vanish()
	assert.Contains(t, process.Exec(t, "collector", s.env(nil), "once").Stdout, "suddenly lacks 5 of 5 clusters")
	awaitSyncs(t, collector)
	for name := range s.shoots {
		s.change(name, func(*landscape.Shoot) {})
	}
	s.awaitRows("SELECT loss_seen IS NOT NULL FROM fleetview.keeper", "false")
	assert.Empty(t, s.events(&fleetv1.ListEventsRequest{}))

	vanish()
	require.NoError(t, s.db.Exec(t.Context(), "UPDATE fleetview.keeper SET loss_seen = loss_seen - interval '2 minutes'"))
	s.await("", "")
}

func TestAGardenWithoutFundamentsLabelsGetsAHint(t *testing.T) {
	s := newSite(t, "fundament")
	const hint = "set FLEET_SOURCE=gardener"
	assert.NotContains(t, process.Exec(t, "collector", s.env(nil), "doctor").Stdout, hint)
	plain := s.env(process.Env{"GARDENER_KUBECONFIG": landscape.New(t, &landscape.Shoot{Project: "acme"}).Kubeconfig})
	for _, command := range []string{"once", "doctor"} {
		assert.Contains(t, process.Exec(t, "collector", plain, command).Stdout, hint, command)
	}
	running := process.Serve(t, "collector", plain, "run")
	require.Eventually(t, func() bool { return strings.Contains(running.Output(), hint) }, testfleet.WaitTimeout, 100*time.Millisecond)
}
