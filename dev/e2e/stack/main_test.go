//go:build e2e

// Package stack tests the collector, the extension, garden-access and the charts
// against real Kubernetes and Prometheus components.
package stack

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func startAPIServer(t *testing.T, plugins ...string) *realstack.APIServer {
	t.Helper()
	api, err := realstack.StartAPIServer(t.Context(), plugins...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, api.Close()) })
	return api
}

func startMonitoring(t *testing.T, api *realstack.APIServer, options realstack.MonitoringOptions) *realstack.Monitoring {
	t.Helper()
	monitoring, err := api.StartMonitoring(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(monitoring.Close)
	return monitoring
}

func eventually(t *testing.T, what string, check func(context.Context) error) {
	t.Helper()
	require.NoError(t, realstack.WaitFor(t.Context(), what, check))
}
