package bothsources

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
)

// Other tests start binaries without the race detector, which makes them several times slower.
func TestTheCollectorAndTheStaffAPIHaveNoDataRace(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		staffAPI := process.ServeWithRaceDetector(t, "platform-admin-api", s.staffEnv())
		s.use(staffAPI)
		collector := process.ServeWithRaceDetector(t, "collector", s.env(process.Env{
			"CATALOG_INTERVAL":   "1s",
			"RECONCILE_INTERVAL": "1s",
			"INVENTORY_INTERVAL": "1s",
			"HISTORY_BACKFILL":   "6h",
		}), "run")
		awaitNodes := func(want int) {
			require.EventuallyWithT(t, func(c *assert.CollectT) {
				assert.EqualValues(c, want, s.summary().GetNodes())
			}, testfleet.WaitTimeout, 200*time.Millisecond)
		}
		awaitNodes(10)

		paths := []string{
			"", "/clusters", "/clusters.csv", "/clusters?query=pool:m5.xlarge", "/clusters/" + s.id("a"), "/organizations",
			"/organizations/" + s.owners["acme"].String(), "/usage", "/usage.csv", "/capacity", "/events", "/upgrades", "/seeds",
		}
		for round := range 3 {
			var readers sync.WaitGroup
			for _, path := range paths {
				readers.Go(func() { s.page(path) })
				readers.Go(func() { s.page(path) })
			}
			s.change("a", func(shoot *landscape.Shoot) {
				shoot.Nodes = append(shoot.Nodes, landscape.NewNode(fmt.Sprint("added-", round), "genee16d"))
			})
			readers.Wait()
			awaitNodes(11 + round)
		}
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			assert.Positive(c, s.report(p.start, p.end).GetTotals().GetNodeHours())
		}, testfleet.WaitTimeout, 200*time.Millisecond)

		assert.NoError(t, collector.Stop(), collector.Output())
		assert.NoError(t, staffAPI.Stop(), staffAPI.Output())
	})
}
