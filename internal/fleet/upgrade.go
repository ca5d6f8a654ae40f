package fleet

import (
	"time"

	"github.com/google/uuid"
)

// Component is what has a version that can expire.
type Component string

// The components.
const (
	Kubernetes   Component = "kubernetes"
	MachineImage Component = "machine-image"
)

// Components returns them all.
func Components() []Component { return []Component{Kubernetes, MachineImage} }

// ForcedUpgrade is one change of version that Gardener's maintenance will force on a control plane or a pool.
type ForcedUpgrade struct {
	Component Component
	// Worker is empty for the control plane, and Image for Kubernetes.
	Worker, Image string
	// Step is 1 for the next of this worker's component. The others follow as the versions that it leads to expire in their turn.
	Step int32
	// To is empty if there is no target, or if nothing can be predicted.
	From, To string
	// Expires is nil if the version is missing from the profile.
	Expires *time.Time
	// The window is nil if nothing can be predicted. Its end is the last moment at which maintenance can start.
	WindowStart, WindowEnd *time.Time
	// Due is from when it counts as within a range of days, and nil if nothing can be predicted.
	Due *time.Time
	// Minor means that it crosses a minor or a major version.
	Minor bool
	// Obstacle says why it will fail or cannot be predicted, or is empty.
	Obstacle string
	// Blocked means that it fails in every window until somebody acts, so that what follows it is unknown.
	Blocked bool
}

// SameSubject reports whether both are steps of one worker's component.
func (u ForcedUpgrade) SameSubject(other ForcedUpgrade) bool {
	return u.Component == other.Component && u.Worker == other.Worker
}

// ClusterUpgrade is a forced upgrade with the names of what it concerns.
type ClusterUpgrade struct {
	ForcedUpgrade
	ClusterID, OrganizationID     uuid.UUID
	ClusterName, OrganizationName string
	// Contact is as in Tags.
	Contact string
	// Pool is the name under which staff know the worker.
	Pool string
	// Later has the steps that follow it.
	Later []ForcedUpgrade
}

// NextMinor returns the first step from this one on that crosses a minor version, or zero.
func (u ClusterUpgrade) NextMinor() ForcedUpgrade {
	return u.next(func(s ForcedUpgrade) bool { return s.Minor })
}

// NextObstructed returns the first that has an obstacle, or zero.
func (u ClusterUpgrade) NextObstructed() ForcedUpgrade {
	return u.next(func(s ForcedUpgrade) bool { return s.Obstacle != "" })
}

func (u ClusterUpgrade) next(wanted func(ForcedUpgrade) bool) ForcedUpgrade {
	for _, step := range append([]ForcedUpgrade{u.ForcedUpgrade}, u.Later...) {
		if wanted(step) {
			return step
		}
	}
	return ForcedUpgrade{}
}

// The numbers of days within which an upgrade is listed by default, is on the overview, and is near enough for an alert.
const (
	DefaultUpgradeDays = 90
	SoonUpgradeDays    = 30
	NearUpgradeDays    = 14
)
