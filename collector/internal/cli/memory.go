package cli

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/internal/service"
)

// manyShoots is where what we keep of them makes up most of the collector's memory.
const manyShoots = 20_000

// spareMemory has Go collect garbage twice as often once the garden turns out to be large. A smaller one would only lose CPU.
func (p parts) spareMemory(ctx context.Context) error {
	if p.garden.Resolver == nil {
		return nil
	}
	shoots, err := p.garden.Resolver.Shoots(ctx)
	for err != nil && ctx.Err() == nil {
		time.Sleep(time.Second)
		shoots, err = p.garden.Resolver.Shoots(ctx)
	}
	if len(shoots) > manyShoots {
		service.DefaultGOGC(50)
	}
	return nil
}
