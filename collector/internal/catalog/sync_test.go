package catalog_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/catalog/catalogtest"
	"github.com/fleetview-dev/fleetview/collector/internal/source/fundament"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "11") // the flags exist, and the command line still overrides them
	_ = flag.Set("rapid.checks", "40")
	pgtest.Main(m)
}

// world is a synced catalog of two organizations, each with two clusters.
type world struct {
	*testing.T
	db     *pgtest.DB
	syncer *catalog.Syncer
}

func newWorld(t *testing.T) world {
	t.Helper()
	t.Parallel()
	w := world{T: t, db: pgtest.MigratedHost(t)}
	w.syncer = catalogtest.Syncer(t, w.db)
	for _, name := range []string{"acme", "globex"} {
		organization := &fundamentdb.Organization{Name: name}
		for _, cluster := range []string{"web", "batch"} {
			organization.Clusters = append(organization.Clusters, &fundamentdb.Cluster{
				Name: cluster, Pools: []*fundamentdb.Pool{{Name: "general", Min: 1, Max: 3}, {Name: "gpu"}},
				Projects: []*fundamentdb.Project{{Name: "shop", Namespaces: []*fundamentdb.Namespace{{Name: "api"}, {Name: "web"}}}, {Name: "blog"}},
			})
		}
		require.NoError(t, fundamentdb.Insert(t.Context(), w.db.Admin, organization))
	}
	require.Equal(t, catalog.Summary{Organizations: 2, Clusters: 4, Changed: 7}, w.sync())
	return w
}

func (w world) sync() catalog.Summary {
	w.Helper()
	summary, err := w.syncer.Sync(w.Context())
	require.NoError(w, err)
	return summary
}

func (w world) exec(statements string) {
	w.Helper()
	require.NoError(w, w.db.Exec(w.Context(), statements))
}

func (w world) rows(query string) (rows []string) {
	w.Helper()
	require.NoError(w, w.db.Admin.QueryRow(w.Context(), "SELECT ARRAY(SELECT r::text FROM ("+query+") r ORDER BY 1)").Scan(&rows))
	return rows
}

// versions has a line for each version of a catalog row, which any write replaces.
func (w world) versions() (all []string) {
	for _, table := range []string{"organizations", "clusters", "node_pools", "projects", "namespaces"} {
		all = append(all, w.rows(fmt.Sprintf("SELECT '%[1]s', xmin, ctid FROM fleetview.%[1]s", table))...)
	}
	return all
}

func (w world) heartbeat() []string {
	return w.rows("SELECT * FROM fleetview.worker_heartbeats WHERE name = 'catalog'")
}

func TestASyncWritesOnlyWhatHasChanged(t *testing.T) {
	w := newWorld(t)
	before, beat := w.versions(), w.heartbeat()
	w.exec("UPDATE tenant.namespaces SET name = name; UPDATE tenant.organizations SET billing_contact = 'none of our business'")
	assert.Zero(t, w.sync().Changed)
	assert.Equal(t, before, w.versions())
	assert.NotEqual(t, beat, w.heartbeat())

	w.exec("UPDATE tenant.namespaces SET name = 'renamed' WHERE id = (SELECT id FROM tenant.namespaces LIMIT 1)")
	assert.Equal(t, 1, w.sync().Changed)
	rewritten := 0
	for _, version := range w.versions() {
		if !slices.Contains(before, version) {
			rewritten++
		}
	}
	assert.Equal(t, 2, rewritten, "the namespace, and its cluster's digest")
}

