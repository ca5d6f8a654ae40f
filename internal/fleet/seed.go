package fleet

import (
	"slices"
	"strings"
	"time"
)

// Seed is a cluster that runs the shoots' control planes.
type Seed struct {
	Name, Provider, Region string
	// Conditions has all of them, the true ones too.
	Conditions []Condition
	// Faults is set by Remember.
	Faults Faults `json:"-"`
}

const (
	gardenletReady = "GardenletReady"
	seedComponents = "SeedSystemComponentsHealthy"
)

// notGood has the conditions that are bad or Progressing. The types that it leaves out are not true on a sound seed either.
func (s Seed) notGood() []Condition {
	watched := []string{gardenletReady, seedComponents, emergencyStop, "ExtensionsReady", "BackupBucketsReady"}
	return slices.DeleteFunc(slices.Clone(s.Conditions), func(c Condition) bool { return c.Good() || !slices.Contains(watched, c.Type) })
}

func (s Seed) bad() []Condition { return slices.DeleteFunc(s.notGood(), Condition.progressing) }

// Remember sets the Faults, given the seed as it was before.
func (s *Seed) Remember(before Seed) { s.Faults = before.faults().after(s.notGood()) }

// faults also serves a seed that an earlier release has stored.
func (s Seed) faults() Faults { return s.Faults.after(s.notGood()) }

// Unhealthy is false for a seed that is unknown.
func (s Seed) Unhealthy() bool { return len(s.bad()) > 0 }

// Healthy is nil if the seed has no conditions that we could read.
func (s Seed) Healthy() *bool {
	if len(s.Conditions) == 0 {
		return nil
	}
	return new(!s.Unhealthy())
}

// Trouble says what is wrong with the seed. It is zero unless that is Unhealthy.
func (s Seed) Trouble() Trouble { return s.troubleOf(s.bad()) }

// stop is the part of the Trouble that keeps Gardener from operating the seed's Shoots.
func (s Seed) stop() Trouble {
	return s.troubleOf(slices.DeleteFunc(s.notGood(), func(c Condition) bool {
		return c.Type != gardenletReady && c.Type != seedComponents && c.Type != emergencyStop
	}))
}

// silence is the part that keeps Gardener from checking them, so that it sets their conditions to Unknown.
func (s Seed) silence() Trouble {
	return s.troubleOf(slices.DeleteFunc(s.bad(), func(c Condition) bool { return c.Type != gardenletReady }))
}

func (s Seed) troubleOf(conditions []Condition) Trouble {
	if len(conditions) == 0 {
		return Trouble{}
	}
	var said []string
	var since *time.Time
	for _, c := range conditions {
		said = append(said, c.String())
		since = Earliest(since, OrNil(c.Since))
	}
	return Trouble{Cause: CauseSeed, Detail: "On seed " + s.Name + ", " + strings.Join(said, ", and ") + ".", CauseSince: since}
}
