package queue

import (
	"context"
	"errors"
	"time"

	"github.com/fleetview-dev/fleetview/internal/service"
)

const upkeepInterval = 5 * time.Second

// keepUp runs beside River until ctx ends, or until River must start again because the clock has stepped.
// It is no job, because what it clears away keeps jobs from running.
func (q *Queue) keepUp(ctx context.Context) error {
	return service.Every(ctx, upkeepInterval, func() error {
		err := q.clock.check(ctx)
		if errors.Is(err, errClockStepped) {
			return err
		}
		if err == nil {
			err = q.unblock(ctx)
		}
		if err != nil && ctx.Err() == nil {
			q.config.Logger.Warn("the queue's upkeep failed", "error", err)
		}
		return nil
	})
}

// unblock clears away what a clock that stepped back, a killed replica or a lost answer has left.
func (q *Queue) unblock(ctx context.Context) error {
	store := q.config.Collector.Store
	return errors.Join(store.DeleteLostJobs(ctx, q.config.lostAfter(), maxBackOff), store.RewindFences(ctx))
}
