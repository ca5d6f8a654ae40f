package cli

import (
	"context"
	"flag"
	"log/slog"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/readiness"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

type syncSettings struct {
	CatalogSettings
	settings.Process
}

func prepareSync(*flag.FlagSet) action {
	return withoutArguments(func(ctx context.Context) error {
		config, err := settings.Load[syncSettings]()
		if err != nil {
			return err
		}
		process := service.NewProcess("collector", config.Process)
		slog.SetDefault(process.Logger)
		from, err := openSource(config.Settings, noShoots, process.Logger, process.Metrics)
		if err != nil {
			return err
		}
		pool, err := checkedPrimary(ctx, config.CatalogSettings, database.Options{Application: "fleetview-sync", MaxConns: 2})
		if err != nil {
			return err
		}
		defer pool.Close()
		replica, err := readiness.New(ctx, pool, from.garden.Listed)
		if err != nil {
			return err
		}
		defer replica.Close()
		return from.withSyncer(ctx, pool, config.CatalogSettings, func(syncer *catalog.Syncer) error {
			syncer.Command = store.CommandSync
			return process.Serve(ctx, service.Parts{
				Ready: replica.Ready, Workers: []func(context.Context) error{syncer.Worker(process.Logger, process.Metrics), replica.Sweeper(process.Logger)},
			})
		})
	})
}
