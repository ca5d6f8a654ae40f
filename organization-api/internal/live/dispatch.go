package live

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/fleetview-dev/fleetview/internal/budget"
)

const (
	// maxConcurrent is how many of an organization's clusters are asked at once.
	maxConcurrent = 32
	// A request that has taken releaseSlotAfter goes on, but no longer counts among those.
	releaseSlotAfter = 500 * time.Millisecond
	// A cluster that took failedSlowly to fail waits apart from the others, until it answers or forgetAfter has passed.
	failedSlowly = 5 * time.Second
	forgetAfter  = 10 * time.Minute
	// rememberedFailures is more than a process can ask within forgetAfter, if all of them hang.
	rememberedFailures = 1 << 16
)

// dispatcher decides when a cluster is asked, so that those that hang hold up no others. Its budgets are by organization.
type dispatcher struct {
	// central means that all clusters are one store, which is slow for all or for none.
	central               bool
	window, open, failing *budget.Budget[uuid.UUID]
	failed                *lru.Cache[uuid.UUID, time.Time]
}

// newDispatchers returns one for current numbers and one for histories, since a cluster may be too slow for one alone.
func newDispatchers(central bool) (current, history *dispatcher) {
	open := openRequests.budget()
	failing := requestsToFailing.budget()
	one := func() *dispatcher {
		failed, _ := lru.New[uuid.UUID, time.Time](rememberedFailures) // fails only for a size below 1
		return &dispatcher{central: central, window: budget.Each[uuid.UUID](maxConcurrent), open: open, failing: failing, failed: failed}
	}
	return one(), one()
}

// each calls start for the scope's clusters with these indexes, as their turns come and until ctx ends.
// start must not block, and must see to it that done is called when the request has ended.
func (d *dispatcher) each(ctx context.Context, scope Scope, indexes []int, start func(i int, done func(answered bool))) {
	queues := map[bool][]int{}
	for _, i := range indexes {
		at, found := d.failed.Peek(scope.Clusters[i].ID)
		failing := found && time.Since(at) < forgetAfter && !d.central
		queues[failing] = append(queues[failing], i)
	}
	var both sync.WaitGroup
	for failing, queue := range queues {
		both.Go(func() {
			for _, i := range queue {
				release, err := d.acquire(ctx, scope.Organization, failing)
				if err != nil {
					return
				}
				start(i, d.releaserFor(scope.Clusters[i].ID, release))
			}
		})
	}
	both.Wait()
}

func (d *dispatcher) acquire(ctx context.Context, organization uuid.UUID, failing bool) (release func(), err error) {
	if failing {
		return d.failing.Take(ctx, organization, 1)
	}
	closed, err := d.open.Take(ctx, organization, 1)
	if err != nil {
		return nil, err
	}
	passed, err := d.window.Take(ctx, organization, 1)
	if err != nil {
		closed()
		return nil, err
	}
	if !d.central {
		time.AfterFunc(releaseSlotAfter, passed)
	}
	return func() {
		passed()
		closed()
	}, nil
}

func (d *dispatcher) releaserFor(cluster uuid.UUID, release func()) func(answered bool) {
	started := time.Now()
	return func(answered bool) {
		if answered {
			d.failed.Remove(cluster)
		} else if time.Since(started) >= failedSlowly {
			d.failed.Add(cluster, time.Now())
		}
		release()
	}
}