func TestTheCatalogEqualsFundamentsRowsAfterAnyChanges(t *testing.T) {
	w := newWorld(t)
	// Each takes the place of a row, and a name.
	nth := func(table string) string {
		return "(SELECT id FROM tenant." + table + " ORDER BY created, id OFFSET %[1]d %% greatest(1, (SELECT count(*) FROM tenant." + table + ")) LIMIT 1)"
	}
	changes := []string{
		"INSERT INTO tenant.namespaces (project_id, name) VALUES (" + nth("projects") + ", '%[2]s')",
		"INSERT INTO tenant.projects (cluster_id, name) VALUES (" + nth("clusters") + ", '%[2]s')",
		"INSERT INTO tenant.clusters (organization_id, name, region, kubernetes_version) VALUES (" + nth("organizations") + ", '%[2]s', '', '')",
		"UPDATE tenant.namespaces SET project_id = " + nth("projects") + ", name = '%[2]s' WHERE id = " + nth("namespaces"),
		"UPDATE tenant.projects SET cluster_id = " + nth("clusters") + ", alias = '%[2]s' WHERE id = " + nth("projects"),
		"UPDATE tenant.node_pools SET autoscale_max = %[1]d, machine_type = '%[2]s' WHERE id = " + nth("node_pools"),
		"DELETE FROM tenant.namespaces WHERE id = " + nth("namespaces") + " AND name <> '%[2]s'",
	}
	for _, table := range []string{"organizations", "clusters", "node_pools", "projects", "namespaces"} {
		changes = append(changes, "UPDATE tenant."+table+" SET name = '%[2]s' WHERE id = "+nth(table),
			"UPDATE tenant."+table+" SET deleted = CASE WHEN deleted IS NULL AND name <> '%[2]s' THEN now() END WHERE id = "+nth(table))
	}
	same := map[string]string{
		"SELECT id, name, alias, deleted FROM fleetview.organizations": "SELECT id, name, alias, deleted FROM tenant.organizations",
		"SELECT id, organization_id, name, deleted, node_pools, autoscale_max, projects FROM fleetview.clusters": `
			SELECT id, organization_id, name, deleted, pools.*, (SELECT count(*) FROM tenant.projects WHERE cluster_id = c.id AND deleted IS NULL)
			FROM tenant.clusters c, LATERAL (SELECT count(*), coalesce(sum(autoscale_max), 0) FROM tenant.node_pools WHERE cluster_id = c.id AND deleted IS NULL) pools`,
		"SELECT id, cluster_id, name, machine_type, autoscale_max FROM fleetview.node_pools WHERE deleted IS NULL": `
			SELECT id, cluster_id, name, machine_type, autoscale_max FROM tenant.node_pools WHERE deleted IS NULL`,
		"SELECT id, cluster_id, name, alias FROM fleetview.projects WHERE deleted IS NULL": `
			SELECT id, cluster_id, name, alias FROM tenant.projects WHERE deleted IS NULL`,
		"SELECT id, cluster_id, project_id, name_on_cluster FROM fleetview.namespaces WHERE deleted IS NULL": `
			SELECT n.id, cluster_id, project_id, 'tnt-' || p.name || '--' || n.name FROM tenant.namespaces n JOIN tenant.projects p ON p.id = project_id
			WHERE n.deleted IS NULL AND p.deleted IS NULL`,
	}
	rapid.Check(t, func(t *rapid.T) {
		for range rapid.IntRange(1, 4).Draw(t, "changes") {
			w.exec(fmt.Sprintf(rapid.SampledFrom(changes).Draw(t, "change"), rapid.IntRange(0, 50).Draw(t, "row"),
				rapid.SampledFrom([]string{"api", "web", "Größe", `a"b,c`}).Draw(t, "name")))
		}
		w.sync()
		for ours, theirs := range same {
			require.Equal(t, w.rows(theirs), w.rows(ours), ours)
		}
		require.Zero(t, w.sync().Changed)
	})
}

func TestWhatTheSourceHasNoTraceOfIsMarkedAndStays(t *testing.T) {
	w := newWorld(t)
	w.exec(`CREATE TABLE kept AS SELECT * FROM tenant.clusters; CREATE TABLE kept_too AS SELECT * FROM tenant.organizations;
		TRUNCATE tenant.organizations CASCADE;
		UPDATE fleetview.keeper SET loss_seen = now() - interval '2 minutes'`)
	assert.Equal(t, catalog.Summary{Changed: 7}, w.sync())
	const states = "SELECT DISTINCT status, live, scheduled, counted, deleted IS NOT NULL, count(*) OVER () FROM fleetview.clusters"
	assert.Equal(t, []string{"(deleted,f,f,f,t,4)"}, w.rows(states))
	assert.Zero(t, w.sync().Changed)

	w.exec("INSERT INTO tenant.organizations SELECT * FROM kept_too; INSERT INTO tenant.clusters SELECT * FROM kept")
	w.sync()
	assert.Equal(t, []string{"(running,t,t,t,f,4)"}, w.rows(states))
}

// hooked runs a function between the source's two reads.
type hooked struct {
	catalog.Source
	between func() error
}

func (h hooked) Contents(ctx context.Context, shoots fleet.Shoots, clusters []uuid.UUID) (map[uuid.UUID]fleet.Contents, error) {
	if err := h.between(); err != nil {
		return nil, err
	}
	return h.Source.Contents(ctx, shoots, clusters)
}

func TestAFailedOrPartialReadChangesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ damage, want string }{
		"a column of clusters is gone":      {"ALTER TABLE tenant.clusters DROP shoot_status", "clusters.shoot_status does not exist"},
		"a column of organizations is gone": {"ALTER TABLE tenant.organizations DROP alias", "organizations.alias does not exist"},
		"a column of pools is gone":         {"ALTER TABLE tenant.node_pools DROP autoscale_max", "node_pools.autoscale_max does not exist"},
		"a column of the outbox is gone":    {"ALTER TABLE tenant.cluster_outbox DROP status", "cluster_outbox.status does not exist"},
		"a table is gone":                   {"DROP TABLE tenant.cluster_events", `"tenant.cluster_events" does not exist`},
		"a policy hides rows":               {"ALTER TABLE tenant.namespaces FORCE ROW LEVEL SECURITY", "row-level security"},
		"the second read fails":             {"", "cut off"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			before, beat := w.versions(), w.heartbeat()
			w.exec("UPDATE tenant.organizations SET name = 'new'; UPDATE tenant.projects SET name = 'new'; " + c.damage)
			w.syncer.Source = hooked{w.syncer.Source, func() error { return errors.New("cut off") }}
			_, err := w.syncer.Sync(t.Context())
			require.ErrorContains(t, err, c.want)
			assert.Equal(t, before, w.versions())
			assert.Equal(t, beat, w.heartbeat())
		})
	}
}

func TestAChangeBetweenTheTwoReadsIsNotKeptOnceItIsUndone(t *testing.T) {
	w := newWorld(t)
	source := w.syncer.Source
	w.exec("UPDATE tenant.projects SET alias = 'meant'")
	w.syncer.Source = hooked{source, func() error { return w.db.Exec(t.Context(), "UPDATE tenant.projects SET alias = 'a slip'") }}
	w.sync()
	w.syncer.Source = source
	w.exec("UPDATE tenant.projects SET alias = 'meant'")
	w.sync()
	assert.Equal(t, []string{"(meant)"}, w.rows("SELECT DISTINCT alias FROM fleetview.projects"))
}

func TestASyncHoldsNoLockOfFundamentsWhileItWrites(t *testing.T) {
	w := newWorld(t)
	w.exec("UPDATE tenant.projects SET alias = 'new'")
	w.syncer.Source = hooked{w.syncer.Source, func() error {
		return w.db.Exec(t.Context(), "BEGIN; LOCK tenant.organizations, tenant.clusters, tenant.namespaces NOWAIT; COMMIT")
	}}
	assert.Equal(t, 4, w.sync().Changed)
}

// A table that was rewritten after a snapshot was taken looks empty in that snapshot.
func TestASyncGivesWayToFundamentsMigrationAndNeverSeesItsTableEmpty(t *testing.T) {
	w := newWorld(t)
	before := w.versions()
	source, ok := w.syncer.Source.(*fundament.Source)
	require.True(t, ok)
	var syncing errgroup.Group
	require.NoError(t, pgx.BeginFunc(t.Context(), w.db.Admin, func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), "ALTER TABLE tenant.namespaces ALTER name TYPE varchar(63)")
		require.NoError(t, err)
		source.LockTimeout = 0
		_, err = w.syncer.Sync(t.Context())
		require.ErrorContains(t, err, "another transaction held a table")

		source.LockTimeout = time.Minute
		syncing.Go(func() error {
			summary, err := w.syncer.Sync(t.Context())
			assert.Zero(t, summary.Changed)
			return err
		})
		waits := map[string]bool{}
		require.Eventually(t, func() bool {
			for _, start := range w.rows("SELECT waitstart FROM pg_locks WHERE waitstart IS NOT NULL AND relation = 'tenant.namespaces'::regclass") {
				waits[start] = true
			}
			return len(waits) > 1 // it has given way once, and come back
		}, time.Minute, 10*time.Millisecond)
		return nil
	}))
	require.NoError(t, syncing.Wait())
	assert.Equal(t, before, w.versions())
}

func TestSyncsTakeTurns(t *testing.T) {
	w := newWorld(t)
	w.exec("UPDATE tenant.organizations SET alias = 'older'; UPDATE tenant.projects SET alias = 'older'")
	var newer errgroup.Group
	w.syncer.Source = hooked{w.syncer.Source, func() error {
		w.exec("UPDATE tenant.organizations SET alias = 'newer'")
		other := catalogtest.Syncer(t, w.db)
		newer.Go(func() error { _, err := other.Sync(t.Context()); return err })
		require.Eventually(t, func() bool {
			return len(w.rows("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")) > 0
		}, time.Minute, 10*time.Millisecond)
		return nil
	}}
	w.sync()
	require.NoError(t, newer.Wait())
	assert.Equal(t, []string{"(newer)"}, w.rows("SELECT DISTINCT alias FROM fleetview.organizations"))
}
