package service

import (
	"context"
	"time"
)

// Every calls work after each interval, until it fails or ctx ends.
func Every(ctx context.Context, interval time.Duration, work func() error) error {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		if err := work(); err != nil {
			return err
		}
	}
}
