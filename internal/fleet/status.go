// Package fleet is Fleetview's domain: what exists, what was measured, what that
// adds up to, and the rules that decide a status. It knows no SQL, HTTP or protobuf.
package fleet

// Status is a cluster's status, spelled as in the catalog and in searches.
type Status string

// The statuses. No live cluster is Deleted.
const (
	Unspecified  Status = "unspecified"
	Provisioning Status = "provisioning"
	Starting     Status = "starting"
	Running      Status = "running"
	Upgrading    Status = "upgrading"
	Hibernated   Status = "hibernated"
	Unhealthy    Status = "unhealthy"
	Error        Status = "error"
	Lost         Status = "lost"
	Deleting     Status = "deleting"
	Stopped      Status = "stopped"
	Deleted      Status = "deleted"
)

// LiveStatuses returns those that a live cluster can have, the ones that need attention first.
func LiveStatuses() []Status {
	return []Status{Error, Lost, Unhealthy, Running, Upgrading, Starting, Provisioning, Hibernated, Deleting, Stopped, Unspecified}
}

// NeedsAttention reports whether the status alone is reason to look at a cluster.
func (s Status) NeedsAttention() bool { return s == Unhealthy || s == Error || s == Lost }

// WaitingForHealthChecks is Fundament's status message on a cluster that has
// just turned ready, and is not yet expected to be healthy.
const WaitingForHealthChecks = "Cluster is ready, waiting for health checks to pass"

// StatusFacts is what the status of one of Fundament's clusters is decided from. A nil pointer is NULL.
type StatusFacts struct {
	// From the cluster's row.
	Deleted       bool
	ShootStatus   *string
	StatusMessage *string
	ShootHealth   *string
	ShootUpdating bool

	// LatestSyncFailed is as ShownSync says. AnySyncCompleted counts the cluster's own syncs.
	LatestSyncFailed bool
	AnySyncCompleted bool

	// From the cluster's one Shoot. Without one, all are zero.
	Hibernated    bool
	FallingAsleep bool
	ShootHealthy  *bool
}

// Status decides the one status that staff and tenants see.
func (f StatusFacts) Status() Status {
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
		return f.whenReady()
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

func (f StatusFacts) whenReady() Status {
	switch {
	case f.Hibernated:
		return Hibernated
	// It loses its parts one by one.
	case f.FallingAsleep:
		return Running
	case f.unhealthy() && OrZero(f.StatusMessage) == WaitingForHealthChecks:
		return Starting
	case f.unhealthy():
		return Unhealthy
	case f.ShootUpdating:
		return Upgrading
	}
	return Running
}

// unhealthy trusts Fundament's row, and falls back on what the Shoot says.
func (f StatusFacts) unhealthy() bool {
	if f.ShootHealth != nil {
		return *f.ShootHealth == "unhealthy"
	}
	return f.ShootHealthy != nil && !*f.ShootHealthy
}

// Sync is Fundament's latest attempt to bring a cluster or a pool into Gardener. All is nil if there was none.
type Sync struct {
	Status  *string
	Retries *int32
	Info    *string
}

// Failed reports whether Fundament has given up on it.
func (s Sync) Failed() bool { return OrZero(s.Status) == "failed" }

// ShownSync returns the sync that Fundament shows on a cluster: its own, unless only a pool's has failed.
func ShownSync(own, pool Sync) Sync {
	if pool.Failed() && !own.Failed() {
		return pool
	}
	return own
}
