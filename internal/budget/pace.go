package budget

import (
	"context"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// pacedOwners is how many are remembered. One who is forgotten has been idle for longest, and starts with a whole burst.
const pacedOwners = 10_000

// Pace holds each owner to an amount of work a second, after a burst. It is safe for concurrent use.
type Pace[Owner comparable] struct {
	perSecond, burst int
	owners           *lru.Cache[Owner, *rate.Limiter]
}

// NewPace returns a Pace.
func NewPace[Owner comparable](perSecond, burst int) *Pace[Owner] {
	owners, _ := lru.New[Owner, *rate.Limiter](pacedOwners) // fails only for a size below 1
	return &Pace[Owner]{perSecond: perSecond, burst: burst, owners: owners}
}

// ErrBehind means that an owner has more work waiting than can be done in time.
var ErrBehind = errors.New("too much work is waiting")

// Wait returns when the work may be done. If that is after ctx's deadline, it returns ErrBehind at once.
func (p *Pace[Owner]) Wait(ctx context.Context, owner Owner, work int) error {
	err := p.of(owner).WaitN(ctx, min(work, p.burst))
	if err != nil && ctx.Err() == nil {
		return ErrBehind
	}
	return err
}

// Charge counts work that has been done without waiting.
func (p *Pace[Owner]) Charge(owner Owner, work int) {
	p.of(owner).ReserveN(time.Now(), min(work, p.burst))
}

// Room returns how much work the owner could do now without waiting.
func (p *Pace[Owner]) Room(owner Owner) int64 { return int64(p.of(owner).Tokens()) }

func (p *Pace[Owner]) of(owner Owner) *rate.Limiter {
	if known, found := p.owners.Get(owner); found {
		return known
	}
	fresh := rate.NewLimiter(rate.Limit(p.perSecond), p.burst)
	if known, raced, _ := p.owners.PeekOrAdd(owner, fresh); raced {
		return known
	}
	return fresh
}
