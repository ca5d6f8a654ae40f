package cli

import (
	"context"
	"flag"

	"github.com/fleetview-dev/fleetview/collector/internal/once"
)

func prepareOnce(flags *flag.FlagSet) action {
	round := once.Round{Progress: progress("Collecting: %d of %d clusters done")}
	clusterFlag(flags, "collect", &round.Cluster)
	flags.BoolVar(&round.Failing, "failing", false, "collect only the clusters whose last attempt failed")
	output := outputFlag(flags)

	return withoutArguments(func(ctx context.Context) error {
		if err := output.check(); err != nil {
			return err
		}
		return withParts(ctx, checked, func(p parts) error {
			if err := p.refuseMock(ctx); err != nil {
				return err
			}
			round.Catalog, round.Collector, round.Reconciler = p.syncer, p.collector, p.mode
			round.Workers, round.Heartbeat = int(p.settings.Workers), p.heartbeat
			report, err := round.Run(ctx)
			if err != nil {
				return err
			}
			return output.print(report)
		})
	})
}
