package cli

import (
	"context"
	"flag"

	"github.com/fleetview-dev/fleetview/collector/internal/fleetgauges"
	"github.com/fleetview-dev/fleetview/collector/internal/queue"
	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/common/service"
)

func prepareRun(*flag.FlagSet) action {
	return withoutArguments(func(ctx context.Context) error {
		return withParts(ctx, database.Open, func(p parts) error {
			work, err := queue.New(queue.Config{
				Pool:            p.pool,
				Collector:       p.collector,
				Reconciler:      p.reconciler,
				Interval:        p.settings.Interval.Duration,
				Workers:         int(p.settings.Workers),
				ShutdownTimeout: p.settings.ShutdownTimeout.Duration,
				Logger:          p.process.Logger,
				Metrics:         p.process.Metrics,
			})
			if err != nil {
				return err
			}
			p.process.Metrics.MustRegister(fleetgauges.New(p.pool, work.Leading, p.process.Logger))
			return p.process.Serve(ctx, service.Parts{Ready: p.pool.Ping, Workers: []func(context.Context) error{work.Run}})
		})
	})
}
