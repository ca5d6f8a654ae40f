package fleet

import (
	"cmp"
	"maps"
	"slices"
)

// idleMaintenance is how Gardener describes the first maintenance, if that had nothing to do.
const idleMaintenance = "Maintenance succeeded, no changes required"

// ShootEvents returns what has changed in a Shoot, as events of its cluster. after must Remember before.
func ShootEvents(before, after Shoot) []Event {
	if after.ClusterID == nil || after.Contested || after.Report == nil {
		return nil
	}
	c := changes{cluster: *after.ClusterID, seed: after.Seed}
	c.compare(EventVersion, before.KubernetesVersion, after.KubernetesVersion, "The Shoot's Kubernetes version was changed.")
	c.compare(EventSeed, before.Seed, after.Seed, "The control plane has moved to another seed.")
	sleep := map[bool]string{false: "awake", true: "hibernated"}
	c.compare(EventHibernation, sleep[before.Hibernated], sleep[after.Hibernated], "The Shoot is now "+sleep[after.Hibernated]+".")
	// What was not known before is no change.
	if before.Report != nil {
		c.compareReports(*before.Report, *after.Report)
		c.compareWorkers(before, after)
	}
	if before.Report != nil || before.Faults != nil {
		c.compareConditions(before.faults(), after)
	}
	return c.events
}

func (c *changes) compareReports(before, after Report) {
	c.compareOperations(before.Operation, after.Operation, after.Errors)
	c.compareMaintenance(before.Maintenance, after.Maintenance)
}

func (c *changes) compareConditions(before Faults, after Shoot) {
	for _, now := range after.Report.FailingConditions() {
		if before[now.Type] == "" {
			c.add(EventCondition, goodState(now.Type), now.Type+" "+now.Status, now.Message)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(before)) {
		if after.Faults[kind] == "" {
			c.add(EventCondition, kind+" "+before[kind], goodState(kind), "The condition is good again.")
		}
	}
}

func goodState(condition string) string {
	if condition == emergencyStop {
		return condition + " False"
	}
	return condition + " True"
}

func (c *changes) compareOperations(old, now Operation, errors []ShootError) {
	// The retries of one failure are no news, but giving up is.
	news := !old.Failing || old.Type != now.Type || (now.GivenUp() && !old.GivenUp())
	if !now.Failing || !news {
		return
	}
	message := now.Description
	if len(errors) > 0 {
		message = errors[0].Description
	}
	c.add(EventOperationFailed, old.Type+" "+old.State, now.Type+" "+now.State, message)
}

func (c *changes) compareMaintenance(old, now Maintenance) {
	// A maintenance that has nothing to do changes only the time at which it was triggered.
	if now.FailureReason == "" {
		old.Triggered = now.Triggered
	}
	changed := !now.Triggered.Equal(old.Triggered) || !now.Updated.Equal(old.Updated) || now.State != old.State || now.Description != old.Description
	if changed && now.State != "" && now.State != "Processing" && now.Description != idleMaintenance {
		c.add(EventMaintenance, "", now.State, cmp.Or(now.FailureReason, now.Description))
	}
}

func (c *changes) compareWorkers(before, after Shoot) {
	for _, now := range after.Workers {
		i := slices.IndexFunc(before.Workers, func(w WorkerPool) bool { return w.Name == now.Name })
		if i < 0 {
			continue
		}
		old := before.Workers[i]
		c.compare(EventPool, old.FullImage(), now.FullImage(), "The machine image of worker "+now.Name+" was changed.")
		if old.Kubernetes != now.Kubernetes {
			c.compare(EventPool, cmp.Or(old.Kubernetes, before.KubernetesVersion), cmp.Or(now.Kubernetes, after.KubernetesVersion),
				"The Kubernetes version of worker "+now.Name+" was changed.")
		}
	}
}
