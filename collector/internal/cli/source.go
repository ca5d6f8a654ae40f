package cli

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/source/fundament"
	"github.com/fleetview-dev/fleetview/collector/internal/source/gardener"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// source is the fleet's source, with the way to the garden.
type source struct {
	settings gardenconn.Settings
	garden   *gardenconn.Connection
	// lockTimeout, if set, replaces the default of the source fundament.
	lockTimeout time.Duration
}

// noShoots is for a command that only syncs. With Fundament, that needs no garden either.
var noShoots = gardenconn.Prometheus{Mode: gardenconn.Mock}

// openSource reads the files that the settings name, and makes no request.
func openSource(s gardenconn.Settings, p gardenconn.Prometheus, logger *slog.Logger, metrics prometheus.Registerer) (source, error) {
	garden, err := gardenconn.OpenWithFacts(s, p, logger, metrics)
	return source{settings: s, garden: garden}, err
}

// withSyncer follows the garden for as long as use runs.
func (s source) withSyncer(ctx context.Context, pool *pgxpool.Pool, config CatalogSettings, use func(*catalog.Syncer) error) error {
	defer s.garden.Follow(ctx)()

	syncer := &catalog.Syncer{
		Store:          store.New(pool),
		Garden:         s.garden.Facts,
		Labelled:       s.settings.Source == fleet.Fundament,
		Interval:       config.CatalogInterval.Duration,
		ChecksDisabled: config.ChecksDisabled,
		Retention:      config.EventRetention.Duration,
	}
	if syncer.Garden != nil {
		syncer.Scope = s.settings.Scope()
	}
	if !syncer.Labelled {
		syncer.Source = &gardener.Source{Garden: s.garden, Listings: gardener.NewListings(pool)}
		return use(syncer)
	}
	tables, err := fundament.Open(ctx, pool)
	if err != nil {
		return err
	}
	defer tables.Close()
	tables.LockTimeout = cmp.Or(s.lockTimeout, tables.LockTimeout)
	syncer.Source = tables
	return use(syncer)
}
