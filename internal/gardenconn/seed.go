package gardenconn

import (
	"context"
	"strings"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

func readSeed(full *gardener.Seed) fleet.Seed {
	return fleet.Seed{
		Name:       full.Name,
		Provider:   text.Name(full.Spec.Provider.Type),
		Region:     text.Name(full.Spec.Provider.Region),
		Conditions: conditionsOf(full.Status.Conditions, func(gardener.Condition) bool { return true }),
		Room:       readRoom(full),
	}
}

func readRoom(full *gardener.Seed) *fleet.Room {
	scheduling := fleet.OrZero(full.Spec.Settings).Scheduling
	room := &fleet.Room{
		GardenerVersion:   text.Name(fleet.OrZero(full.Status.Gardener).Version),
		KubernetesVersion: text.Name(strings.TrimPrefix(fleet.OrZero(full.Status.KubernetesVersion), "v")),
		Hidden:            scheduling != nil && !scheduling.Visible,
		Deleting:          full.DeletionTimestamp != nil,
		New:               full.Status.LastOperation == nil,
		Backups:           full.Spec.Backup != nil,
	}
	if limit, found := full.Status.Allocatable[gardener.ResourceShoots]; found {
		room.Allocatable = new(limit.Value())
	}
	for _, taint := range first(full.Spec.Taints) {
		room.Taints = append(room.Taints, text.Name(taint.Key))
	}
	return room
}

// seedsByName counts each one's Shoots too.
func (f *Facts) seedsByName(ctx context.Context, seeds []fleet.Seed) map[string]fleet.Seed {
	seesAll := f.client.SeesAllShoots() && f.shoots.Wait(ctx) == nil
	placed := map[string]int64{}
	for _, shoot := range f.shoots.All() {
		placed[shoot.Details.Seed]++
		placed[shoot.Details.NextSeed]++
	}
	byName := make(map[string]fleet.Seed, len(seeds))
	for _, seed := range seeds {
		seed.Room = new(*seed.Room) // the watch keeps the original
		seed.Room.Shoots = placed[seed.Name]
		seed.Room.ShootsAtLeast = !seesAll
		byName[seed.Name] = seed
	}
	return byName
}
