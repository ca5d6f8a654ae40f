package cli

import (
	"context"
	"flag"
	"log/slog"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/common/service"
	"github.com/fleetview-dev/fleetview/common/settings"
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
		// One connection for the sync, and one for /readyz.
		pool, err := database.Open(ctx, string(config.DatabaseURL), database.Options{Application: "fleetview-sync", MaxConns: 2})
		if err != nil {
			return err
		}
		defer pool.Close()
		return withSyncer(ctx, pool, config.CatalogSettings, func(syncer *catalog.Syncer) error {
			return process.Serve(ctx, service.Parts{
				Ready: pool.Ping, Workers: []func(context.Context) error{syncer.Worker(process.Logger, process.Metrics)},
			})
		})
	})
}
