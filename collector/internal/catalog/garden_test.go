package catalog_test

import (
	"log/slog"
	"testing"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// watchShoot gives one cluster a Shoot on 1.33.4, whose profile is "aws", and has the syncs read its garden.
func (w world) watchShoot(edit func(*gardener.Shoot)) (*landscape.Landscape, *landscape.Shoot) {
	shoot := &landscape.Shoot{Name: "web", Edit: func(s *gardener.Shoot) {
		landscape.UseProfile(s, "aws", "1.0.0")
		edit(s)
	}}
	require.NoError(w, w.db.Admin.QueryRow(w.Context(), "SELECT id::text FROM tenant.clusters LIMIT 1").Scan(&shoot.ClusterID))
	l := landscape.New(w, shoot)
	w.syncer.Garden = w.watcher(l.Kubeconfig)
	return l, shoot
}

func (w world) watcher(kubeconfig string) *gardenconn.Facts {
	source, err := gardenconn.OpenWithFacts(gardenconn.Settings{Access: gardenconn.Access{Kubeconfig: kubeconfig}}, gardenconn.Prometheus{Mode: gardenconn.PerShoot}, slog.New(slog.DiscardHandler), nil)
	require.NoError(w, err)
	w.Cleanup(source.Follow(w.Context()))
	return source.Facts
}

// settlesOn syncs until the query has these rows, and once more, which must change nothing.
func (w world) settlesOn(query string, want ...string) {
	w.Helper()
	require.EventuallyWithT(w, func(c *assert.CollectT) {
		w.sync()
		assert.ElementsMatch(c, want, w.rows(query))
	}, time.Minute, 50*time.Millisecond)
	w.sync()
	require.ElementsMatch(w, want, w.rows(query))
}

func expiring(l *landscape.Landscape, expires time.Time, next string) {
	never := time.Time{}
	l.PutProfile("", "aws", landscape.Profile(
		[]gardener.ExpirableVersion{landscape.Version("1.33.4", expires), landscape.Version(next, never)},
		[]gardener.ExpirableVersion{landscape.Version("1.0.0", never)}))
}

func TestASyncMissesNoChange(t *testing.T) {
	w := newWorld(t)
	l, shoot := w.watchShoot(func(*gardener.Shoot) {})
	const state = `SELECT name, facts ? 'hibernated', contested FROM fleetview.gardener_shoots WHERE deleted IS NULL
		UNION ALL SELECT from_version || '>' || coalesce(to_version, '?'), NULL, NULL FROM fleetview.forced_upgrades`
	nextYear := time.Now().AddDate(1, 0, 0)
	expiring(l, nextYear, "1.33.5")
	w.settlesOn(state, "(web,f,f)", "(1.33.4>1.33.5,,)")

	expiring(l, nextYear, "1.33.6")
	w.settlesOn(state, "(web,f,f)", "(1.33.4>1.33.6,,)")

	l.Update(shoot, func(s *landscape.Shoot) { s.Hibernated = true })
	w.settlesOn(state, "(web,t,f)", "(1.33.4>1.33.6,,)")

	twin := &landscape.Shoot{Name: "twin", ClusterID: shoot.ClusterID}
	require.NoError(t, l.Add(twin))
	w.settlesOn(state, "(web,t,t)", "(twin,f,t)", "(>?,,)")
	l.Remove(twin)
	w.settlesOn(state, "(web,t,f)", "(1.33.4>1.33.6,,)")

	// As another replica writes.
	w.exec("UPDATE fleetview.gardener_shoots SET facts = facts - 'hibernated', digest = 1; DELETE FROM fleetview.forced_upgrades")
	w.settlesOn(state, "(web,t,f)", "(1.33.4>1.33.6,,)")

	l.Update(shoot, func(s *landscape.Shoot) { s.Version = "1.33.6" })
	w.settlesOn(state, "(web,t,f)")
	l.Update(shoot, func(s *landscape.Shoot) { s.Version = "1.33.4" })
	w.settlesOn(state, "(web,t,f)", "(1.33.4>1.33.6,,)")
}

func TestAnUpgradeMovesToTheNextDayWhenItsWindowHasPassed(t *testing.T) {
	w := newWorld(t)
	// Gardener starts nothing in a window's last 15 minutes.
	closes := time.Now().UTC().Add(5 * time.Second).Truncate(time.Second)
	l, _ := w.watchShoot(func(s *gardener.Shoot) {
		const layout = "150405-0700"
		s.Spec.Maintenance.TimeWindow = &gardener.MaintenanceTimeWindow{Begin: closes.Add(-time.Hour).Format(layout), End: closes.Add(15 * time.Minute).Format(layout)}
	})
	expiring(l, closes.AddDate(0, 0, -7), "1.33.5")
	w.settlesOn("SELECT to_version, to_char(window_end AT TIME ZONE 'UTC', 'YYYYMMDDHH24MISS') FROM fleetview.forced_upgrades",
		"(1.33.5,"+closes.AddDate(0, 0, 1).Format("20060102150405")+")")
}
