package cli

import (
	"context"
	"flag"

	"github.com/fleetview-dev/fleetview/collector/internal/backfill"
	"github.com/fleetview-dev/fleetview/collector/internal/fleetgauges"
	"github.com/fleetview-dev/fleetview/collector/internal/queue"
	"github.com/fleetview-dev/fleetview/collector/internal/readiness"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/service"
)

func prepareRun(*flag.FlagSet) action {
	return withoutArguments(func(ctx context.Context) error {
		return withParts(ctx, checkedPrimary, func(p parts) error { return run(ctx, p) })
	})
}

// Run is the command run, for a caller that has its own settings and log.
func Run(ctx context.Context, config Settings, process *service.Process) error {
	return assemble(ctx, config, process, checkedPrimary, inOwnGarden(ctx, func(p parts) error { return run(ctx, p) }))
}

func run(ctx context.Context, p parts) error {
	if err := p.refuseMock(ctx); err != nil {
		return err
	}
	p.syncer.Command = store.CommandRun
	replica, err := readiness.New(ctx, p.pool, p.garden.Listed)
	if err != nil {
		return err
	}
	defer replica.Close()
	work, err := queue.New(queue.Config{
		Pool:              p.pool,
		Collector:         p.collector,
		Heartbeat:         p.heartbeat,
		Reconciler:        p.mode,
		ReconcileInterval: p.settings.ReconcileInterval.Duration,
		Workers:           int(p.settings.Workers),
		Logger:            p.process.Logger,
		Metrics:           p.process.Metrics,
	})
	if err != nil {
		return err
	}
	gate := readiness.Gate{
		Replica: replica, Work: work.Run, Heartbeat: p.heartbeat,
		ShutdownTimeout: p.settings.ShutdownTimeout.Duration, Logger: p.process.Logger, Metrics: p.process.Metrics,
	}
	apart, err := database.Apart(ctx, p.pool)
	if err != nil {
		return err
	}
	defer apart.Close()
	past := backfill.Worker{
		Backfiller: p.backfiller(apart), Leading: work.Leading, Retention: p.settings.Retention.Duration, Interval: p.settings.CatalogInterval.Duration,
		Logger: p.process.Logger, Metrics: p.process.Metrics,
	}
	p.process.Metrics.MustRegister(fleetgauges.New(p.pool, work.Leading, p.process.Logger))
	return p.process.Serve(ctx, service.Parts{Ready: replica.Ready, Workers: []func(context.Context) error{
		gate.Run, p.syncer.Worker(p.process.Logger, p.process.Metrics), past.Run, replica.Sweeper(p.process.Logger), p.spareMemory,
	}})
}
