// Package clusterstatus decides the one status that staff and tenants see for a cluster.
//
// The view tenant.fleet_cluster_states repeats these rules in SQL, for filtering
// and counting. A test in platform-admin-api holds the two together.
package clusterstatus

// Status is a cluster's status, spelled as in SQL and in searches.
type Status string

// The statuses.
const (
	Unspecified  Status = "unspecified"
	Provisioning Status = "provisioning"
	Starting     Status = "starting"
	Running      Status = "running"
	Upgrading    Status = "upgrading"
	Hibernated   Status = "hibernated" // tenants see it as Stopped
	Unhealthy    Status = "unhealthy"
	Error        Status = "error"
	Lost         Status = "lost"
	Deleting     Status = "deleting"
	Stopped      Status = "stopped"
)

// WaitingForHealthChecks is the host's status message on a cluster that has
// just turned ready, and is not yet expected to be healthy.
const WaitingForHealthChecks = "Cluster is ready, waiting for health checks to pass"

// All returns every status, those that need attention first.
func All() []Status {
	return []Status{Error, Lost, Unhealthy, Running, Upgrading, Starting, Provisioning, Hibernated, Deleting, Stopped, Unspecified}
}

// NeedsAttention reports whether an operator should look at the cluster.
func (s Status) NeedsAttention() bool { return s == Unhealthy || s == Error || s == Lost }

// Facts is what a status is decided from. A nil pointer is SQL's NULL.
type Facts struct {
	// From the cluster's row.
	Deleted       bool
	ShootStatus   *string
	StatusMessage *string
	ShootHealth   *string
	ShootUpdating bool

	// From cluster_outbox, leaving out the rows whose event is "ready".
	LatestSyncFailed bool
	AnySyncCompleted bool

	// From the cluster's row in gardener_shoots that is neither deleted nor
	// contested. Without such a row, leave both at their zero value.
	Hibernated   bool
	ShootHealthy *bool
}

// Of returns the status of a cluster.
func Of(f Facts) Status {
	if f.Deleted {
		return Deleting
	}
	if f.ShootStatus == nil {
		return errorOrProvisioning(f.LatestSyncFailed && !f.AnySyncCompleted)
	}
	switch *f.ShootStatus {
	case "pending":
		return errorOrProvisioning(f.LatestSyncFailed)
	case "progressing":
		return Provisioning
	case "ready":
		return ofReady(f)
	case "error":
		return Error
	case "deleting":
		return Deleting
	case "deleted":
		return Stopped
	case "lost":
		return Lost
	}
	return Unspecified
}

func errorOrProvisioning(failed bool) Status {
	if failed {
		return Error
	}
	return Provisioning
}

func ofReady(f Facts) Status {
	switch {
	case f.Hibernated:
		return Hibernated
	case f.unhealthy() && f.StatusMessage != nil && *f.StatusMessage == WaitingForHealthChecks:
		return Starting
	case f.unhealthy():
		return Unhealthy
	case f.ShootUpdating:
		return Upgrading
	}
	return Running
}

// unhealthy trusts the host's row, and falls back on what reconcile last saw.
func (f Facts) unhealthy() bool {
	if f.ShootHealth != nil {
		return *f.ShootHealth == "unhealthy"
	}
	return f.ShootHealthy != nil && !*f.ShootHealthy
}
