package fundament_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog/catalogtest"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var now = time.Now().UTC().Truncate(time.Second)

func hoursAgo(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }

type (
	row    = fundamentdb.Cluster
	syncs  = []fundamentdb.Sync
	events = []fundamentdb.Event
	shoots = []fleet.ShootFacts
)

// example is a cluster's rows, the Shoots that claim it, and what the source should make of them.
type example[T any] struct {
	row    row
	shoots shoots
	want   T
}

// check reads the examples through the real functions, after a list of the garden at listed.
func check[T any](t *testing.T, listed time.Time, examples map[string]example[T], got func(fleet.Cluster) T, more ...pgtest.Release) {
	t.Helper()
	db, acme := pgtest.MigratedHost(t, append(more, pgtest.Health, pgtest.Lifecycle)...), &fundamentdb.Organization{Name: "acme"}
	garden := fleet.Shoots{Listed: listed, Claims: map[uuid.UUID][]*fleet.Shoot{}}
	for name, e := range examples {
		e.row.ID, e.row.Name = uuid.New(), name
		acme.Clusters = append(acme.Clusters, &e.row)
		for _, facts := range e.shoots {
			garden.Add(&fleet.Shoot{ShootFacts: facts, ClusterID: &e.row.ID})
		}
	}
	require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin, acme))
	_, clusters, err := catalogtest.Syncer(t, db).Source.Read(t.Context(), garden)
	require.NoError(t, err)
	require.Len(t, clusters, len(examples))
	for _, cluster := range clusters {
		assert.Equal(t, examples[cluster.Name].want, got(cluster), cluster.Name)
	}
}

func statusOf(c fleet.Cluster) fleet.Status { return c.Status }

func TestOnlyFourEventsAreSyncsAndAPoolsFailureShows(t *testing.T) {
	t.Parallel()
	failed, completed := fundamentdb.Sync{Event: "created", Status: "failed"}, fundamentdb.Sync{Event: "updated", Status: "completed"}
	pending := func(own syncs, pools ...*fundamentdb.Pool) row {
		return row{Status: "pending", Syncs: own, Pools: pools}
	}
	examples := map[string]example[fleet.Status]{
		"a pool's has failed":       {row: pending(syncs{completed}, &fundamentdb.Pool{Syncs: syncs{completed, failed}}), want: fleet.Error},
		"one pool of two":           {row: pending(nil, &fundamentdb.Pool{Syncs: syncs{failed}}, &fundamentdb.Pool{Syncs: syncs{completed, completed}}), want: fleet.Error},
		"a pool's has been mended":  {row: pending(nil, &fundamentdb.Pool{Syncs: syncs{failed, completed}}), want: fleet.Provisioning},
		"a deleted pool's":          {row: pending(nil, &fundamentdb.Pool{Deleted: true, Syncs: syncs{failed}}), want: fleet.Provisioning},
		"a pool's hides no failure": {row: pending(syncs{failed}, &fundamentdb.Pool{Syncs: syncs{completed, completed}}), want: fleet.Error},
		"a ready cluster's pool":    {row: row{Pools: []*fundamentdb.Pool{{Syncs: syncs{failed}}}}, want: fleet.Running},
	}
	for event, isSync := range map[string]bool{
		"created": true, "updated": true, "deleted": true, "reconcile": true, "ready": false, "api_available": false, "yet_to_come": false,
	} {
		after, want := syncs{failed, {Event: event, Status: "completed"}}, fleet.Error
		if isSync {
			want = fleet.Provisioning
		}
		examples[event] = example[fleet.Status]{row: pending(after), want: want}
		examples[event+", with no status"] = example[fleet.Status]{row: row{Status: fundamentdb.NoStatus, Syncs: after}, want: want}
		examples[event+", of a pool"] = example[fleet.Status]{row: pending(nil, &fundamentdb.Pool{Syncs: after}), want: want}
	}
	check(t, now, examples, statusOf)
}

func TestANewerFundamentTakesAnyLaterSyncForARepair(t *testing.T) {
	t.Parallel()
	at := func(status string, hours int) syncs {
		return syncs{{Event: "updated", Status: status, Info: "refused", At: hoursAgo(hours)}}
	}
	gpu := func() *fundamentdb.Pool { return &fundamentdb.Pool{Name: "gpu", Syncs: at("failed", 5)} }
	failure := fleet.Trouble{Cause: fleet.CauseSyncFailed, Detail: "Pool gpu: refused", CauseSince: new(hoursAgo(5).UTC())}
	for repaired, releases := range map[fleet.Trouble][]pgtest.Release{failure: nil, {}: {pgtest.PoolStatus}} {
		check(t, now, map[string]example[fleet.Trouble]{
			"an earlier sync":      {row: row{Syncs: at("completed", 6), Pools: []*fundamentdb.Pool{gpu()}}, want: failure},
			"a later one, pending": {row: row{Syncs: at("pending", 4), Pools: []*fundamentdb.Pool{gpu()}}, want: failure},
			"the cluster's":        {row: row{Syncs: at("completed", 4), Pools: []*fundamentdb.Pool{gpu()}}, want: repaired},
			"another pool's":       {row: row{Pools: []*fundamentdb.Pool{gpu(), {Name: "cpu", Syncs: at("completed", 4)}}}, want: repaired},
		}, func(c fleet.Cluster) fleet.Trouble {
			if since := c.Reported.Sync.CauseSince; since != nil {
				*since = since.UTC()
			}
			return c.Reported.Sync
		}, releases...)
	}
}

