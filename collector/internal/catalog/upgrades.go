package catalog

import (
	"context"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/forecast"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// putUpgrades predicts for each live cluster that has a Shoot, and writes what differs.
func (t *syncTx) putUpgrades(ctx context.Context, view gardenconn.View, clusters []fleet.Cluster) error {
	kept, err := t.tx.UpgradeDigests(ctx)
	if err != nil {
		return err
	}
	t.profiles.Keep(view.Profiles)
	watched := make(map[string]bool, len(t.watched))
	for _, shoot := range t.watched {
		watched[shoot.UID] = true
	}

	changed := map[uuid.UUID][]fleet.ForcedUpgrade{}
	// A stalled watch of the profiles would undo what another replica has predicted since.
	confirmed := sync.OnceValue(func() bool { return t.Garden.ConfirmsProfiles(ctx, view) })
	write := func() error {
		defer clear(changed)
		if len(changed) == 0 {
			return nil
		}
		if confirmed() {
			return t.tx.PutUpgrades(ctx, changed, digest)
		}
		_, err := t.tx.PutReadings(ctx, view.Readings) // which say so if a list failed
		return err
	}
	for _, cluster := range clusters {
		if !cluster.Live {
			continue
		}
		before, had := kept[cluster.ID]
		delete(kept, cluster.ID)
		// Its Shoot is lost to the watch, and reconcile has yet to confirm that.
		if cluster.ShootUID != nil && !watched[*cluster.ShootUID] {
			continue
		}
		upgrades := t.predict(view, t.shoots.Claims[cluster.ID])
		if len(upgrades) == 0 && !had || len(upgrades) > 0 && digest(upgrades) == before {
			continue
		}
		changed[cluster.ID] = upgrades
		if len(changed) == batchSize {
			if err := write(); err != nil {
				return err
			}
		}
	}
	for id := range kept {
		changed[id] = nil
	}
	return write()
}

// predict takes the Shoots that claim one cluster.
func (t *syncTx) predict(view gardenconn.View, claims []*fleet.Shoot) []fleet.ForcedUpgrade {
	shoot, sole := fleet.Sole(claims)
	profile := shoot.Plan.Profile
	resource := fleet.ResourceProfiles
	if strings.Contains(profile, "/") {
		resource = fleet.ResourceNamespacedProfiles
	}
	var why string
	switch {
	case len(claims) == 0, shoot.Deleting():
		return nil
	case !sole:
		why = "Several Shoots claim the cluster."
	case shoot.Undecodable != "":
		why = "The Shoot cannot be decoded."
	case view.Readings[resource].Denied:
		why = "The collector may not read its profile " + profile + ": it needs to list and watch " + string(resource) + "."
	case view.Profiles[profile] == nil:
		why = "The garden has no profile " + profile + "."
	default:
		return t.profiles.Predict(view.Profiles[profile], shoot.ShootFacts, t.now)
	}
	return forecast.Unpredictable(shoot.ShootFacts, why)
}
