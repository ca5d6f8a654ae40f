package cli

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/source/fundament"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/settings"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

func prepareMigrate(flags *flag.FlagSet) action {
	options := migrator.Options{Output: os.Stdout}
	flags.BoolVar(&options.DryRun, "dry-run", false, "check the privileges and names, print the steps, and change nothing")
	flags.BoolVar(&options.Isolated, "isolated", false, "leave nothing of ours in the schema tenant but grants and policies, and shut out the fun_* logins, for good")
	flags.DurationVar(&options.LockTimeout, "lock-timeout", migrator.DefaultLockTimeout, "how long to wait for a lock on one of the host's tables")
	return withoutArguments(func(ctx context.Context) error {
		if options.LockTimeout <= 0 {
			return misuse("--lock-timeout takes a positive duration")
		}
		config, err := settings.Load[settings.Database]()
		if err != nil {
			return err
		}
		return withAdmin(ctx, config, func(admin *pgxpool.Pool) error {
			if err := migrator.Run(ctx, admin, options); err != nil || options.DryRun {
				return err
			}
			return asOwner(ctx, admin, func(owner *pgxpool.Pool) error {
				return syncAndSay(ctx, owner, options.LockTimeout)
			})
		})
	})
}

func syncAndSay(ctx context.Context, owner *pgxpool.Pool, lockTimeout time.Duration) error {
	source, err := fundament.Open(ctx, owner)
	if err != nil {
		return err
	}
	defer source.Close()
	source.LockTimeout = lockTimeout
	syncer := catalog.Syncer{Store: store.New(owner), Source: source}
	summary, err := syncer.Sync(ctx)
	if err == nil {
		fmt.Printf("The catalog is synced. Organizations: %d. Clusters: %d.\n", summary.Organizations, summary.Clusters)
	}
	return err
}
