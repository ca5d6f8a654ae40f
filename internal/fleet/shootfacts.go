package fleet

import (
	"time"

	"github.com/google/uuid"
)

// ShootFacts is all that we read of a Gardener Shoot. It is stored as one JSON value, whose keys SQL may name, and always loaded whole.
type ShootFacts struct {
	UID       string `json:"uid"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// ClusterLabel is the value of Fundament's label, and nil without that.
	ClusterLabel *string   `json:"cluster_label,omitzero"`
	Created      time.Time `json:"created"`
	// DeletionMark is when Gardener began to delete it, or zero.
	DeletionMark time.Time `json:"deletion_mark,omitzero"`

	KubernetesVersion string `json:"kubernetes_version"`
	Region            string `json:"region"`
	// These are as in Tags, but the labels are the Shoot's alone.
	LabelSet
	Provider string `json:"provider,omitzero"`
	Purpose  string `json:"purpose,omitzero"`
	// HighAvailability is the failure that its control plane survives: node, zone or none.
	HighAvailability string `json:"high_availability,omitzero"`
	// Project is nil if we do not follow it.
	Project *ProjectFacts `json:"project,omitzero"`
	// NextSeed is set while its control plane moves there.
	NextSeed string `json:"next_seed,omitzero"`
	// Seed is empty until it is scheduled.
	Seed    string       `json:"seed,omitzero"`
	Workers []WorkerPool `json:"workers,omitempty"`
	Plan    Plan         `json:"plan,omitzero"`

	// Hibernated is Gardener's status. Hibernating and Waking mean that the spec wishes the opposite.
	Hibernated  bool `json:"hibernated,omitzero"`
	Hibernating bool `json:"hibernating,omitzero"`
	Waking      bool `json:"waking,omitzero"`
	// FallingAsleep means that Gardener is at work on the first wish, without an error. HalfAwake means that it has begun the second.
	FallingAsleep bool `json:"falling_asleep,omitzero"`
	HalfAwake     bool `json:"half_awake,omitzero"`
	// SleepTriggered is when a schedule last changed that wish, or zero.
	SleepTriggered time.Time `json:"sleep_triggered,omitzero"`
	// Creating lasts until its first creation succeeds.
	Creating bool `json:"creating,omitzero"`
	// Unmonitored means that Gardener runs no Prometheus for it.
	Unmonitored bool `json:"unmonitored,omitzero"`
	// SelfHosted means that it runs its own control plane, and needs no seed.
	SelfHosted bool `json:"self_hosted,omitzero"`
	// Generation grows with each change of its spec. SpecPending means that Gardener has not begun to apply the latest.
	Generation  int64 `json:"generation,omitzero"`
	SpecPending bool  `json:"spec_pending,omitzero"`

	// Healthy is nil while Gardener has not judged it.
	Healthy        *bool      `json:"healthy,omitzero"`
	UnhealthySince *time.Time `json:"unhealthy_since,omitzero"`
	// Report is nil if the Shoot is Undecodable, or was last seen at schema 7.
	Report *Report `json:"report,omitzero"`
	// Outlook is nil if the Shoot is Undecodable, or was last seen by an earlier release.
	Outlook *Outlook `json:"outlook,omitzero"`
	// Undecodable names the fields that could not be decoded, or is empty. If it is set, only the names and the label are sure.
	Undecodable string `json:"undecodable,omitzero"`

	// Revision grows with each change in the garden, also with those that we do not read. It is 0 if unknown.
	Revision int64 `json:"-"`
}

// WorkerPool is a node pool in a Shoot's spec.
type WorkerPool struct {
	Name        string `json:"name"`
	MachineType string `json:"machine_type,omitzero"`
	Minimum     int32  `json:"minimum,omitzero"`
	Maximum     int32  `json:"maximum,omitzero"`
	// Kubernetes is empty if the pool follows the control plane.
	Kubernetes   string `json:"kubernetes,omitzero"`
	Image        string `json:"image,omitzero"`
	ImageVersion string `json:"image_version,omitzero"`

	// The rest decides which images it can be upgraded to.
	Architecture string   `json:"architecture,omitzero"`
	CRI          string   `json:"cri,omitzero"`
	Runtimes     []string `json:"runtimes,omitempty"`
	InPlace      bool     `json:"in_place,omitzero"`
}

// FullImage returns name:version, or "" if it has no image.
func (w WorkerPool) FullImage() string {
	if w.Image == "" {
		return ""
	}
	return w.Image + ":" + w.ImageVersion
}

// Plan is the part of a Shoot's spec that decides what maintenance does to its versions.
type Plan struct {
	// Profile is namespace/name for a NamespacedCloudProfile, and otherwise the name.
	Profile string `json:"profile,omitzero"`
	// The daily window is written HHMMSS+ZZZZ.
	WindowBegin string `json:"window_begin,omitzero"`
	WindowEnd   string `json:"window_end,omitzero"`
	// These two are its autoUpdate.
	AutoKubernetes bool `json:"auto_kubernetes,omitzero"`
	AutoImages     bool `json:"auto_images,omitzero"`
	// OwnMachines means that Gardener does not manage the machines, and so not their images.
	OwnMachines bool `json:"own_machines,omitzero"`
}

// String returns namespace/name.
func (f ShootFacts) String() string { return f.Namespace + "/" + f.Name }

// LabelledCluster returns the cluster that Fundament's label names, if that is a UUID.
func (f ShootFacts) LabelledCluster() (uuid.UUID, bool) {
	id, err := uuid.Parse(OrZero(f.ClusterLabel))
	return id, err == nil
}

// Deleting reports whether it has a deletion mark.
func (f ShootFacts) Deleting() bool { return !f.DeletionMark.IsZero() }

// Operation returns the last one, or zero.
func (f ShootFacts) Operation() Operation { return OrZero(f.Report).Operation }

// JudgedByConditions does not wait for Gardener's health label, which follows the conditions a moment later.
func (f ShootFacts) JudgedByConditions() ShootFacts {
	if report := OrZero(f.Report); len(report.FailingConditions()) > 0 {
		f.Healthy = new(false)
		f.UnhealthySince = report.FailingSince()
	}
	return f
}
