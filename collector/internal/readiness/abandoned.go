package readiness

import (
	"context"
	"log/slog"
	"time"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/service"
)

const sweepInterval = 5 * time.Second

// Sweeper returns a service.Parts worker that frees the locks of replicas, this one included, whose connections have gone silent.
// It uses the probe's connection, since all others may be waiting for those locks.
func (r *Replica) Sweeper(logger *slog.Logger) func(context.Context) error {
	sweep := func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		ended, err := database.EndAbandoned(ctx, r.probe)
		if err != nil {
			logger.Debug("a sweep failed", "error", err) // readiness reports a database that is away
		}
		if ended > 0 {
			logger.Warn("ended transactions whose clients have gone silent", "transactions", ended)
		}
	}
	return func(ctx context.Context) error {
		return service.Every(ctx, sweepInterval, func() error {
			sweep(ctx)
			return nil
		})
	}
}