func TestSinceWhenAClusterNeedsAttention(t *testing.T) {
	t.Parallel()
	at := func(kind string, hours int) fundamentdb.Event {
		return fundamentdb.Event{Type: "status_" + kind, At: hoursAgo(hours)}
	}
	unhealthy := shoots{{Healthy: new(false), UnhealthySince: new(hoursAgo(2))}}
	check(t, now, map[string]example[time.Time]{
		"lost":                        {row{Status: "lost", Events: events{at("ready", 9), at("lost", 4)}}, unhealthy, hoursAgo(4)},
		"in error, and then lost":     {row{Status: "lost", StatusSince: hoursAgo(1), Events: events{at("error", 6), at("lost", 1)}}, nil, hoursAgo(6)},
		"lost once, and ready since":  {row{Status: "error", Events: events{at("lost", 9), at("ready", 8)}}, nil, time.Time{}},
		"no event, but the column":    {row{Status: "error", StatusSince: hoursAgo(5)}, unhealthy, hoursAgo(5)},
		"the column of a lost one":    {row{Status: "lost", StatusSince: hoursAgo(7)}, nil, hoursAgo(7)},
		"the column says: pending":    {row{Status: "pending", StatusSince: hoursAgo(5), Syncs: syncs{{Event: "created", Status: "failed"}}}, nil, time.Time{}},
		"the column says: ready":      {row{StatusSince: hoursAgo(20)}, unhealthy, hoursAgo(2)},
		"only the Shoot's conditions": {row{Status: "error"}, unhealthy, hoursAgo(2)},
		"in no trouble":               {row{StatusSince: hoursAgo(3), Events: events{at("lost", 1)}}, nil, time.Time{}},
	}, func(c fleet.Cluster) time.Time { return fleet.OrZero(c.NeedsAttentionSince) })
}

func TestWhichClustersAreCollectedAndCounted(t *testing.T) {
	t.Parallel()
	const measured, notMonitored, asleep, leftOut = "measured", "not monitored", "scheduled only", "left out"
	examples := map[string]example[string]{
		"ready, with no Shoot seen":  {row{}, nil, measured},
		"ready, and still creating":  {row{}, shoots{{Creating: true}}, measured},
		"ready, hibernated":          {row{}, shoots{{Hibernated: true}}, asleep},
		"ready, going to sleep":      {row{}, shoots{{Hibernating: true}}, measured},
		"ready, for testing":         {row{}, shoots{{Unmonitored: true}}, notMonitored},
		"in error, with no Shoot":    {row{Status: "error"}, nil, leftOut},
		"in error, never created":    {row{Status: "error"}, shoots{{Creating: true}}, leftOut},
		"in error, hibernated":       {row{Status: "error"}, shoots{{Hibernated: true}}, leftOut},
		"in error, going to sleep":   {row{Status: "error"}, shoots{{Hibernating: true}}, measured},
		"in error, with two Shoots":  {row{Status: "error"}, shoots{{Hibernated: true}, {}}, measured},
		"deleted, with a live Shoot": {row{Deleted: true}, shoots{{}}, leftOut},
	}
	for _, status := range []string{fundamentdb.NoStatus, "pending", "progressing", "error", "deleting", "deleted", "lost", "new"} {
		examples[status] = example[string]{row{Status: status}, shoots{{}}, measured}
	}
	check(t, now, examples, func(c fleet.Cluster) string {
		switch {
		case c.Scheduled && c.Measured():
			return measured
		case c.Scheduled && c.NotMonitored():
			return notMonitored
		case c.Scheduled:
			return asleep
		case c.Counted:
			return "counted, and never collected"
		}
		return leftOut
	})
}

func TestWhenADeletedClusterReadsDeleted(t *testing.T) {
	t.Parallel()
	gone, going := row{Deleted: true, Status: "deleted"}, row{Deleted: true, Status: "deleting"}
	check(t, now.Add(time.Hour), map[string]example[fleet.Status]{
		"both say that the Shoot is gone": {gone, nil, fleet.Deleted},
		"the garden says so":              {going, nil, fleet.Deleted},
		"the Shoot is still there":        {going, shoots{{}}, fleet.Deleting},
		"whatever Fundament says":         {gone, shoots{{}}, fleet.Deleting},
		"two are still there":             {going, shoots{{}, {}}, fleet.Deleting},
		"a live row":                      {row{Status: "deleted"}, nil, fleet.Stopped},
	}, statusOf)
	check(t, hoursAgo(1), map[string]example[fleet.Status]{
		"Fundament says so, after our last list": {gone, shoots{{}}, fleet.Deleted},
		"nobody has looked since":                {going, nil, fleet.Deleting},
	}, statusOf)
}
