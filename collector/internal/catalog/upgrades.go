package catalog

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/forecast"
	"github.com/fleetview-dev/fleetview/collector/internal/gardenwatch"
	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// putUpgrades predicts anew for each live cluster that has a Shoot, and writes what differs.
func (t *syncTx) putUpgrades(ctx context.Context, view gardenwatch.View, clusters []fleet.Cluster) error {
	kept, err := t.tx.UpgradeDigests(ctx)
	if err != nil {
		return err
	}
	owners := make(map[string]uuid.UUID, len(clusters))
	unmatched := map[uuid.UUID]bool{}
	for _, cluster := range clusters {
		if cluster.Live && cluster.ShootUID != nil {
			owners[*cluster.ShootUID] = cluster.ID
		} else if cluster.Live {
			unmatched[cluster.ID] = true
		}
	}

	t.profiles.Keep(view.Profiles)
	changed := map[uuid.UUID][]fleet.ForcedUpgrade{}
	for _, shoot := range view.Shoots {
		id, ours := owners[shoot.UID]
		delete(owners, shoot.UID)
		var upgrades []fleet.ForcedUpgrade
		if ours && shoot.Deleting.IsZero() {
			upgrades = t.predict(view, shoot)
		} else if claimed, _ := shoot.ClusterID(); unmatched[claimed] {
			delete(unmatched, claimed)
			id, upgrades = claimed, forecast.Unpredictable(garden.Shoot{}, "Several Shoots claim the cluster.")
		}
		if len(upgrades) == 0 {
			continue
		}
		if kept[id] != digest(upgrades) {
			changed[id] = upgrades
		}
		if delete(kept, id); len(changed) == batchSize {
			if err := t.tx.PutUpgrades(ctx, changed, digest); err != nil {
				return err
			}
			clear(changed)
		}
	}
	// These Shoots are lost to the watch, and reconcile has yet to confirm it.
	for _, id := range owners {
		delete(kept, id)
	}
	for id := range kept {
		changed[id] = nil
	}
	return t.tx.PutUpgrades(ctx, changed, digest)
}

func (t *syncTx) predict(view gardenwatch.View, shoot garden.Shoot) []fleet.ForcedUpgrade {
	plan, resource := shoot.Plan(), fleet.ResourceProfiles
	if strings.Contains(plan.Profile, "/") {
		resource = fleet.ResourceNamespacedProfiles
	}
	switch {
	case shoot.Undecodable != "":
		return forecast.Unpredictable(shoot, "The Shoot cannot be decoded.")
	case view.Readings[resource].Denied:
		return forecast.Unpredictable(shoot, "The collector may not read its profile "+plan.Profile+": it needs to list and watch "+string(resource)+".")
	case view.Profiles[plan.Profile] == nil:
		return forecast.Unpredictable(shoot, "The garden has no profile "+plan.Profile+".")
	}
	return t.profiles.Predict(view.Profiles[plan.Profile], shoot, plan, t.now)
}
