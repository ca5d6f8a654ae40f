package landscape

import (
	"log/slog"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// Client returns a client of the simulated garden.
func (l *Landscape) Client(t testing.TB) *garden.Client {
	t.Helper()
	client, err := garden.NewClient(l.RESTConfig())
	require.NoError(t, err)
	return client
}

// Resolver runs a real resolver against the landscape until the test ends.
func (l *Landscape) Resolver(t testing.TB, options promresolver.Options) *promresolver.Resolver {
	t.Helper()
	options.Logger = slog.New(slog.DiscardHandler)
	resolver, err := promresolver.New(l.Client(t), options)
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { resolver.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return resolver
}
