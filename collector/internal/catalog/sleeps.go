package catalog

import (
	"context"
	"maps"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// shortestWaking is less than Gardener takes to wake a shoot and put it to sleep again.
const shortestWaking = 5 * time.Minute

// putSleeps records who is asleep, for history. A Shoot that is falling asleep or waking may have nodes, and does not count.
func (t *syncTx) putSleeps(ctx context.Context, clusters []fleet.Cluster) error {
	generations := map[string]int64{}
	asleep := store.HibernatedShoots{}
	for _, shoot := range t.watched {
		if !shoot.Awake() && !shoot.Waking && shoot.Undecodable == "" {
			generations[shoot.UID] = shoot.Generation
		}
	}
	for _, cluster := range clusters {
		if generation, found := generations[fleet.OrZero(cluster.ShootUID)]; found && cluster.Live {
			asleep[cluster.ID] = generation
		}
	}
	before, seen, err := t.tx.HibernatedShoots(ctx)
	if err != nil || len(before)+len(asleep) == 0 {
		return err
	}
	var ended []uuid.UUID
	for cluster, was := range before {
		// After a time in which nobody looked, only an unchanged spec shows that it has not been awake.
		if is, still := asleep[cluster]; !still || (is != was && t.now.Sub(seen) > shortestWaking) {
			ended = append(ended, cluster)
		}
	}
	maps.DeleteFunc(asleep, func(cluster uuid.UUID, is int64) bool {
		was, known := before[cluster]
		return known && was == is
	})
	return t.tx.PutHibernatedShoots(ctx, ended, asleep, t.now)
}
