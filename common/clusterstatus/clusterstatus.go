// Package clusterstatus decides the one status that staff and tenants see for one
// of Fundament's clusters, by the same rules as Fleetview itself.
package clusterstatus

import "github.com/fleetview-dev/fleetview/internal/fleet"

// Status is a cluster's status, spelled as in SQL and in searches.
type Status string

// The statuses.
const (
	Unspecified  = Status(fleet.Unspecified)
	Provisioning = Status(fleet.Provisioning)
	Starting     = Status(fleet.Starting)
	Running      = Status(fleet.Running)
	Upgrading    = Status(fleet.Upgrading)
	Hibernated   = Status(fleet.Hibernated) // tenants see it as Stopped
	Unhealthy    = Status(fleet.Unhealthy)
	Error        = Status(fleet.Error)
	Lost         = Status(fleet.Lost)
	Deleting     = Status(fleet.Deleting)
	Stopped      = Status(fleet.Stopped)
)

// WaitingForHealthChecks is the host's status message on a cluster that has
// just turned ready, and is not yet expected to be healthy.
const WaitingForHealthChecks = fleet.WaitingForHealthChecks

// All returns every status that Of can give, those that need attention first.
func All() []Status {
	var all []Status
	for _, status := range fleet.LiveStatuses() {
		all = append(all, Status(status))
	}
	return all
}

// NeedsAttention reports whether an operator should look at the cluster.
func (s Status) NeedsAttention() bool { return fleet.Status(s).NeedsAttention() }

// Facts is what a status is decided from. A nil pointer is SQL's NULL.
type Facts struct {
	// From the cluster's row.
	Deleted       bool
	ShootStatus   *string
	StatusMessage *string
	ShootHealth   *string
	ShootUpdating bool

	// From the rows of cluster_outbox whose event is created, updated, deleted or
	// reconcile. The failed latest sync of a live pool counts as the cluster's.
	LatestSyncFailed bool
	AnySyncCompleted bool

	// From the cluster's row in gardener_shoots that is neither deleted nor
	// contested. Without such a row, leave both at their zero value.
	Hibernated   bool
	ShootHealthy *bool
}

// Of returns the status of a cluster.
func Of(f Facts) Status { return Status(fleet.StatusFacts(f).Status()) }
