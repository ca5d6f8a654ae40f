package cli

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/gardenwatch"
	"github.com/fleetview-dev/fleetview/collector/internal/source/fundament"
	"github.com/fleetview-dev/fleetview/collector/internal/source/gardener"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenscope"
)

// source is the fleet's source, with the way to the garden.
type source struct {
	kind   fleet.Source
	garden *promsource.Source
	scope  string
	// lockTimeout, if set, replaces the default of the source fundament.
	lockTimeout time.Duration
}

// openSource reads the files that the settings name, and makes no request.
func openSource(scope gardenscope.Settings, s promsource.Settings, logger *slog.Logger, metrics prometheus.Registerer) (opened source, err error) {
	opened.kind = scope.Source
	opened.scope = scope.Describe(s.GardenNamespaces)
	if within, scoped := scope.Scope(s.GardenNamespaces); scoped {
		opened.garden, err = promsource.OpenWithin(s, within, logger, metrics)
	} else {
		opened.garden, err = promsource.Open(s, logger, metrics)
	}
	return opened, err
}

// noShoots is for a command that only syncs. With Fundament, that needs no garden either.
func noShoots(garden gardenscope.Garden) promsource.Settings {
	return promsource.Settings{Kubeconfig: garden.Kubeconfig, GardenNamespaces: garden.Namespaces, Mode: promsource.Mock}
}

// withSyncer follows the garden for as long as use runs.
func (s source) withSyncer(ctx context.Context, pool *pgxpool.Pool, config CatalogSettings, use func(*catalog.Syncer) error) error {
	// The resolver outlives ctx: if it stopped first, running attempts would record that as their shoot's failure.
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go func() { _ = s.garden.Run(following) }() // never fails

	syncer := &catalog.Syncer{
		Store: store.New(pool), Labelled: s.kind != fleet.Gardener, Interval: config.CatalogInterval.Duration, Retention: config.EventRetention.Duration,
	}
	if s.garden.Garden != nil {
		syncer.Scope = s.scope
		var err error
		if syncer.Garden, err = gardenwatch.New(following, s.garden); err != nil {
			return err
		}
	}
	if s.kind == fleet.Gardener {
		syncer.Source = &gardener.Source{Garden: s.garden, Listings: gardener.NewListings(pool)}
		return use(syncer)
	}
	tables, err := fundament.Open(ctx, pool)
	if err != nil {
		return err
	}
	defer tables.Close()
	tables.LockTimeout, syncer.Source = cmp.Or(s.lockTimeout, tables.LockTimeout), tables
	return use(syncer)
}
