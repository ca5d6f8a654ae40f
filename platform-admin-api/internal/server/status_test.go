package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/clusterstatus"
	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/hostdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// statusCase is the rows of a cluster, and the facts that they amount to.
type statusCase struct {
	cluster hostdb.Cluster
	shoot   *sample.Shoot
	facts   clusterstatus.Facts
}

// vary returns each case once for each value.
func vary[T any](cases []statusCase, values []T, apply func(*statusCase, T)) (varied []statusCase) {
	for _, c := range cases {
		for _, value := range values {
			changed := c
			apply(&changed, value)
			varied = append(varied, changed)
		}
	}
	return varied
}

func unless(null, text string) *string {
	if text == null {
		return nil
	}
	return &text
}

func everyStatusCase(newerHost bool) []statusCase {
	both := []bool{false, true}
	cases := vary([]statusCase{{}}, both, func(c *statusCase, v bool) { c.cluster.Deleted, c.facts.Deleted = v, v })
	cases = vary(cases, []string{hostdb.NoStatus, "pending", "progressing", "ready", "error", "deleting", "deleted", "lost", "new"},
		func(c *statusCase, v string) { c.cluster.Status, c.facts.ShootStatus = v, unless(hostdb.NoStatus, v) })
	cases = vary(cases, []string{"", "Something else", clusterstatus.WaitingForHealthChecks},
		func(c *statusCase, v string) { c.cluster.StatusMessage, c.facts.StatusMessage = v, unless("", v) })
	if newerHost {
		cases = vary(cases, []string{"", "healthy", "unhealthy"},
			func(c *statusCase, v string) { c.cluster.Health, c.facts.ShootHealth = v, unless("", v) })
		cases = vary(cases, both, func(c *statusCase, v bool) { c.cluster.Updating, c.facts.ShootUpdating = v, v })
	}

	type history struct {
		syncs             []hostdb.Sync
		failed, completed bool
	}
	failed, completed := hostdb.Sync{Event: "created", Status: "failed"}, hostdb.Sync{Event: "updated", Status: "completed"}
	cases = vary(cases, []history{
		{},
		{syncs: []hostdb.Sync{failed, {Event: "updated", Status: "retrying"}}},
		{syncs: []hostdb.Sync{failed, {Event: "ready", Status: "completed"}}, failed: true},
		{syncs: []hostdb.Sync{failed, completed, {Event: "ready", Status: "failed"}}, completed: true},
		{syncs: []hostdb.Sync{completed, failed}, failed: true, completed: true},
	}, func(c *statusCase, v history) {
		c.cluster.Syncs, c.facts.LatestSyncFailed, c.facts.AnySyncCompleted = v.syncs, v.failed, v.completed
	})

	shoots := []*sample.Shoot{nil, {Contested: true, Hibernated: true, Healthy: new(false)}, {Deleted: true, Hibernated: true, Healthy: new(false)}}
	for _, hibernated := range both {
		for _, healthy := range []*bool{nil, new(true), new(false)} {
			shoots = append(shoots, &sample.Shoot{Hibernated: hibernated, Healthy: healthy})
		}
	}
	return vary(cases, shoots, func(c *statusCase, v *sample.Shoot) {
		if v == nil {
			return
		}
		if c.shoot = new(*v); !v.Contested && !v.Deleted {
			c.facts.Hibernated, c.facts.ShootHealthy = v.Hibernated, v.Healthy
		}
	})
}

