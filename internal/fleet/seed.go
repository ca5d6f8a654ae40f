package fleet

import (
	"slices"
	"strings"
)

// Seed is a cluster that runs the shoots' control planes.
type Seed struct {
	Name, Provider, Region string
	// Conditions has all of them, the true ones too.
	Conditions []Condition
}

// The other conditions are not true on a sound seed either.
var seedHealth = []string{"GardenletReady", "SeedSystemComponentsHealthy", "ExtensionsReady", "BackupBucketsReady"}

func (s Seed) failing() []Condition {
	return slices.DeleteFunc(slices.Clone(s.Conditions), func(c Condition) bool { return !c.Failing() || !slices.Contains(seedHealth, c.Type) })
}

// Unhealthy is false for a seed that is unknown.
func (s Seed) Unhealthy() bool { return len(s.failing()) > 0 }

// Healthy is nil if the seed has no conditions that we could read.
func (s Seed) Healthy() *bool {
	if len(s.Conditions) == 0 {
		return nil
	}
	return new(!s.Unhealthy())
}

// Fault names the failing conditions.
func (s Seed) Fault() string {
	var faults []string
	for _, c := range s.failing() {
		faults = append(faults, c.Type+" is "+c.Status)
	}
	return "On seed " + s.Name + ", " + strings.Join(faults, ", and ") + "."
}
