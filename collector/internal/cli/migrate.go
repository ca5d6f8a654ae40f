package cli

import (
	"context"
	"flag"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

func prepareMigrate(flags *flag.FlagSet) action {
	options := migrator.Options{Output: os.Stdout}
	flags.BoolVar(&options.DryRun, "dry-run", false, "check the privileges and names, print the steps, and change nothing")
	flags.DurationVar(&options.LockTimeout, "lock-timeout", migrator.DefaultLockTimeout, "how long to wait for a lock on one of the host's tables")
	return withoutArguments(func(ctx context.Context) error {
		if options.LockTimeout <= 0 {
			return misuse("--lock-timeout takes a positive duration")
		}
		return withAdmin(ctx, func(admin *pgxpool.Pool) error { return migrator.Run(ctx, admin, options) })
	})
}
