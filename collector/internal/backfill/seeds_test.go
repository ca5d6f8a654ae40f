package backfill

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
)

func TestEachSeedHasItsOwnPaceAndItsClustersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mutex sync.Mutex
		start, order, done := time.Now(), map[string]string{}, map[string]time.Duration{}
		queues := newSeeds(func(_ context.Context, c store.BackfillCluster) Result {
			if c.Seed == "dark" {
				time.Sleep(time.Hour)
			}
			mutex.Lock()
			defer mutex.Unlock()
			order[c.Seed], done[c.Seed] = order[c.Seed]+c.Name, time.Since(start)
			return Result{Requests: 1, More: c.Seed != "dark" && len(order[c.Seed]) < 60}
		})
		var clusters []store.BackfillCluster
		for _, seed := range []string{"dark", "one", "two"} {
			for name := range 2 {
				clusters = append(clusters, store.BackfillCluster{ID: uuid.New(), Seed: seed, Name: fmt.Sprint(name)})
			}
		}
		queues.replace(t.Context(), clusters)
		queues.workers.Wait()
		assert.Regexp(t, `^(01){30}0$`, order["one"])
		// 20 are a burst, and the other 40 come at four a second.
		assert.Equal(t, map[string]time.Duration{"one": 10 * time.Second, "two": 10 * time.Second, "dark": 2 * time.Hour}, done)
	})
}
