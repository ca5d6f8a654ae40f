package garden

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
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
	// Waking means that it is hibernated, and no longer meant to be.
	Waking bool
	// SpecPending means that Gardener has not begun to apply the latest spec.
	SpecPending bool
	Operation   Operation
	Health      Health
	// FailingConditions names those that are false or unknown, with commas between.
	FailingConditions string
	// FailingSince is the oldest change among those, or zero. UnhealthySince is that too, but only while it is Unhealthy.
	FailingSince   time.Time
	UnhealthySince time.Time
	Created        time.Time
	// Deleting is when Gardener began to delete it, or zero.
	Deleting time.Time
	// Undecodable is a sentence that names the Shoot and the fields that could not be decoded, or "".
	// If it is set, the Shoot exists under this name, UID and label, and the other fields may be wrong.
	Undecodable string

	// Revision is its resource version, and 0 if that is no number.
	Revision int64
	// Generation grows with each change of its spec.
	Generation int64

	// These are JSON, because a slice would make Shoots incomparable.
	workers, report, plan string
}

// Operation is a Shoot's last operation. It is zero before the first.
type Operation struct {
	Type  gardener.LastOperationType
	State gardener.LastOperationState
	// Failing means that its state is Error or Failed, or that Gardener is trying again after an error.
	Failing bool
	// Error is the start of that error's description, and FailedAt its time, if it has one.
	Error    string
	FailedAt time.Time
	// Waiting is the start of its description while it is Pending, such as why no seed takes the Shoot.
	Waiting string
}

// Worker is one of a Shoot's node pools.
type Worker struct {
	Name, MachineType string
	Minimum, Maximum  int32
}

// Workers returns those of its spec.
func (s Shoot) Workers() (workers []Worker) {
	_ = json.Unmarshal([]byte(s.workers), &workers) // newShoot encoded it, or it is empty
	return workers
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

func newShoot(full *shootObject) Shoot {
	shoot := Shoot{
		Undecodable:       full.undecodable,
		UID:               string(full.UID),
		Namespace:         full.Namespace,
		Name:              full.Name,
		TechnicalID:       full.Status.TechnicalID,
		KubernetesVersion: full.Spec.Kubernetes.Version,
		Region:            full.Spec.Region,
		Hibernated:        full.Status.IsHibernated,
		Workerless:        len(full.Spec.Provider.Workers) == 0,
		Testing:           full.Spec.Purpose != nil && *full.Spec.Purpose == gardener.ShootPurposeTesting,
		Generation:        full.Generation,
		Created:           full.CreationTimestamp.Time,
	}
	shoot.Revision, _ = strconv.ParseInt(full.ResourceVersion, 10, 64)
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
	wish := full.Spec.Hibernation
	asleep := wish != nil && wish.Enabled != nil && *wish.Enabled
	shoot.Hibernating, shoot.Waking = asleep && !shoot.Hibernated, !asleep && shoot.Hibernated
	shoot.SpecPending = full.Generation > full.Status.ObservedGeneration

	last := operationOf(full.Status, shoot.Deleting)
	shoot.Operation, shoot.Updating = last, slices.Contains(unfinished, last.State)
	// Gardener keeps the type Create, through any failures and retries, until that has succeeded.
	// A Shoot that it has put off before the first operation has a state and no type.
	shoot.Creating = last.Type == "" || (last.Type == gardener.LastOperationTypeCreate && last.State != gardener.LastOperationStateSucceeded)

	workers := make([]Worker, len(full.Spec.Provider.Workers))
	for i, worker := range full.Spec.Provider.Workers {
		workers[i] = Worker{Name: worker.Name, MachineType: worker.Machine.Type, Minimum: worker.Minimum, Maximum: worker.Maximum}
	}
	shoot.workers = encode(workers)

	if shoot.Undecodable != "" { // what is lost may be the very thing that is wrong
		shoot.Creating, shoot.Health = false, Unjudged
		return shoot
	}
	shoot.report, shoot.plan = encode(reportOf(&full.Shoot, last.Failing)), encode(planOf(&full.Shoot))
	shoot.FailingConditions, shoot.FailingSince = failing(full.Status.Conditions)
	if shoot.Health = healthOf(&full.Shoot); shoot.Health == Unhealthy {
		shoot.UnhealthySince = shoot.FailingSince
	}
	return shoot
}

func encode[T []Worker | Report | Plan](value T) string {
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	return string(encoded)
}

// shorten keeps the Shoots small in memory. A description can quote whole logs.
func shorten(description string) string { return fmt.Sprintf("%.500s", description) }

func operationOf(status gardener.ShootStatus, deleting time.Time) Operation {
	last := status.LastOperation
	if last == nil {
		return Operation{}
	}
	operation := Operation{Type: last.Type, State: last.State}
	switch {
	case last.State == gardener.LastOperationStateError || last.State == gardener.LastOperationStateFailed,
		// The gardenlet retries this one for ever, as Processing and with a new time.
		last.State == gardener.LastOperationStateProcessing && strings.HasPrefix(last.Description, "Shoot cannot be synced with Seed"):
		operation.Failing, operation.Error, operation.FailedAt = true, shorten(last.Description), last.LastUpdateTime.Time
	case slices.Contains(unfinished, last.State):
		if last.State == gardener.LastOperationStatePending {
			operation.Waiting = shorten(last.Description)
		}
		// Gardener keeps these through a retry, and removes each when its task has succeeded.
		// A deletion inherits those of the operation before, and never runs most of their tasks.
		for _, kept := range status.LastErrors {
			if at := ptr.Deref(kept.LastUpdateTime, metav1.Time{}).Time; !at.Before(deleting) {
				operation.Failing, operation.Error, operation.FailedAt = true, shorten(kept.Description), at
				break
			}
		}
	}
	return operation
}

func healthOf(full *gardener.Shoot) Health {
	switch full.Labels[constants.ShootStatus] {
	case "healthy":
		return Healthy
	case "unhealthy", "unknown": // a dead seed gives "unknown"
		return Unhealthy
	}
	return Unjudged
}

func failing(conditions []gardener.Condition) (names string, since time.Time) {
	var types []string
	for _, condition := range conditions {
		if condition.Status != gardener.ConditionFalse && condition.Status != gardener.ConditionUnknown {
			continue
		}
		types = append(types, string(condition.Type))
		if changed := condition.LastTransitionTime.Time; !changed.IsZero() && (since.IsZero() || changed.Before(since)) {
			since = changed
		}
	}
	return strings.Join(types, ", "), since
}
