package gardenersource

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
)

// allRows is what no refused command may change.
const allRows = `SELECT c::text FROM fleetview.clusters c UNION ALL SELECT o::text FROM fleetview.organizations o
	UNION ALL SELECT e::text FROM fleetview.events e UNION ALL SELECT s::text FROM fleetview.cluster_snapshots s
	UNION ALL SELECT h::text FROM fleetview.worker_heartbeats h UNION ALL SELECT t::text FROM fleetview.history_turns t`

var quickSyncs = process.Env{"CATALOG_INTERVAL": "1s", "HISTORY_BACKFILL": "0"}

func (s site) exec(statement string) {
	s.t.Helper()
	require.NoError(s.t, s.db.Exec(s.t.Context(), statement))
}

// awaitSyncs waits until a whole sync has begun and ended.
func (s site) awaitSyncs() {
	s.t.Helper()
	s.await("SELECT beat > '"+s.rows("SELECT now()")[0]+"' FROM fleetview.worker_heartbeats WHERE name = 'catalog'", "true")
}

func TestEveryCommandRefusesAnotherGardenUntilTheDatabaseIsRebound(t *testing.T) {
	s := newSite(t, shoot("acme", "web"))
	s.once()
	other := landscape.New(t, shoot("zoo", "cage"))
	other.Garden.SetIdentity("staging")
	astray := process.Env{"GARDENER_KUBECONFIG": other.Kubeconfig, "LISTEN_ADDR": "127.0.0.1:0", "HISTORY_BACKFILL": "0"}
	const both = `belongs to the garden "` + landscape.Identity + `", and GARDENER_KUBECONFIG leads to the garden "staging"`

	before := s.rows(allRows)
	for _, command := range []string{"once", "history", "run", "sync", "probe zoo/cage"} {
		output := run(t, 1, s.env(collector, astray), strings.Fields(command)...)
		assert.Contains(t, output, both, command)
	}
	assert.Contains(t, run(t, 1, s.env(administrator, astray), "migrate"), both)
	assert.Contains(t, run(t, 3, s.env(collector, astray), "doctor"), both)
	assert.Contains(t, run(t, 1, s.env(collector), "rebind", "staging"), "must name the administrator")
	assert.Equal(t, before, s.rows(allRows))

	assert.Contains(t, run(t, 0, s.env(administrator), "rebind", "staging"), landscape.Identity)
	run(t, 0, s.env(collector, astray), "once")
	assert.Equal(t, []string{"zoo/cage"}, s.rows(liveClusters))
	run(t, 1, s.env(collector), "once")
}

func TestADatabaseThatHasNotRecordedItsGardenKnowsItByTheShoots(t *testing.T) {
	s := newSite(t, shoot("acme", "web"))
	s.once()
	s.exec("DELETE FROM fleetview.garden")
	other := landscape.New(t, shoot("acme", "web"))
	other.Garden.SetIdentity("staging")
	assert.Contains(t, run(t, 1, s.env(collector, process.Env{"GARDENER_KUBECONFIG": other.Kubeconfig}), "once"), "belongs to a garden with other Shoots")
	s.once()
	assert.Equal(t, []string{landscape.Identity}, s.rows("SELECT identity FROM fleetview.garden"))
}

func TestARunningCollectorStopsWhenAnotherGardenTakesTheAddress(t *testing.T) {
	s := newSite(t, shoot("acme", "web"))
	running := process.Serve(t, "collector", s.env(collector, quickSyncs), "run")
	s.await(liveClusters, "acme/web")
	s.Garden.SetIdentity("rebuilt")
	awaitOutput(t, running, "collector rebind")
	<-running.Exited()
	assert.Equal(t, 1, running.State().ExitCode())
}

func TestAOneOffCommandLetsGoOfNothingOutsideItsScope(t *testing.T) {
	for name, narrow := range map[string]process.Env{
		"by namespace": {"GARDEN_NAMESPACES": "garden-of-acme"},
		"by selector":  {"GARDEN_PROJECT_SELECTOR": "team=a"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, shoot("acme", "web"), shoot("zoo", "cage"))
			s.PutProject("acme", "garden-of-acme", map[string]string{"team": "a"})
			const zoo = `SELECT (c, s, (SELECT count(*) FROM fleetview.events), (SELECT count(*) FROM fleetview.history_turns t WHERE t.cluster_id = c.id))
				FROM fleetview.clusters c JOIN fleetview.cluster_snapshots s ON s.cluster_id = c.id WHERE name = 'cage'`
			byHand := func(status int) {
				t.Helper()
				before := s.rows(zoo)
				assert.Regexp(t, `(?s)left the catalog as it is.*1 collected, 0 hibernated, 1 skipped`, run(t, status, s.env(collector, narrow), "once"))
				assert.Contains(t, run(t, 0, s.env(collector, narrow, process.Env{"HISTORY_BACKFILL": "1h"}), "history"), "leaves the catalog as it is")
				run(t, 0, s.env(administrator, narrow), "migrate")
				assert.Equal(t, before, s.rows(zoo))
			}
			s.once()
			byHand(3) // nobody else syncs

			owner := process.Serve(t, "collector", s.env(collector, quickSyncs), "sync")
			s.awaitSyncs()
			require.NoError(t, owner.Stop())
			byHand(0)

			// Only a command that keeps running narrows the scope, and then no other widens it.
			process.Serve(t, "collector", s.env(collector, quickSyncs, narrow), "run")
			s.await(liveClusters, "acme/web")
			s.once()
			assert.Equal(t, []string{"acme/web"}, s.rows(liveClusters))
			assert.Equal(t, []string{"deleted"}, s.rows("SELECT kind FROM fleetview.events"))
		})
	}
}

