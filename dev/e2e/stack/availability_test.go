//go:build e2e

package stack

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/internal/database"
)

// Minutes are real here, so this waits for two of them to begin.
func TestAnAPIServerThatStopsIsAnOutage(t *testing.T) {
	t.Parallel()
	api, err := realstack.StartAPIServer(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, api.Close()) })
	probe, address, err := api.StartProbe(t.Context())
	require.NoError(t, err)
	t.Cleanup(probe.Close)
	prometheus, err := url.Parse(address)
	require.NoError(t, err)
	nextMinute := func() time.Time {
		next := time.Now().Truncate(time.Minute).Add(time.Minute)
		time.Sleep(time.Until(next))
		return next
	}

	born := time.Now().Truncate(time.Minute)
	shoot := &landscape.Shoot{
		Namespace: "garden-acme", Project: "acme", Name: "api", Workerless: true, Created: born,
		Front: func(http.Handler) http.Handler { return httputil.NewSingleHostReverseProxy(prometheus) },
	}
	garden := landscape.New(t, shoot)
	db := pgtest.Gardener(t)
	stopped := nextMinute()
	require.NoError(t, api.Stop())
	end := nextMinute()

	// The running hour is read when a deletion begins.
	garden.Update(shoot, func(shoot *landscape.Shoot) { shoot.Deleting = end })
	result := process.Exec(t, "collector", process.Env{
		"FLEET_SOURCE": "gardener", "DATABASE_URL": db.URL(database.LoginCollector), "GARDENER_KUBECONFIG": garden.Kubeconfig, "PROMETHEUS_ALLOWED_HOSTS": "127.0.0.1",
	}, "history")
	require.Zero(t, result.ExitCode, result.Stdout+result.Stderr)

	var up, down int
	var began, ended time.Time
	require.NoError(t, db.Admin.QueryRow(t.Context(), `SELECT (SELECT sum(up) FROM fleetview.hours), minutes, began, ended FROM fleetview.outages`).Scan(&up, &down, &began, &ended))
	assert.Equal(t, []int{int(stopped.Sub(born).Minutes()), 1}, []int{up, down})
	assert.Equal(t, []int64{stopped.Unix(), end.Unix()}, []int64{began.Unix(), ended.Unix()})
}
