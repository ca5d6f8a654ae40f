package fleet

import (
	"cmp"
	"time"

	"github.com/google/uuid"
)

// Shoot is a Gardener Shoot as we last saw it.
type Shoot struct {
	ShootFacts
	// ClusterID is the cluster that it claims, if any.
	ClusterID *uuid.UUID
	// Contested means that another Shoot claims that cluster too.
	Contested bool
	ShootMemory
}

// ShootMemory is what only those know who have followed a Shoot, because it tells only of its latest operation. It is stored as JSON.
type ShootMemory struct {
	// Woke is when we last saw its waking begin or end.
	Woke *time.Time `json:"woke,omitzero"`
	// BecameReady is when its creation ended, if we saw that.
	BecameReady *time.Time `json:"became_ready,omitzero"`
	// FailingSince is when its operation first failed, through all retries.
	FailingSince *time.Time `json:"failing_since,omitzero"`
	// ErrorSince is when it first failed with the error code that it has now, or with none.
	ErrorSince *time.Time `json:"error_since,omitzero"`
	// WishedSince is when its Wish was made, or else when we first saw that.
	WishedSince *time.Time `json:"wished_since,omitzero"`
	Faults      Faults     `json:"faults,omitempty"`
	// TroubleSince is when its Status began to need attention.
	TroubleSince *time.Time `json:"trouble_since,omitzero"`
	// Upgrading means that its Kubernetes version has changed, and Gardener is still rolling that out.
	Upgrading bool `json:"upgrading,omitzero"`
	// Stirred means that waking it began, and no operation has succeeded since. Its status still says hibernated.
	Stirred bool `json:"stirred,omitzero"`
	// Abandoned means that its deletion began before it had been created.
	Abandoned bool `json:"abandoned,omitzero"`
	// LastProject is set while Project is not. A Project may leave our scope before its Shoots, whose bill still needs it.
	LastProject *ProjectFacts `json:"last_project,omitzero"`
}

// Remember sets the memory of a Shoot whose facts were seen to change at a time. before is zero for a new one.
func (s *Shoot) Remember(before Shoot, seen time.Time) {
	operation := s.Operation()
	newVersion := before.UID != "" && before.KubernetesVersion != s.KubernetesVersion
	s.ShootMemory = ShootMemory{
		Woke:        before.Woke,
		BecameReady: before.BecameReady,
		Upgrading:   (before.Upgrading || newVersion) && (operation.Unfinished() || s.SpecPending),
		Abandoned:   s.Deleting() && before.neverCreated(),
		Faults:      s.faultsAfter(before.faults()),
		Stirred:     s.Hibernated && (before.HalfAwake || before.Stirred) && (operation.Failing || operation.Unfinished()),
	}
	// After downtime, a later operation may have taken the creation's place.
	if before.Creating && !s.Creating && operation.Type == "Create" {
		s.BecameReady = OrNil(operation.Updated)
	}
	if s.Project == nil {
		s.LastProject = cmp.Or(before.Project, before.LastProject)
	}
	s.rememberWish(before, seen)
	if (!before.Awake() && s.Awake()) || (before.Hibernated && !s.Hibernated) {
		s.Woke = &seen
	}
	// Each retry renews the operation's time.
	failedAt := OrNil(operation.FailedAt)
	if operation.Failing {
		s.FailingSince = Earliest(before.FailingSince, failedAt)
		s.ErrorSince = failedAt
		if s.errorCode() == before.errorCode() {
			s.ErrorSince = Earliest(cmp.Or(before.ErrorSince, before.FailingSince), failedAt)
		}
	}
	switch s.Status() {
	case Error:
		s.TroubleSince = Earliest(before.TroubleSince, failedAt)
	case Unhealthy:
		s.TroubleSince = Earliest(before.TroubleSince, s.UnhealthySince)
	}
}

func (s *Shoot) rememberWish(before Shoot, seen time.Time) {
	wish, since := s.Wish()
	if wish == "" {
		return
	}
	s.WishedSince = new(cmp.Or(since, seen))
	if earlier, _ := before.Wish(); earlier == wish {
		s.WishedSince = Earliest(before.WishedSince, s.WishedSince)
	}
}

func (s Shoot) errorCode() Cause {
	code, _ := firstCode(OrZero(s.Report).Errors)
	return code
}

// faults also serves a Shoot that an earlier release has stored.
func (s Shoot) faults() Faults { return s.faultsAfter(s.Faults) }

// faultsAfter keeps them while the Shoot cannot be decoded.
func (s Shoot) faultsAfter(before Faults) Faults {
	if s.Report == nil {
		return before
	}
	return before.after(s.Report.Conditions)
}

// Awake reports whether it may have nodes, whatever its spec wishes.
func (s Shoot) Awake() bool { return !s.Hibernated || s.HalfAwake || s.Stirred }

func (s Shoot) neverCreated() bool { return s.Creating || s.Abandoned }

// Status is that of a plain Gardener's cluster. A routine reconcile does not change it.
func (s Shoot) Status() Status {
	operation := s.Operation()
	switch {
	case s.Undecodable != "":
		return Unspecified
	// A deletion replaces what has failed before it.
	case operation.Failing && (!s.Deleting() || operation.Type == "Delete"):
		return Error
	case s.Deleting():
		return Deleting
	case s.Creating:
		return Provisioning
	case s.Waking:
		return Starting
	case s.Hibernated:
		return Hibernated
	// One that is falling asleep loses its parts one by one.
	case s.Healthy != nil && !*s.Healthy && !s.FallingAsleep:
		return Unhealthy
	case s.Upgrading || operation.movesControlPlane():
		return Upgrading
	}
	return Running
}

// Sole returns the Shoot that speaks for a cluster, given those that claim it. Of several, none does.
func Sole(claims []*Shoot) (Shoot, bool) {
	if len(claims) != 1 || claims[0].Contested {
		return Shoot{}, false
	}
	return *claims[0], true
}

// Shoots is all that claim a cluster.
type Shoots struct {
	// Listed is when the last complete list of the garden began, and zero if there was none.
	Listed time.Time
	// Claims holds the Shoots by the cluster that they claim.
	Claims map[uuid.UUID][]*Shoot
}

// Add files a Shoot under its claim, if it has one.
func (s Shoots) Add(shoot *Shoot) {
	if id := shoot.ClusterID; id != nil {
		s.Claims[*id] = append(s.Claims[*id], shoot)
	}
}