func TestSQLAndGoAgreeOnEveryStatus(t *testing.T) {
	t.Parallel()
	for newerHost, db := range map[bool]*pgtest.DB{true: pgtest.New(t), false: pgtest.MigratedHost(t)} {
		fleet, facts := &sample.Fleet{}, map[uuid.UUID]clusterstatus.Facts{}
		organization := fleet.Organization("acme", "")
		for i, c := range everyStatusCase(newerHost) {
			c.cluster.Name = fmt.Sprint(i)
			facts[fleet.Cluster(organization, &c.cluster, c.shoot, nil).ID] = c.facts
		}
		require.NoError(t, fleet.Insert(t.Context(), db.Admin))
		require.NoError(t, db.Exec(t.Context(), "ANALYZE"))

		rows, err := db.Pool(t, database.RoleStaffAPI).Query(t.Context(), "SELECT id, status, needs_attention, counted FROM tenant.fleet_cluster_states")
		require.NoError(t, err)
		seen, count := map[clusterstatus.Status]bool{}, 0
		for ; rows.Next(); count++ {
			var id uuid.UUID
			var status clusterstatus.Status
			var needsAttention, counted bool
			require.NoError(t, rows.Scan(&id, &status, &needsAttention, &counted))
			f := facts[id]
			require.Equal(t, clusterstatus.Of(f), status, "%+v", f)
			require.Equal(t, status.NeedsAttention(), needsAttention, "%+v", f)
			require.Equal(t, !f.Deleted && f.ShootStatus != nil && *f.ShootStatus == "ready" && !f.Hibernated, counted, "%+v", f)
			seen[status] = true
		}
		require.NoError(t, rows.Err())
		assert.Len(t, facts, count)
		for _, status := range clusterstatus.All() {
			assert.Equal(t, newerHost || status != clusterstatus.Upgrading, seen[status], status)
		}
	}
}

func TestEveryStatusHasItsOwnValueInTheAPI(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	fleet.Cluster(fleet.Organizations[0], &hostdb.Cluster{Name: "upgrading", Updating: true}, nil, nil)
	s := serve(t, fleet)
	for _, status := range clusterstatus.All() {
		found := s.clusters(&fleetv1.ListClustersRequest{Query: new("status:" + string(status))})
		require.NotEmpty(t, found, status)
		for _, cluster := range found {
			assert.Equal(t, "CLUSTER_STATUS_"+strings.ToUpper(string(status)), cluster.GetStatus().String())
		}
	}
}

func TestSinceWhenAClusterNeedsAttention(t *testing.T) {
	t.Parallel()
	now := time.Now().Truncate(time.Second)
	at := func(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }
	failed := func(hours int) hostdb.Event { return hostdb.Event{Type: "status_error", At: at(hours)} }
	ready := hostdb.Event{Type: "status_ready", At: at(5)}
	cases := map[string]struct {
		status string
		events []hostdb.Event
		shoot  *sample.Shoot
		want   time.Time
	}{
		"failing conditions":        {"ready", []hostdb.Event{failed(9)}, &sample.Shoot{Healthy: new(false), UnhealthySince: at(2)}, at(2)},
		"unhealthy, start unknown":  {"ready", []hostdb.Event{failed(9)}, &sample.Shoot{Healthy: new(false)}, time.Time{}},
		"the first of this run":     {"error", []hostdb.Event{failed(9), ready, failed(4), failed(1)}, nil, at(4)},
		"an error that was mended":  {"lost", []hostdb.Event{failed(9), ready}, nil, time.Time{}},
		"no event, but conditions":  {"error", nil, &sample.Shoot{Healthy: new(false), UnhealthySince: at(3)}, at(3)},
		"in trouble once, fine now": {"ready", []hostdb.Event{failed(1)}, nil, time.Time{}},
	}
	fleet := &sample.Fleet{}
	organization := fleet.Organization("acme", "")
	for name, c := range cases {
		fleet.Cluster(organization, &hostdb.Cluster{Name: name, Status: c.status, Events: c.events}, c.shoot, nil)
	}
	found := serve(t, fleet).clusters(&fleetv1.ListClustersRequest{OrderBy: fleetv1.ClusterOrder_CLUSTER_ORDER_LONGEST_IN_TROUBLE.Enum()})
	assert.Equal(t, []string{
		"the first of this run", "no event, but conditions", "failing conditions",
		"an error that was mended", "unhealthy, start unknown", "in trouble once, fine now",
	}, names(found))
	for _, cluster := range found {
		if want := cases[cluster.GetName()].want; want.IsZero() {
			assert.Nil(t, cluster.GetNeedsAttentionSince(), cluster.GetName())
		} else {
			assert.WithinDuration(t, want, cluster.GetNeedsAttentionSince().AsTime(), 0, cluster.GetName())
		}
	}
}
