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

// RateLimiter holds each owner to an amount of work a second, after a burst. It is safe for concurrent use.
type RateLimiter[Owner comparable] struct {
	perSecond, burst int
	owners           *lru.Cache[Owner, *rate.Limiter]
}

// NewRateLimiter returns a RateLimiter.
func NewRateLimiter[Owner comparable](perSecond, burst int) *RateLimiter[Owner] {
	owners, _ := lru.New[Owner, *rate.Limiter](pacedOwners) // fails only for a size below 1
	return &RateLimiter[Owner]{perSecond: perSecond, burst: burst, owners: owners}
}

// ErrRateLimited means that an owner has more work waiting than can be done in time.
var ErrRateLimited = errors.New("too much work is waiting")

// Wait returns when the work may be done. If that is after ctx's deadline, it returns ErrRateLimited at once.
func (p *RateLimiter[Owner]) Wait(ctx context.Context, owner Owner, work int) error {
	err := p.of(owner).WaitN(ctx, min(work, p.burst))
	if err != nil && ctx.Err() == nil {
		return ErrRateLimited
	}
	return err
}

// Charge counts work that has been done without waiting.
func (p *RateLimiter[Owner]) Charge(owner Owner, work int) {
	p.of(owner).ReserveN(time.Now(), min(work, p.burst))
}

// Room returns how much work the owner could do now without waiting.
func (p *RateLimiter[Owner]) Room(owner Owner) int64 { return int64(p.of(owner).Tokens()) }

func (p *RateLimiter[Owner]) of(owner Owner) *rate.Limiter {
	if known, found := p.owners.Get(owner); found {
		return known
	}
	fresh := rate.NewLimiter(rate.Limit(p.perSecond), p.burst)
	if known, raced, _ := p.owners.PeekOrAdd(owner, fresh); raced {
		return known
	}
	return fresh
}
