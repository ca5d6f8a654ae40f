package queue

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
)

// maxDrift is how far the database's clock may leave ours before that counts as a step.
const maxDrift = 2 * time.Second

var errClockStepped = errors.New("the database's clock has stepped")

// clock is River's, and shows the database's time. With the process's own, River would
// date periodic and snoozed jobs by one clock, and fetch them by another.
type clock struct {
	store *store.Store
	last  atomic.Pointer[reading]
}

// reading is the database's time at a moment of our monotonic clock.
type reading struct{ database, taken time.Time }

func newClock(s *store.Store) *clock {
	c := &clock{store: s}
	c.last.Store(&reading{database: time.Now(), taken: time.Now()})
	return c
}

// Now implements rivertype.TimeGenerator.
func (c *clock) Now() time.Time {
	last := c.last.Load()
	return last.database.Add(time.Since(last.taken))
}

// NowOrNil implements rivertype.TimeGenerator. For nil, River would date new jobs by the process's clock.
func (c *clock) NowOrNil() *time.Time { return new(c.Now()) }

// set must not be called while River runs: its timers would wait for the time that was taken back.
func (c *clock) set(ctx context.Context) error {
	now, err := c.store.Now(ctx)
	if err != nil {
		return err
	}
	c.last.Store(&reading{database: now, taken: time.Now()})
	return nil
}

// check returns errClockStepped if the clock needs to be set again.
func (c *clock) check(ctx context.Context) error {
	earliest := c.Now().Add(-maxDrift)
	now, err := c.store.Now(ctx)
	if err != nil {
		return err
	}
	if now.Before(earliest) || now.After(c.Now().Add(maxDrift)) {
		return errClockStepped
	}
	return nil
}
