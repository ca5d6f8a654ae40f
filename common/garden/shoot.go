package garden

import (
	"cmp"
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

	Hibernated bool
	// Hibernating means that hibernation is wanted and not reached yet. The nodes go first, and Prometheus later.
	Hibernating bool
	// Creating lasts until its first creation has succeeded.
	Creating bool
	// Testing is the purpose for which Gardener runs no monitoring.
	Testing    bool
	Workerless bool

	// Undecodable is a sentence that names the Shoot and the fields that could not be decoded, or "".
	// If it is set, the Shoot exists under this name, UID and label, and the other fields may be wrong.
	Undecodable string
}

// String returns namespace/name.
func (s Shoot) String() string { return s.Namespace + "/" + s.Name }

func newShoot(full *shootObject) Shoot {
	wish := ptr.Deref(full.Spec.Hibernation, gardener.Hibernation{})
	return Shoot{
		UID:               string(full.UID),
		Namespace:         full.Namespace,
		Name:              full.Name,
		ClusterLabel:      full.Labels[ClusterIDLabel],
		TechnicalID:       full.Status.TechnicalID,
		KubernetesVersion: full.Spec.Kubernetes.Version,
		// During a migration the spec names the next seed, and the status the current one.
		Seed:        ptr.Deref(cmp.Or(full.Status.SeedName, full.Spec.SeedName), ""),
		Created:     full.CreationTimestamp.UTC(),
		Hibernated:  full.Status.IsHibernated,
		Hibernating: ptr.Deref(wish.Enabled, false) && !full.Status.IsHibernated,
		// What could not be decoded may be the very operation that has succeeded.
		Creating:    full.undecodable == "" && creating(full.Status.LastOperation),
		Testing:     ptr.Deref(full.Spec.Purpose, "") == gardener.ShootPurposeTesting,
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
