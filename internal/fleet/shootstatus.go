package fleet

// ShootStatusFacts is what the status of a plain Gardener's cluster is decided from.
type ShootStatusFacts struct {
	// Deleting is the deletion mark.
	Deleting bool
	// Failing means that the last operation has hit an error, and not got past it. With
	// the deletion mark, only the deletion itself counts: it replaces what failed before.
	Failing bool
	// Creating lasts until the first creation has succeeded.
	Creating bool
	// Asleep includes the way into hibernation, and Waking is the way out.
	Asleep, Waking bool
	Unhealthy      bool
	// Upgrading means that Gardener is rolling out another Kubernetes version, or moving the control plane.
	Upgrading bool
}

// Status decides the cluster's status. A routine reconcile changes none of the facts.
func (f ShootStatusFacts) Status() Status {
	switch {
	case f.Failing:
		return Error
	case f.Deleting:
		return Deleting
	case f.Creating:
		return Provisioning
	case f.Waking:
		return Starting
	case f.Asleep:
		return Hibernated
	case f.Unhealthy:
		return Unhealthy
	case f.Upgrading:
		return Upgrading
	}
	return Running
}
