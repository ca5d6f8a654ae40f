// Package budget shares out something scarce, such as memory or connections, so that no one owner can take it all.
package budget

import (
	"context"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Budget has a total, of which each owner may hold a share. It is safe for concurrent use.
type Budget[Owner comparable] struct {
	total, share int64
	all          *semaphore.Weighted

	mutex    sync.Mutex
	held     int64
	accounts map[Owner]*account
}

type account struct {
	own  *semaphore.Weighted
	held int64
	// users counts those who hold or wait, so that the last can remove the account.
	users int
}

// New returns a Budget. The share must not exceed the total.
func New[Owner comparable](total, share int64) *Budget[Owner] {
	return &Budget[Owner]{total: total, share: share, all: semaphore.NewWeighted(total), accounts: map[Owner]*account{}}
}

// Each returns a Budget that limits each owner, and has no total.
func Each[Owner comparable](share int64) *Budget[Owner] { return New[Owner](math.MaxInt64, share) }

// Take waits until the amount is free, in the order of arrival. An owner who waits for its own share
// holds nobody else up. An amount above the share counts as the share. release may be called more than once.
func (b *Budget[Owner]) Take(ctx context.Context, owner Owner, amount int64) (release func(), err error) {
	amount = min(amount, b.share)
	release, taken := b.take(owner, amount, func(from *semaphore.Weighted) bool { return from.Acquire(ctx, amount) == nil })
	if !taken {
		return nil, ctx.Err()
	}
	return release, nil
}

// TryTake takes the amount only if it is free now.
func (b *Budget[Owner]) TryTake(owner Owner, amount int64) (release func(), taken bool) {
	return b.take(owner, amount, func(from *semaphore.Weighted) bool { return from.TryAcquire(amount) })
}

// Room returns how much the owner could take now.
func (b *Budget[Owner]) Room(owner Owner) int64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	room := b.share
	if a := b.accounts[owner]; a != nil {
		room -= a.held
	}
	return min(room, b.total-b.held)
}

func (b *Budget[Owner]) take(owner Owner, amount int64, acquire func(*semaphore.Weighted) bool) (release func(), taken bool) {
	a := b.book(owner, 1, 0)
	taken = acquire(a.own)
	if taken {
		taken = acquire(b.all)
		if !taken {
			a.own.Release(amount)
		}
	}
	if !taken {
		b.book(owner, -1, 0)
		return nil, false
	}
	b.book(owner, 0, amount)
	return sync.OnceFunc(func() {
		b.all.Release(amount)
		a.own.Release(amount)
		b.book(owner, -1, -amount)
	}), true
}

func (b *Budget[Owner]) book(owner Owner, users int, amount int64) *account {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	a := b.accounts[owner]
	if a == nil {
		a = &account{own: semaphore.NewWeighted(b.share)}
		b.accounts[owner] = a
	}
	a.held += amount
	b.held += amount
	a.users += users
	if a.users == 0 {
		delete(b.accounts, owner)
	}
	return a
}
