package fleet

import (
	"time"

	"github.com/google/uuid"
)

// Shoot is a Gardener Shoot as we last saw it.
type Shoot struct {
	UID, Name, Namespace string
	// ClusterID is the cluster that it claims, if its label is a UUID.
	ClusterID *uuid.UUID
	// Contested means that another Shoot claims it too.
	Contested                 bool
	KubernetesVersion, Region string
	Seed                      *string
	// MachineTypes is keyed by worker name.
	MachineTypes map[string]string

	// Hibernating means on its way into hibernation. Creating lasts until its first creation succeeds.
	Hibernated, Hibernating, Creating bool
	// Testing is the purpose for which Gardener runs no Prometheus.
	Testing bool
	// Deleting means that it has a deletion mark.
	Deleting bool
	// Healthy is nil while Gardener has not judged it.
	Healthy        *bool
	UnhealthySince *time.Time
	// Woke is when we first saw it awake after hibernation.
	Woke *time.Time
	// The source gardener remembers these two, because a Shoot tells only of its latest operation.
	Upgrading         bool
	TroubleSince      *time.Time
	Created, LastSeen time.Time

	// Report is nil if the Shoot could not be decoded, or was stored by an earlier release.
	Report *Report
	// FailingSince is when its operation first failed, through all retries.
	FailingSince *time.Time
	// Revision grows with each change in the garden, also with those that we do not keep. It is 0 if unknown.
	Revision int64 `json:"-"`
}

// Awake is false from the start of the way into hibernation, because the nodes go first.
func (s Shoot) Awake() bool { return !s.Hibernated && !s.Hibernating }

// Sole returns the Shoot that speaks for a cluster, given those that claim it. Of several, none does.
func Sole(claims []Shoot) (Shoot, bool) {
	if len(claims) != 1 || claims[0].Contested {
		return Shoot{}, false
	}
	return claims[0], true
}

// Shoots is the result of the last complete list of the garden.
type Shoots struct {
	// Listed is when that list began, and zero if there was none.
	Listed time.Time
	// Claims holds the Shoots by the cluster that they claim.
	Claims map[uuid.UUID][]Shoot
}
