package cli

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/partsecrets"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/settings"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

type migrateSettings struct {
	settings.Database
	gardenconn.Settings
	PartSecrets partsecrets.Plan `env:"PART_SECRETS" help:"the Secrets to make for the parts, as JSON; the chart sets it"`
}

func prepareMigrate(flags *flag.FlagSet) action {
	options := migrator.Options{Output: os.Stdout}
	flags.BoolVar(&options.DryRun, "dry-run", false, "check the privileges and names, print the steps, and change nothing")
	flags.BoolVar(&options.Isolated, "isolated", false, "agree to convert a database in the old layout, which shuts out the fun_* logins for good")
	flags.DurationVar(&options.LockTimeout, "lock-timeout", migrator.DefaultLockTimeout, "how long to wait for a lock on one of the host's tables")
	return withoutArguments(func(ctx context.Context) error {
		if options.LockTimeout <= 0 {
			return usageErrorf("--lock-timeout takes a positive duration")
		}
		config, err := settings.Load[migrateSettings]()
		if err != nil {
			return err
		}
		options.Source = config.Source
		plain := config.Source == fleet.Gardener
		secrets, err := config.PartSecrets.Prepare(ctx, string(config.DatabaseURL))
		if err != nil {
			return err
		}
		return withAdmin(ctx, config.Database, func(admin *pgxpool.Pool) error {
			if err := migrator.Run(ctx, admin, options); err != nil || options.DryRun {
				return err
			}
			if err := secrets.Apply(ctx, admin, os.Stdout); err != nil {
				return err
			}
			return asOwner(ctx, admin, config.Setting, func(owner *pgxpool.Pool) error {
				if plain && config.Kubeconfig == "" {
					fmt.Println("The catalog is not synced, because GARDENER_KUBECONFIG is not set. The collector fills it.")
					return nil
				}
				err := syncAndReport(ctx, owner, config, options.LockTimeout)
				if err != nil && plain && !gardenconn.IsOtherGarden(err) {
					// A garden that is away must not hold up an upgrade of ours.
					fmt.Printf("warning: the catalog is not synced, and the collector will try again: %v\n", err)
					return ctx.Err()
				}
				return err
			})
		})
	})
}

func syncAndReport(ctx context.Context, owner *pgxpool.Pool, config migrateSettings, lockTimeout time.Duration) error {
	from, err := openSource(config.Settings, noShoots, slog.New(slog.DiscardHandler), nil)
	if err != nil {
		return err
	}
	from.lockTimeout = lockTimeout
	return from.withSyncer(ctx, owner, CatalogSettings{}, func(syncer *catalog.Syncer) error {
		summary, err := syncer.Sync(ctx)
		if err == nil {
			fmt.Printf("The catalog is synced. Organizations: %d. Clusters: %d.\n", summary.Organizations, summary.Clusters)
		}
		return err
	})
}
