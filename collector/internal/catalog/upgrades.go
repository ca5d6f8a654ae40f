package catalog

import (
	"context"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/forecast"
	"github.com/fleetview-dev/fleetview/collector/internal/gardenwatch"
	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// forecastInput is all that a Shoot's forced upgrades depend on, apart from the time.
type forecastInput struct {
	shoot garden.Shoot
	// profiles is their revision.
	profiles                 int
	denied, namespacedDenied bool
}

// putUpgrades predicts for each live cluster that has a Shoot, and writes what differs.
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

	input := forecastInput{
		profiles: t.profiles.Keep(view.Profiles),
		denied:   view.Readings[fleet.ResourceProfiles].Denied, namespacedDenied: view.Readings[fleet.ResourceNamespacedProfiles].Denied,
	}
	changed := map[uuid.UUID][]fleet.ForcedUpgrade{}
	// A stalled watch of the profiles would undo what another replica has predicted since.
	confirmed := sync.OnceValue(func() bool { return t.Garden.ConfirmsProfiles(ctx, view) })
	write := func() error {
		if len(changed) == 0 {
			return nil
		}
		if confirmed() {
			return t.tx.PutUpgrades(ctx, changed, digest)
		}
		_, err := t.tx.PutReadings(ctx, view.Readings) // which say so if a list failed
		return err
	}
	for _, shoot := range view.Shoots {
		id, ours := owners[shoot.UID]
		delete(owners, shoot.UID)
		var upgrades []fleet.ForcedUpgrade
		if ours && shoot.Deleting.IsZero() {
			if input.shoot = withoutRevision(shoot); t.forecasts.confirms(input, kept[id], t.now) {
				delete(kept, id)
				continue
			}
			plan := shoot.Plan()
			upgrades = t.predict(view, shoot, plan)
			t.forecasts.put(input, upgradesDigest(upgrades), forecast.HoldsUntil(plan, t.now))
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
			if err := write(); err != nil {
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
	return write()
}

// upgradesDigest is 0 for none, since a cluster then has no row to keep a digest in.
func upgradesDigest(upgrades []fleet.ForcedUpgrade) int64 {
	if len(upgrades) == 0 {
		return 0
	}
	return digest(upgrades)
}

func (t *syncTx) predict(view gardenwatch.View, shoot garden.Shoot, plan garden.Plan) []fleet.ForcedUpgrade {
	resource := fleet.ResourceProfiles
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
