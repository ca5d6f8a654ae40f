package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Creation is the event for a cluster that the sync before, at that time, did not find.
func Creation(c Cluster, lastSync time.Time) Event {
	event := Event{Kind: EventCreated, To: string(c.Status), Message: "The cluster was created.", ClusterID: &c.ID, Seed: OrZero(c.Seed), Time: c.Created}
	// The source's clock, or its transaction, may lag behind ours.
	if c.Created.Before(lastSync.Add(-time.Minute)) {
		event.Time = time.Time{}
		event.Message = "The cluster came into view. It was created on " + c.Created.UTC().Format(time.DateOnly) + "."
	}
	return event
}

// ClusterEvents returns what has changed in a cluster that the catalog had before.
func ClusterEvents(before, after Cluster, poolsBefore, poolsAfter []Pool) []Event {
	c := changes{cluster: after.ID, seed: OrZero(cmp.Or(after.Seed, before.Seed))}
	switch {
	case before.Live && !after.Live:
		c.add(EventDeleted, string(before.Status), string(after.Status), "The cluster was deleted, or its organization has left the fleet.")
		return c.events
	case !before.Live && after.Live:
		c.add(EventCreated, "", string(after.Status), "The cluster came into view again.")
		return c.events
	case !isSpuriousChange(before, after):
		c.compare(EventStatus, string(before.Status), string(after.Status), cmp.Or(after.Detail, OrZero(after.StatusMessage)))
	}
	if after.Live {
		c.compareCauses(before, after)
		c.comparePools(poolsBefore, poolsAfter)
	}
	return c.events
}

func isSpuriousChange(before, after Cluster) bool {
	well := func(s Status) bool { return s == Running || s == Upgrading }
	// Fundament says "updating" during every routine reconcile.
	routine := before.Updating != after.Updating && well(before.Status) && well(after.Status)
	// A Shoot that we see for the first time may have been asleep or unhealthy for weeks.
	revealed := after.Status == Hibernated || (well(before.Status) && (after.Status == Unhealthy || after.Status == Starting))
	return routine || (before.ShootUID == nil && after.ShootUID != nil && revealed)
}

func (c *changes) compareCauses(before, after Cluster) {
	// A Shoot that we see for the first time may have had its trouble for weeks.
	revealed := before.ShootUID == nil && after.ShootUID != nil && after.Cause != "" && (before.Cause == "" || before.Cause == CauseUnexplained)
	switch {
	case before.Cause == after.Cause, revealed:
	case after.Cause == "" && (after.Status == Unspecified || (before.ShootUID != nil && after.ShootUID == nil)):
		c.add(EventCause, string(before.Cause), "", "Its Shoot is missing or cannot be read, so it is unknown whether the trouble has ended.")
	case after.Cause == "":
		c.add(EventCause, string(before.Cause), "", "The cluster no longer needs attention.")
	default:
		c.add(EventCause, string(before.Cause), string(after.Cause), after.Detail)
	}
}

func (c *changes) comparePools(before, after []Pool) {
	for _, pool := range after {
		i := slices.IndexFunc(before, func(p Pool) bool { return p.ID == pool.ID })
		if i < 0 {
			c.add(EventPool, "", pool.String(), "Pool "+pool.Name+" was added.")
			continue
		}
		// A Fundament that stops recording the machine type has not changed it.
		old := before[i]
		if old.MachineType == nil || pool.MachineType == nil {
			old.MachineType = pool.MachineType
		}
		c.compare(EventPool, old.String(), pool.String(), "Pool "+pool.Name+" was changed.")
	}
	for _, pool := range before {
		if !slices.ContainsFunc(after, func(p Pool) bool { return p.ID == pool.ID }) {
			c.add(EventPool, pool.String(), "", "Pool "+pool.Name+" was removed.")
		}
	}
}

func (p Pool) String() string {
	return fmt.Sprintf("%s: %d–%d × %s", p.Name, p.AutoscaleMin, p.AutoscaleMax, *cmp.Or(p.MachineType, new("node")))
}
