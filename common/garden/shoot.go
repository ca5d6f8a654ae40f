package garden

import (
	"net/url"
	"slices"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/google/uuid"
)

// Health is Gardener's judgement of a Shoot.
type Health int

// A Shoot that is new or changing has not been judged.
const (
	Unjudged Health = iota
	Healthy
	Unhealthy
)

// Shoot holds the few fields of a Gardener Shoot that Fleetview reads.
type Shoot struct {
	UID, Namespace, Name string
	// ClusterLabel is the value of ClusterIDLabel, if Labelled.
	ClusterLabel string
	Labelled     bool
	// TechnicalID is the name of the control plane's namespace, which central stores label series with.
	TechnicalID                     string
	KubernetesVersion, Region, Seed string
	Hibernated, Workerless          bool
	// Hibernating means that hibernation is wanted and not reached yet. The nodes go first, and Prometheus later.
	Hibernating bool
	// Creating lasts until its first creation has succeeded.
	Creating bool
	// Testing is the purpose for which Gardener runs no monitoring.
	Testing bool
	// Updating means that Gardener has not finished applying the spec.
	Updating bool
	Health   Health
	// UnhealthySince is the oldest change among the failing conditions, or zero.
	UnhealthySince time.Time
	Created        time.Time
	// Deleting is when Gardener began to delete it, or zero.
	Deleting time.Time

	// machineTypes has the form of a URL's query, because a map would make Shoots incomparable.
	machineTypes string
}

// MachineTypes returns each worker's machine type, by the worker's name.
func (s Shoot) MachineTypes() map[string]string {
	values, _ := url.ParseQuery(s.machineTypes) // newShoot encoded it
	types := make(map[string]string, len(values))
	for worker := range values {
		types[worker] = values.Get(worker)
	}
	return types
}

// ClusterID returns the cluster that the Shoot claims, if its label is a UUID.
func (s Shoot) ClusterID() (uuid.UUID, bool) {
	id, err := uuid.Parse(s.ClusterLabel)
	return id, err == nil
}

// String returns namespace/name.
func (s Shoot) String() string { return s.Namespace + "/" + s.Name }

// unfinished includes Error, after which Gardener tries again.
var unfinished = []gardener.LastOperationState{
	gardener.LastOperationStatePending, gardener.LastOperationStateProcessing, gardener.LastOperationStateError,
}

func newShoot(full *gardener.Shoot) Shoot {
	shoot := Shoot{
		UID:               string(full.UID),
		Namespace:         full.Namespace,
		Name:              full.Name,
		TechnicalID:       full.Status.TechnicalID,
		KubernetesVersion: full.Spec.Kubernetes.Version,
		Region:            full.Spec.Region,
		Hibernated:        full.Status.IsHibernated,
		Workerless:        len(full.Spec.Provider.Workers) == 0,
		Testing:           full.Spec.Purpose != nil && *full.Spec.Purpose == gardener.ShootPurposeTesting,
		Created:           full.CreationTimestamp.Time,
	}
	shoot.ClusterLabel, shoot.Labelled = full.Labels[ClusterIDLabel]
	// During a migration the spec names the next seed, and the status the current one.
	for _, seed := range []*string{full.Spec.SeedName, full.Status.SeedName} {
		if seed != nil {
			shoot.Seed = *seed
		}
	}
	if full.DeletionTimestamp != nil {
		shoot.Deleting = full.DeletionTimestamp.Time
	}
	if wish := full.Spec.Hibernation; wish != nil && wish.Enabled != nil {
		shoot.Hibernating = *wish.Enabled && !shoot.Hibernated
	}
	// Gardener keeps the type Create, through any failures and retries, until that has succeeded.
	shoot.Creating = true
	if operation := full.Status.LastOperation; operation != nil {
		shoot.Updating = slices.Contains(unfinished, operation.State)
		shoot.Creating = operation.Type == gardener.LastOperationTypeCreate && operation.State != gardener.LastOperationStateSucceeded
	}
	machineTypes := url.Values{}
	for _, worker := range full.Spec.Provider.Workers {
		if worker.Machine.Type != "" {
			machineTypes.Set(worker.Name, worker.Machine.Type)
		}
	}
	shoot.machineTypes = machineTypes.Encode()
	shoot.Health, shoot.UnhealthySince = healthOf(full)
	return shoot
}

func healthOf(full *gardener.Shoot) (Health, time.Time) {
	switch full.Labels[constants.ShootStatus] {
	case "healthy":
		return Healthy, time.Time{}
	case "unhealthy", "unknown": // a dead seed gives "unknown"
	default:
		return Unjudged, time.Time{}
	}
	var since time.Time
	for _, condition := range full.Status.Conditions {
		failing := condition.Status == gardener.ConditionFalse || condition.Status == gardener.ConditionUnknown
		changed := condition.LastTransitionTime.Time
		if failing && !changed.IsZero() && (since.IsZero() || changed.Before(since)) {
			since = changed
		}
	}
	return Unhealthy, since
}
