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

// UpgradeStep is one change of version that Gardener's maintenance will force. It is stored as JSON too.
type UpgradeStep struct {
	From string `json:"from"`
	// To is empty if there is no target, or if nothing can be predicted.
	To string `json:"to,omitempty"`
	// Expires is nil if the version is missing from the profile.
	Expires *time.Time `json:"expires,omitempty"`
	// The window is nil if nothing can be predicted. Its end is the last moment at which maintenance can start.
	WindowStart *time.Time `json:"window_start,omitempty"`
	WindowEnd   *time.Time `json:"window_end,omitempty"`
	// Due is from when it counts as within a range of days, and nil if nothing can be predicted.
	Due *time.Time `json:"due,omitempty"`
	// Minor means that it crosses a minor or a major version.
	Minor bool `json:"minor,omitempty"`
	// Obstacle says why it will fail or cannot be predicted, or is empty.
	Obstacle string `json:"obstacle,omitempty"`
}

// ForcedUpgrade is the next one of a control plane's or a pool's component.
type ForcedUpgrade struct {
	Component Component
	// Worker is empty for the control plane, and Image for Kubernetes.
	Worker, Image string
	UpgradeStep
	// Later has those that follow it, as the versions that it leads to expire in their turn.
	Later []UpgradeStep
}

// NextMinor returns the first of its steps that crosses a minor version, or zero.
func (u ForcedUpgrade) NextMinor() UpgradeStep {
	return u.next(func(s UpgradeStep) bool { return s.Minor })
}

// NextObstructed returns the first that has an obstacle, or zero.
func (u ForcedUpgrade) NextObstructed() UpgradeStep {
	return u.next(func(s UpgradeStep) bool { return s.Obstacle != "" })
}

func (u ForcedUpgrade) next(wanted func(UpgradeStep) bool) UpgradeStep {
	for _, step := range append([]UpgradeStep{u.UpgradeStep}, u.Later...) {
		if wanted(step) {
			return step
		}
	}
	return UpgradeStep{}
}

// ClusterUpgrade is a forced upgrade with the names of what it concerns.
type ClusterUpgrade struct {
	ForcedUpgrade
	ClusterID, OrganizationID     uuid.UUID
	ClusterName, OrganizationName string
	// Pool is the name under which staff know the worker.
	Pool string
}

// The numbers of days within which an upgrade is listed by default, is on the overview, and is near enough for an alert.
const (
	DefaultUpgradeDays = 90
	SoonUpgradeDays    = 30
	NearUpgradeDays    = 14
)
