package backfill

import (
	"context"
	"sync"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/budget"
)

const (
	// Each seed gets one request at a time, and no more than this many a second after a burst.
	requestsPerSecond = 4
	requestBurst      = 20
	// seedsAtOnce bounds the requests in flight.
	seedsAtOnce = 16
)

// seeds runs steps, with a queue for each seed.
type seeds struct {
	// takeStep is called by one goroutine for each seed.
	takeStep func(context.Context, store.BackfillCluster) Result
	rate     *budget.RateLimiter[string]
	slots    *semaphore.Weighted

	workers sync.WaitGroup
	mutex   sync.Mutex
	waiting map[string][]store.BackfillCluster
	// busy has an entry for each seed whose goroutine runs, with the cluster that has its step.
	busy map[string]uuid.UUID
}

func newSeeds(takeStep func(context.Context, store.BackfillCluster) Result) *seeds {
	return &seeds{
		takeStep: takeStep, rate: budget.NewRateLimiter[string](requestsPerSecond, requestBurst), slots: semaphore.NewWeighted(seedsAtOnce), busy: map[string]uuid.UUID{},
	}
}

// replace makes these the clusters that wait, in their order.
func (s *seeds) replace(ctx context.Context, clusters []store.BackfillCluster) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.waiting = map[string][]store.BackfillCluster{}
	for _, cluster := range clusters {
		current, running := s.busy[cluster.Seed]
		if current != cluster.ID {
			s.waiting[cluster.Seed] = append(s.waiting[cluster.Seed], cluster)
		}
		if !running {
			s.busy[cluster.Seed] = uuid.Nil
			s.workers.Go(func() { s.work(ctx, cluster.Seed) })
		}
	}
}

func (s *seeds) work(ctx context.Context, seed string) {
	for cluster, found := s.next(seed, nil); found && s.slots.Acquire(ctx, 1) == nil; {
		result := s.takeStep(ctx, cluster)
		s.slots.Release(1)
		if s.rate.Wait(ctx, seed, result.Requests) != nil {
			return
		}
		if result.More {
			cluster, found = s.next(seed, []store.BackfillCluster{cluster})
		} else {
			cluster, found = s.next(seed, nil)
		}
	}
}

// next takes the first of a seed's queue. Who wants another step goes to its end, so that all get their newest hours first.
func (s *seeds) next(seed string, again []store.BackfillCluster) (_ store.BackfillCluster, found bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	queue := append(s.waiting[seed], again...)
	if len(queue) == 0 {
		delete(s.busy, seed)
		return store.BackfillCluster{}, false
	}
	s.waiting[seed] = queue[1:]
	s.busy[seed] = queue[0].ID
	return queue[0], true
}
