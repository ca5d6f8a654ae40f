package cli

import (
	"context"
	"flag"
	"os"
	"runtime/debug"

	"github.com/fleetview-dev/fleetview/collector/internal/fleetgauges"
	"github.com/fleetview-dev/fleetview/collector/internal/queue"
	"github.com/fleetview-dev/fleetview/common/service"
)

func prepareRun(*flag.FlagSet) action {
	return withoutArguments(func(ctx context.Context) error {
		// A round makes much garbage and keeps little, so spend some memory on collecting it less often.
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(200)
		}
		return withParts(ctx, func(p parts) error {
			work, err := queue.New(queue.Config{
				Pool:              p.pool,
				Collector:         p.collector,
				Heartbeat:         p.heartbeat,
				Reconciler:        p.mode,
				ReconcileInterval: p.settings.ReconcileInterval.Duration,
				Workers:           int(p.settings.Workers),
				ShutdownTimeout:   p.settings.ShutdownTimeout.Duration,
				Logger:            p.process.Logger,
				Metrics:           p.process.Metrics,
			})
			if err != nil {
				return err
			}
			p.process.Metrics.MustRegister(fleetgauges.New(p.pool, work.Leading, p.process.Logger))
			return p.process.Serve(ctx, service.Parts{Ready: p.pool.Ping, Workers: []func(context.Context) error{
				work.Run, p.syncer.Worker(p.process.Logger, p.process.Metrics),
			}})
		})
	})
}
