package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/backfill"
	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/service"
)

func prepareHistory(flags *flag.FlagSet) action {
	var only string
	once := backfill.Once{Progress: service.Progress("Catching up: %d of %d hours done")}
	clusterFlag(flags, "read", &only)
	flags.BoolVar(&once.Again, "again", false, "read all hours within HISTORY_BACKFILL again, also those of final months, as after a store has got old samples")
	output := outputFlag(flags)

	return withoutArguments(func(ctx context.Context) error {
		if err := output.check(); err != nil {
			return err
		}
		return withParts(ctx, checked, func(p parts) error {
			if p.garden.Mock {
				return errors.New("PROMETHEUS_URL=mock makes its numbers up, and history keeps only measured ones")
			}
			once.Backfiller = p.backfiller(p.pool)
			_, err := p.syncer.Sync(ctx)
			if errors.Is(err, catalog.ErrOtherScope) {
				fmt.Fprintln(os.Stderr, "This leaves the catalog as it is, and reads only the clusters in its own scope:", err)
			} else if err != nil {
				return err
			}
			if only != "" {
				live, err := once.Store.LiveClusters(ctx)
				if err != nil {
					return err
				}
				cluster, err := inventory.Find(live, only)
				if err != nil {
					return err
				}
				once.Cluster = &cluster.ID
			}
			report, err := once.Run(ctx)
			if err != nil {
				return err
			}
			return output.print(report)
		})
	})
}

// backfiller reads nothing in mock mode, whose numbers must never reach a bill.
func (p parts) backfiller(pool *pgxpool.Pool) *backfill.Backfiller {
	backfiller := &backfill.Backfiller{Store: store.New(pool), Resolver: p.garden.Resolver, Timeout: p.settings.Timeout.Duration}
	if !p.garden.Mock {
		backfiller.Backfill = min(p.settings.Backfill.Duration, p.settings.Retention.Duration)
	}
	return backfiller
}
