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
	// Faults is set by Remember. It has each condition that has turned bad and not good since, as of its start.
	Faults []Condition `json:"-"`
	// Room is nil if the Seed could not be read, or was last seen by an earlier release.
	Room *Room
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

// Remember sets the Faults, given the seed as it was before.
func (s *Seed) Remember(before Seed) { s.Faults = s.badAfter(before.bad()) }

// bad also serves a seed that an earlier release has stored without Faults.
func (s Seed) bad() []Condition { return s.badAfter(s.Faults) }

// badAfter lets Progressing neither begin nor end a fault. Each reconcile of a seed sets it, and keeps the old time.
func (s Seed) badAfter(before []Condition) (bad []Condition) {
	for _, c := range s.notGood() {
		i := slices.IndexFunc(before, func(old Condition) bool { return old.Type == c.Type })
		switch {
		case i >= 0 && c.progressing():
			bad = append(bad, before[i])
		case i >= 0:
			c.Since = OrZero(Earliest(OrNil(c.Since), OrNil(before[i].Since)))
			bad = append(bad, c)
		case !c.progressing():
			bad = append(bad, c)
		}
	}
	return bad
}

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
	return s.troubleOf(slices.DeleteFunc(s.bad(), func(c Condition) bool {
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

// recovered is for a Shoot whose last attempt blames a seed that has no Trouble.
func (s Seed) recovered() Trouble {
	if s.Healthy() == nil {
		return Trouble{Cause: CauseSeed}
	}
	return Trouble{Cause: CauseSeed, Detail: "Seed " + s.Name + " is healthy again, and the Shoot waits for its next attempt."}
}
