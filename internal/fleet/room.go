package fleet

import (
	"slices"
	"strings"
)

// Room is what decides whether a seed takes new Shoots, with its versions. It is stored as JSON.
type Room struct {
	GardenerVersion   string `json:"gardener_version,omitzero"`
	KubernetesVersion string `json:"kubernetes_version,omitzero"`
	// Allocatable is nil if the seed has no limit.
	Allocatable *int64 `json:"allocatable,omitzero"`
	// Shoots counts as Gardener's scheduler does: also the hibernated ones, and those outside of our scope.
	Shoots int64 `json:"shoots"`
	// ShootsAtLeast means that we cannot see all Shoots of the garden.
	ShootsAtLeast bool     `json:"shoots_at_least,omitzero"`
	Taints        []string `json:"taints,omitempty"`
	Hidden        bool     `json:"hidden,omitzero"`
	Deleting      bool     `json:"deleting,omitzero"`
	// New means that no operation on it has begun.
	New     bool `json:"new,omitzero"`
	Backups bool `json:"backups,omitzero"`
}

// FreeShoots is nil if the seed has no limit, or is unknown. It is an upper bound if FreeAtMost.
func (s Seed) FreeShoots() *int64 {
	if s.Room == nil || s.Room.Allocatable == nil {
		return nil
	}
	return new(max(0, *s.Room.Allocatable-s.Room.Shoots))
}

// FreeAtMost reports whether Shoots that we cannot see may take some of the FreeShoots.
func (s Seed) FreeAtMost() bool { return OrZero(s.FreeShoots()) > 0 && s.Room.ShootsAtLeast }

// TakesNewShoots is about a Shoot without tolerations. It is nil if the seed is unknown.
func (s Seed) TakesNewShoots() *bool {
	if s.Room == nil {
		return nil
	}
	return new(s.WhyClosed() == "")
}

// WhyClosed says why Gardener's scheduler passes the seed over, or is empty.
func (s Seed) WhyClosed() string {
	isTrue := func(kind string) bool {
		return slices.ContainsFunc(s.Conditions, func(c Condition) bool { return c.Type == kind && c.Good() })
	}
	switch room := s.Room; {
	case room == nil:
		return ""
	case room.Deleting:
		return "It is being deleted."
	case room.Hidden:
		return "It is hidden from the scheduler."
	case !isTrue(gardenletReady):
		return "Its gardenlet is not ready."
	case room.New:
		return "It has not been set up yet."
	case room.Backups && !isTrue("BackupBucketsReady"):
		return "Its backup buckets are not ready."
	case room.Allocatable != nil && room.Shoots >= *room.Allocatable:
		return "It is full."
	case len(room.Taints) > 0:
		return "It takes only Shoots that tolerate " + strings.Join(room.Taints, " and ") + "."
	}
	return ""
}
