package cli

import (
	"context"
	"flag"

	"github.com/fleetview-dev/fleetview/collector/internal/once"
	"github.com/fleetview-dev/fleetview/internal/service"
)

func prepareOnce(flags *flag.FlagSet) action {
	round := once.Round{Progress: service.Progress("Collecting: %d of %d clusters done")}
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
			round.Catalog = p.syncer
			round.Collector = p.collector
			round.Reconciler = p.mode
			round.Workers = int(p.settings.Workers)
			round.Heartbeat = p.heartbeat
			report, err := round.Run(ctx)
			if err != nil {
				return err
			}
			return output.print(report)
		})
	})
}
