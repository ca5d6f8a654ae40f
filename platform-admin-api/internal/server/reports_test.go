package server_test

import (
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
)

// backdateClusters makes every cluster as old as 2020.
func (s *service) backdateClusters() {
	s.exec("UPDATE fleetview.clusters SET created = '2020-01-01T00:00Z'")
}

// ran stores that a cluster had some nodes for some days.
func (s *service) ran(cluster *fundamentdb.Cluster, nodes int64, first time.Time, days int) {
	s.t.Helper()
	var hours []history.Period
	for hour := range 24 * days {
		hours = append(hours, history.Period{
			Unit: history.Hour, Start: first.Add(time.Duration(hour) * time.Hour), Life: 60, Measured: 60,
			Figures: history.Figures{Machines: []history.Machines{{Type: "small", Nodes: 60 * nodes}}},
		})
	}
	life := history.Life{ClusterID: cluster.ID, Born: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)}
	require.NoError(s.t, pgx.BeginFunc(s.t.Context(), s.db.Admin, func(tx pgx.Tx) error {
		return historystore.New(tx).Put(s.t.Context(), historystore.Update{Life: life, Hours: hours, Now: first.AddDate(0, 0, days)})
	}))
}

func TestTheUsageFileHasTheRangeAndTheOrderThatWereAskedFor(t *testing.T) {
	t.Parallel()
	showcase := sample.Showcase()
	s := serve(t, showcase)
	s.backdateClusters()
	march := time.Date(2020, 3, 1, 0, 0, 0, 0, time.UTC)
	s.ran(showcase.Find("production"), 2, march.AddDate(0, 0, -2), 5)
	s.ran(showcase.Find("billing"), 3, march, 3)
	nodeHours := func(query string) []string {
		return describe(s.table("/platform/usage.csv?by=cluster&" + query)[:2], func(row map[string]string) string { return row["cluster_name"] + " " + row["node_hours"] })
	}

	assert.Equal(t, []string{"production 144", "billing 72"}, nodeHours("start=2020-02-28&end=2020-03-02&order_by=node_hours"))
	assert.Equal(t, []string{"billing 72", "production 48"}, nodeHours("start=2020-03-02T01:00:00%2B01:00&end=2020-03-03T00:00&order_by=node_hours"))
	assert.Equal(t, []string{"billing 216", "production 144"}, nodeHours("month=2020-03&order_by=node_hours"))
	assert.Equal(t, []string{"production 144", "billing 216"}, nodeHours("month=2020-03&order_by=node_hours&reverse=true"))
	assert.Equal(t, "production 144", nodeHours("month=2020-03&order_by=node_hours_before")[0])

	file := s.fetch(s.client, "/platform/usage.csv?start=2020-02-28&end=2020-03-02")
	assert.Regexp(t, `^start,end,organization_id,.*\n2020-02-28T00:00:00Z,2020-03-02T00:00:00Z,`, file.body)
	assert.Contains(t, file.header.Get("Content-Disposition"), "usage-2020-02-28T00-to-2020-03-02T00")
	assert.Regexp(t, `^month,organization_id,.*\n2020-03,`, s.get("/platform/usage.csv?month=2020-03"))
}

// stallReports blocks every read of a month's usage, until the function that it returns is called.
func (s *service) stallReports() (resume func()) {
	s.t.Helper()
	lock, err := s.db.Admin.Begin(s.t.Context())
	require.NoError(s.t, err)
	_, err = lock.Exec(s.t.Context(), "LOCK ONLY fleetview.months")
	require.NoError(s.t, err)
	return sync.OnceFunc(func() { assert.NoError(s.t, lock.Rollback(s.t.Context())) })
}

func call(method, message string) string {
	return "/fleet.v1.FleetService/" + method + "?encoding=json&message=" + url.QueryEscape(message)
}

func TestOnlyReportsWaitForReports(t *testing.T) {
	t.Parallel()
	generated := sample.Generate(400)
	s := serve(t, generated)
	s.backdateClusters()
	large := generated.Organizations[0].ID.String()
	small := generated.Organizations[len(generated.Organizations)-1]
	s.exec("UPDATE fleetview.clusters SET organization_id = $1 WHERE organization_id <> $2", large, small.ID)
	resume := s.stallReports()
	defer resume()

	answered := make(chan string, 100)
	var reports sync.WaitGroup
	ask := func(path string) {
		reports.Go(func() {
			assert.Equal(t, http.StatusOK, s.fetch(s.client, path).status, path)
			answered <- path
		})
	}
	for range 10 {
		ask("/platform/usage")
		ask("/platform/usage.csv")
		ask(call("GetUsageReport", "{}"))
	}
	require.Eventually(t, func() bool {
		var stalled bool
		err := s.db.Admin.QueryRow(t.Context(), "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").Scan(&stalled)
		return err == nil && stalled
	}, waitTimeout, 10*time.Millisecond)
	// These read no month, so only the wait for a turn can hold them.
	ask("/platform/clusters.csv")
	ask("/platform/organizations.csv")
	ask("/platform/upgrades.csv")
	ask("/platform/organizations/" + large + "?days=365")
	ask(call("GetTrend", `{"organizationId": "`+large+`"}`))

	for _, path := range []string{
		"/platform", "/platform?days=365", "/platform/clusters", "/platform/organizations", "/platform/capacity",
		"/platform/clusters/" + small.Clusters[0].ID.String(), "/platform/organizations/" + small.ID.String() + "?days=365",
		call("GetFleetSummary", "{}"), call("GetTrend", "{}"),
	} {
		s.get(path)
	}
	assert.Equal(t, http.StatusBadRequest, s.fetch(s.client, "/platform/usage.csv?month=odd").status, "a mistake is told at once")
	assert.Empty(t, answered)
	resume()
	reports.Wait()
	assert.Len(t, answered, 35)
}

func TestAReportThatGetsNoTurnDoesNotBlameTheDatabase(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/platform/usage.csv", call("GetUsageReport", "{}")} {
		s := serveFrom(t, pgtest.New(t), &sample.Fleet{}, 300*time.Millisecond)
		resume := s.stallReports()
		// Each report uses up its time, so the wait ends long before the last one's turn.
		replies := make([]reply, 12)
		var reports sync.WaitGroup
		for i := range replies {
			reports.Go(func() { replies[i] = s.asScript(s.client, path) })
		}
		reports.Wait()
		resume()

		var turnedAway int
		for _, got := range replies {
			if got.status == http.StatusTooManyRequests {
				turnedAway++
				assert.Contains(t, got.body, "many other reports are waiting")
			}
		}
		assert.Positive(t, turnedAway, path)
		assert.Eventually(t, func() bool { return s.fetch(s.client, path).status == http.StatusOK }, waitTimeout, 10*time.Millisecond, "no turn is lost")
	}
}
