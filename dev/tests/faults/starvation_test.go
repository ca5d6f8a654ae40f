package faults_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
)

// No attempt times out here, so a cluster that waited behind a hanging one would wait for ever.
func TestShootsThatBeginToHangHoldUpNoHealthyOne(t *testing.T) {
	t.Parallel()
	const hanging, healthy, workers = 50, 10, 32
	for name, healthySeed := range map[string]string{"on another seed": "bright", "on the same seed": "dark"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := testfleet.NewTest(t, pgtest.New(t), hanging+healthy)
			f.ShareAnswers()
			for i, shoot := range f.Shoots {
				f.Landscape.Update(shoot, func(s *landscape.Shoot) {
					if s.Seed = "dark"; i >= hanging {
						s.Seed = healthySeed
					}
				})
			}
			process.Serve(t, "collector", f.CollectorEnv(process.Env{
				"INVENTORY_INTERVAL": "8760h", "INVENTORY_TIMEOUT": "1h", "INVENTORY_WORKERS": fmt.Sprint(workers),
			}), "run")
			f.Await("SELECT count(observed) = $1 AND count(seed) = $1 FROM fleetview.cluster_states", hanging+healthy)

			for i := range hanging {
				f.Break(i, landscape.Hang)
			}
			// One answers 503 once, so it needs its retry as well.
			blip := f.Shoots[hanging]
			var asked atomic.Int32
			f.Landscape.Update(blip, func(s *landscape.Shoot) {
				s.Fault, s.OnQuery = landscape.Unavailable, func() {
					asked.Add(1)
					f.Break(hanging, landscape.NoFault)
				}
			})
			since := time.Now()
			_, err := f.Admin.Exec(t.Context(), "UPDATE fleetview.cluster_snapshots SET attempted = attempted - interval '2 years'")
			require.NoError(t, err)

			var mostHeld int
			require.Eventually(t, func() bool {
				mostHeld = max(mostHeld, held(f.Shoots[:hanging]))
				return f.Count("SELECT count(*) FROM fleetview.cluster_snapshots WHERE observed > $1", since) == healthy
			}, testfleet.WaitTimeout, 100*time.Millisecond)
			assert.Greater(t, asked.Load(), int32(1))
			assert.Positive(t, mostHeld)
			assert.LessOrEqual(t, mostHeld, workers/2)
			assert.Zero(t, f.Count("SELECT count(last_error) FROM fleetview.cluster_snapshots"), "giving way is no failure")
		})
	}
}

// held counts the requests that the shoots have open, as the least of a few looks: a cancelled one takes a moment to close.
func held(shoots []*landscape.Shoot) int {
	least := len(shoots)
	for range 5 {
		open := 0
		for _, shoot := range shoots {
			open += int(shoot.InFlight())
		}
		least = min(least, open)
		time.Sleep(50 * time.Millisecond)
	}
	return least
}

// With 8 workers no slow attempt may stay in the healthy queue.
func TestASlowShootIsCollectedAmongHangingOnes(t *testing.T) {
	t.Parallel()
	const hanging = 8
	f := testfleet.NewTest(t, pgtest.New(t), hanging+1)
	f.ShareAnswers()
	for i := range hanging {
		f.Break(i, landscape.Hang)
	}
	f.Landscape.Update(f.Shoots[hanging], func(s *landscape.Shoot) {
		s.OnQuery = func() { time.Sleep(2500 * time.Millisecond) }
	})
	process.Serve(t, "collector", f.CollectorEnv(process.Env{"INVENTORY_INTERVAL": "8760h", "INVENTORY_TIMEOUT": "5s", "INVENTORY_WORKERS": "8"}), "run")
	f.Await("SELECT count(*) = 1 FROM fleetview.cluster_snapshots WHERE observed IS NOT NULL AND cluster_id = $1", f.Clusters[hanging].ID)
}
