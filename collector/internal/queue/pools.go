package queue

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/fleetview-dev/fleetview/internal/budget"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Each of these queues has workers of its own, so that no cluster waits behind those that are worse off.
const (
	healthyQueue = "inventory"
	// failingQueue is for clusters that failed at once, and slowQueue for those that took their time.
	failingQueue = "inventory_failing"
	slowQueue    = "inventory_slow"
)

const (
	// An attempt is slow after slowAfter. Most take a tenth of that.
	slowAfter = 2 * time.Second
	// A seed is stuck if none of its attempts has made room for another within stuckAfter.
	stuckAfter = 500 * time.Millisecond
)

// queueAfter returns the queue for a cluster's next attempt.
func queueAfter(last fleet.Attempts) string {
	switch {
	case last.LastErrorKind == "" || last.LastErrorAt == nil || last.Attempted == nil:
		return healthyQueue
	case last.LastErrorKind == fleet.FailureTimeout || last.LastErrorAt.Sub(*last.Attempted) >= slowAfter:
		return slowQueue
	}
	return failingQueue
}

// workerPool shares one queue's workers out.
type workerPool struct {
	size int
	// seeds gives each seed up to half of the workers.
	seeds *budget.Budget[string]
	// slowAttempts bounds the slow attempts that may go on here. It is nil if all may.
	slowAttempts *semaphore.Weighted

	// admitted has, for each seed, when one of its attempts last began.
	admitted sync.Map
}

// newWorkerPools divides the workers. A central store is fast or slow for all clusters alike, so there no attempt has to give way.
func newWorkerPools(workers int, central bool) map[string]*workerPool {
	failing := max(1, workers/8)
	slow := max(1, workers/4)
	pools := map[string]*workerPool{}
	for queue, size := range map[string]int{healthyQueue: max(1, workers-failing-slow), failingQueue: failing, slowQueue: slow} {
		p := &workerPool{size: size}
		share := max(1, size/2)
		if central {
			share = size
		} else if queue != slowQueue {
			p.slowAttempts = semaphore.NewWeighted(int64(size / 8))
		}
		p.seeds = budget.Each[string](int64(share))
		pools[queue] = p
	}
	return pools
}

// admit takes a place in the seed's share. It waits only while the seed is not stuck, since waiting holds a worker too.
func (p *workerPool) admit(ctx context.Context, seed string) (release func(), admitted bool) {
	if seed == "" {
		return func() {}, true
	}
	release, admitted = p.seeds.TryTake(seed, 1)
	if !admitted {
		last, _ := p.admitted.LoadOrStore(seed, time.Now())
		ctx, cancel := context.WithDeadline(ctx, last.(time.Time).Add(stuckAfter))
		defer cancel()
		var err error
		release, err = p.seeds.Take(ctx, seed, 1)
		if err != nil {
			return nil, false
		}
	}
	p.admitted.Store(seed, time.Now())
	return release, true
}

var errTooSlow = errors.New("the attempt is too slow for this queue")

// run calls attempt with a context that ends if it turns slow while the pool has no room for that. It reports whether that happened.
func (p *workerPool) run(ctx context.Context, attempt func(context.Context)) (preempted bool) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if p.slowAttempts != nil {
		defer time.AfterFunc(slowAfter, func() {
			if !p.slowAttempts.TryAcquire(1) {
				cancel(errTooSlow)
				return
			}
			context.AfterFunc(ctx, func() { p.slowAttempts.Release(1) })
		}).Stop()
	}
	attempt(ctx)
	return errors.Is(context.Cause(ctx), errTooSlow)
}
