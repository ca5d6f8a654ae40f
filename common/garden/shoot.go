package garden

import (
	"cmp"
	"slices"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/utils/ptr"
)

// Shoot is what it takes to find a Gardener Shoot's Prometheus, and to tell whether that is worth asking.
type Shoot struct {
	UID, Namespace, Name string
	// ClusterLabel is the value of ClusterIDLabel, or empty.
	ClusterLabel string
	// TechnicalID is the name of the control plane's namespace, which central stores label series with.
	TechnicalID       string
	KubernetesVersion string
	// Seed is where the control plane runs now. It is empty until the Shoot is scheduled.
	Seed    string
	Created time.Time

	// Hibernated is Gardener's status, which follows the wish in the spec only on success. See Asleep.
	Hibernated bool
	// Hibernating means that hibernation is wanted and not reached yet.
	Hibernating bool
	// FallingAsleep means that Gardener is at work on that, and has met no error. The nodes go first, and Prometheus later.
	FallingAsleep bool
	// HalfAwake means that waking it has begun, and not succeeded, so that it may have nodes.
	HalfAwake bool
	// Failing means that its last operation has met an error.
	Failing bool
	// Creating lasts until its first creation has succeeded.
	Creating bool
	// Testing is that purpose. See Monitored.
	Testing    bool
	SelfHosted bool
	Workerless bool

	// Undecodable is a sentence that names the Shoot and the fields that could not be decoded, or "".
	// If it is set, the Shoot exists under this name, UID and label, and the other fields may be wrong.
	Undecodable string
}

// String returns namespace/name.
func (s Shoot) String() string { return s.Namespace + "/" + s.Name }

// Asleep reports whether it is hibernated, and so runs no Prometheus.
func (s Shoot) Asleep() bool { return s.Hibernated && !s.HalfAwake }

// Monitored is false for the Shoots that Gardener never gives a Prometheus.
func (s Shoot) Monitored() bool { return !s.Testing && !s.SelfHosted }

func newShoot(full *shootObject) Shoot {
	wantsSleep := ptr.Deref(ptr.Deref(full.Spec.Hibernation, gardener.Hibernation{}).Enabled, false)
	hibernating := wantsSleep && !full.Status.IsHibernated
	state := ptr.Deref(full.Status.LastOperation, gardener.LastOperation{}).State
	processing := state == gardener.LastOperationStateProcessing
	// Gardener keeps the errors through a retry.
	failing := state == gardener.LastOperationStateError || state == gardener.LastOperationStateFailed || (processing && len(full.Status.LastErrors) > 0)
	return Shoot{
		UID:               string(full.UID),
		Namespace:         full.Namespace,
		Name:              full.Name,
		ClusterLabel:      full.Labels[ClusterIDLabel],
		TechnicalID:       full.Status.TechnicalID,
		KubernetesVersion: full.Spec.Kubernetes.Version,
		// During a migration the spec names the next seed, and the status the current one.
		Seed:          ptr.Deref(cmp.Or(full.Status.SeedName, full.Spec.SeedName), ""),
		Created:       full.CreationTimestamp.UTC(),
		Hibernated:    full.Status.IsHibernated,
		Hibernating:   hibernating,
		FallingAsleep: hibernating && processing && !failing,
		HalfAwake:     full.Status.IsHibernated && !wantsSleep && (processing || failing),
		Failing:       failing,
		// What could not be decoded may be the very operation that has succeeded.
		Creating:    full.undecodable == "" && creating(full.Status.LastOperation),
		Testing:     ptr.Deref(full.Spec.Purpose, "") == gardener.ShootPurposeTesting,
		SelfHosted:  slices.ContainsFunc(full.Spec.Provider.Workers, func(w gardener.Worker) bool { return w.ControlPlane != nil }),
		Workerless:  len(full.Spec.Provider.Workers) == 0,
		Undecodable: full.undecodable,
	}
}

// creating relies on Gardener keeping the type Create, through any failures and retries, until that has
// succeeded. A Shoot that it has put off before the first operation has a state and no type.
func creating(last *gardener.LastOperation) bool {
	if last == nil || last.Type == "" {
		return true
	}
	return last.Type == gardener.LastOperationTypeCreate && last.State != gardener.LastOperationStateSucceeded
}
