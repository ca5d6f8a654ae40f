package queue

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/fleet"
)

func TestAClusterWaitsWithThoseThatFailedAsItDid(t *testing.T) {
	start := time.Now()
	failed := func(kind fleet.FailureKind, after time.Duration) fleet.Attempts {
		return fleet.Attempts{Attempted: &start, LastErrorKind: kind, LastErrorAt: new(start.Add(after))}
	}
	assert.Equal(t, healthyQueue, queueAfter(fleet.Attempts{}))
	assert.Equal(t, healthyQueue, queueAfter(fleet.Attempts{Attempted: &start}))
	assert.Equal(t, failingQueue, queueAfter(failed(fleet.FailureUnreachable, 50*time.Millisecond)), "a 503")
	assert.Equal(t, slowQueue, queueAfter(failed(fleet.FailureUnreachable, 20*time.Second)), "an address that drops packets")
	assert.Equal(t, slowQueue, queueAfter(failed(fleet.FailureTimeout, time.Second)))
}

func TestAStuckSeedHoldsHalfOfTheWorkersAndNoneWaitsForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, start := newWorkerPools(64, false)[healthyQueue], time.Now()
		var releases []func()
		for range 300 {
			if release, admitted := pool.admit(t.Context(), "dark"); admitted {
				releases = append(releases, release)
			}
		}
		assert.Len(t, releases, 20)
		assert.Equal(t, stuckAfter, time.Since(start), "only the first that was turned away waited")
		_, admitted := pool.admit(t.Context(), "other")
		assert.True(t, admitted)

		releases[0]()
		_, admitted = pool.admit(t.Context(), "dark")
		require.True(t, admitted)
		time.AfterFunc(stuckAfter/2, releases[1])
		_, admitted = pool.admit(t.Context(), "dark")
		assert.True(t, admitted, "a seed that moves is waited for")
	})
}

func TestOnlyAFewSlowAttemptsStayAmongTheQuickOnes(t *testing.T) {
	for name, c := range map[string]struct {
		queue   string
		central bool
		stay    int32
	}{"healthy": {healthyQueue, false, 5}, "failing": {failingQueue, false, 1}, "slow": {slowQueue, false, 20}, "central store": {healthyQueue, true, 20}} {
		synctest.Test(t, func(t *testing.T) {
			pool := newWorkerPools(64, c.central)[c.queue]
			for range 2 { // the first round must give its places back
				var stayed atomic.Int32
				var attempts sync.WaitGroup
				for range 20 {
					attempts.Go(func() {
						if !pool.run(t.Context(), func(ctx context.Context) {
							ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
							defer cancel()
							<-ctx.Done()
						}) {
							stayed.Add(1)
						}
					})
				}
				attempts.Wait()
				assert.Equal(t, c.stay, stayed.Load(), name)
			}
		})
	}
}

func TestThePoolsShareOutAllWorkers(t *testing.T) {
	var workers int
	for _, pool := range newWorkerPools(64, false) {
		workers += pool.size
	}
	assert.Equal(t, 64, workers)
}
