package upgrade_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/release"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/history"
)

func schema14(t testing.TB, deployable string) string {
	return release.BinaryOf(t, "8fe9206", deployable)
}

func TestHistoryOfSchema14StaysWholeAndItsFinalMonthsFinal(t *testing.T) {
	t.Parallel()
	month := history.Month.Floor(time.Now())
	read := &landscape.Shoot{Project: "acme", Namespace: "garden-acme", Workerless: true, Created: month.Add(-10 * time.Hour)}
	asleep := &landscape.Shoot{Project: "zoo", Namespace: "garden-zoo", Hibernated: true, Created: month.Add(-2 * time.Hour)}
	garden := landscape.New(t, read, asleep)
	db := pgtest.Empty(t)
	s := site{t: t}
	admin := process.Env{"FLEET_SOURCE": "gardener", "DATABASE_URL": db.AdminURL(), "GARDENER_KUBECONFIG": garden.Kubeconfig, "HISTORY_BACKFILL": "1500h"}
	collector := maps.Clone(admin)
	collector["DATABASE_URL"] = db.URL(database.LoginCollector)
	rows := func(query string) (rows []string) {
		require.NoError(t, db.Admin.QueryRow(t.Context(), "SELECT ARRAY(SELECT value::text FROM ("+query+") rows (value) ORDER BY 1)").Scan(&rows))
		return rows
	}
	const periods = "SELECT p FROM fleetview.periods p"
	const final = "SELECT organization_name || ' ' || (ended - began) FROM fleetview.final_lives"

	s.collector(schema14, 0, admin, "migrate")
	s.collector(schema14, 0, collector, "history")
	before := rows(periods)
	require.NotEmpty(t, before)
	s.collector(current, 0, admin, "migrate")
	assert.Equal(t, before, rows(periods))
	assert.Equal(t, []string{"acme 10:00:00"}, rows(final))
	assert.Equal(t, []string{landscape.Identity}, rows("SELECT identity FROM fleetview.garden"))

	// The hours that the old release left unread are read, and it still runs after a rollback.
	garden.Update(asleep, func(shoot *landscape.Shoot) {
		shoot.Hibernated = false
		shoot.Workerless = true
	})
	s.collector(current, 0, collector, "history")
	assert.Equal(t, []string{"acme 10:00:00", "zoo 02:00:00"}, rows(final))
	assert.Equal(t, []string{"120", "600"}, rows("SELECT measured FROM fleetview.months WHERE start < date_trunc('month', now(), 'UTC')"))
	s.collector(schema14, 0, collector, "history")
}
