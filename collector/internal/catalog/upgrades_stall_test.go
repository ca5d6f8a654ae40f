package catalog_test

import (
	"testing"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
)

func TestAStalledWatchOfProfilesUndoesNoForecast(t *testing.T) {
	const forecasts = "SELECT from_version, to_version FROM fleetview.forced_upgrades"
	nextYear := time.Now().AddDate(1, 0, 0)
	var never time.Time
	for name, c := range map[string]struct {
		before, after time.Time
		old, want     []string
	}{
		"another target":      {nextYear, nextYear, []string{"(1.33.4,1.33.5)"}, []string{"(1.33.4,1.33.6)"}},
		"a new expiry":        {never, nextYear, nil, []string{"(1.33.4,1.33.6)"}},
		"an expiry withdrawn": {nextYear, never, []string{"(1.33.4,1.33.5)"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			l, _ := w.watchShoot(func(*gardener.Shoot) {})
			expiring(l, c.before, "1.33.5")
			current := w.syncer.Garden
			line := l.Stalling(t)
			stalled := w.watcher(line.Kubeconfig)
			w.syncer.Garden = stalled
			w.settlesOn(forecasts, c.old...)

			line.Stalled.Store(true)
			expiring(l, c.after, "1.33.6")
			w.syncer.Garden = current
			w.settlesOn(forecasts, c.want...)

			w.syncer.Garden = stalled
			w.sync()
			assert.ElementsMatch(t, c.want, w.rows(forecasts))
		})
	}
}
