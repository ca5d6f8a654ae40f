package gardenconn

import (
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
	}
}

func seedsByName(seeds []fleet.Seed) map[string]fleet.Seed {
	byName := make(map[string]fleet.Seed, len(seeds))
	for _, seed := range seeds {
		byName[seed.Name] = seed
	}
	return byName
}