func TestAWiderCommandByHandDoesNotShutOutTheScheduledOne(t *testing.T) {
	s := newSite(t, shoot("acme", "web"), shoot("zoo", "cage"))
	scheduled := s.env(collector, process.Env{"GARDEN_NAMESPACES": "garden-of-acme"})
	run(t, 0, scheduled, "once")
	assert.Contains(t, run(t, 3, s.env(collector), "once"), "run `collector sync`")
	run(t, 0, scheduled, "once")
	assert.Equal(t, []string{"acme/web"}, s.rows(liveClusters))

	process.Serve(t, "collector", s.env(collector, quickSyncs), "sync")
	s.await(liveClusters, "acme/web", "zoo/cage")
}

func TestDuringARollingUpdateTheNewerReplicasScopeHolds(t *testing.T) {
	s := newSite(t, shoot("acme", "web"), shoot("zoo", "cage"))
	older := process.Serve(t, "collector", s.env(collector, quickSyncs), "run")
	s.await(liveClusters, "acme/web", "zoo/cage")
	newer := process.Serve(t, "collector", s.env(collector, quickSyncs, process.Env{"GARDEN_NAMESPACES": "garden-of-acme"}), "run")
	s.await(liveClusters, "acme/web")
	// Whichever replica comes first has a turn, and that may always be the newer one. A crash gives up nothing.
	newer.Kill()
	awaitOutput(t, older, "the catalog has another scope")
	assert.Equal(t, []string{"deleted"}, s.rows("SELECT kind FROM fleetview.events"))
}

func TestOnlyTheRunningCollectorDeletesAndNeverAMonth(t *testing.T) {
	s := newSite(t, shoot("acme", "web"))
	owner := process.Serve(t, "collector", s.env(collector, quickSyncs, process.Env{"EVENT_RETENTION": "40000h"}), "run")
	s.await(liveClusters, "acme/web")
	require.NoError(t, owner.Stop())
	s.exec(`INSERT INTO fleetview.events (happened, kind, cluster_id, organization_id, from_value, to_value, message)
			SELECT now() - interval '3 years', 'created', id, organization_id, '', '', '' FROM fleetview.clusters;
		INSERT INTO fleetview.periods SELECT id, now() - interval '3 years', 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, unit, '', '{}', '{}', '{}', '{}', '{}', '{}'
			FROM fleetview.clusters, unnest('{hour,day,month}'::text[]) AS unit`)
	const old = "SELECT unit FROM fleetview.periods WHERE start < now() - interval '2 years' UNION ALL SELECT 'event' FROM fleetview.events"

	s.once()
	run(t, 0, s.env(collector, process.Env{"HISTORY_BACKFILL": "1h"}), "history")
	run(t, 0, s.env(administrator), "migrate")
	byHand := process.Serve(t, "collector", s.env(collector, quickSyncs), "sync")
	s.awaitSyncs()
	require.NoError(t, byHand.Stop())
	assert.Equal(t, []string{"day", "event", "hour", "month"}, s.rows(old))

	process.Serve(t, "collector", s.env(collector, quickSyncs), "run")
	s.await(old, "month")
}

func TestARetentionInMinutesIsRefused(t *testing.T) {
	s := newSite(t)
	for _, setting := range []string{"EVENT_RETENTION", "HISTORY_RETENTION"} {
		assert.Regexp(t, setting+`.*m means minutes`, run(t, 1, s.env(collector, process.Env{setting: "6m"}), "run"))
	}
}

func TestInventedNumbersNeverReplaceRealOnes(t *testing.T) {
	s := newSite(t, shoot("acme", "web", "shop"))
	mock := s.env(collector, process.Env{"PROMETHEUS_URL": "mock"})
	run(t, 0, mock, "once")
	run(t, 0, mock, "once")
	s.once()
	before := s.rows(allRows)
	for _, command := range []string{"once", "run"} {
		assert.Contains(t, run(t, 1, mock, command), "this database has real ones")
	}
	assert.Equal(t, before, s.rows(allRows))
}

func TestAMockReplicaThatStartedFirstOverwritesNothing(t *testing.T) {
	s := newSite(t, shoot("acme", "web", "shop"))
	mock := process.Serve(t, "collector", s.env(collector, process.Env{"PROMETHEUS_URL": "mock", "INVENTORY_INTERVAL": "1s", "LOG_LEVEL": "debug"}), "run")
	const source = "SELECT pods_source FROM fleetview.cluster_snapshots"
	s.await(source, "mock")
	s.exec("UPDATE fleetview.cluster_snapshots SET pods_source = 'tenant-metrics'")
	awaitOutput(t, mock, `"outcome":"skipped"`)
	assert.Equal(t, []string{"tenant-metrics"}, s.rows(source))
}
