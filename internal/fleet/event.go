package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
)

// EventKind is a kind of change.
type EventKind string

// The kinds, spelled as in the database and the API.
const (
	EventCreated             EventKind = "created"
	EventDeleted             EventKind = "deleted"
	EventStatus              EventKind = "status"
	EventVersion             EventKind = "version"
	EventHibernation         EventKind = "hibernation"
	EventPool                EventKind = "pool"
	EventSeed                EventKind = "seed"
	EventOperationFailed     EventKind = "operation_failed"
	EventMaintenance         EventKind = "maintenance"
	EventCollectionFailing   EventKind = "collection_failing"
	EventCollectionRecovered EventKind = "collection_recovered"
	EventFindingOpened       EventKind = "finding_opened"
	EventFindingResolved     EventKind = "finding_resolved"
	EventFundament           EventKind = "fundament"
)

var eventNames = map[EventKind]string{
	EventCreated: "Created", EventDeleted: "Deleted", EventStatus: "Status", EventVersion: "Version", EventHibernation: "Hibernation",
	EventPool: "Pool", EventSeed: "Seed", EventOperationFailed: "Operation failed", EventMaintenance: "Maintenance",
	EventCollectionFailing: "Collection failing", EventCollectionRecovered: "Collection recovered",
	EventFindingOpened: "Finding opened", EventFindingResolved: "Finding resolved", EventFundament: "Fundament",
}

// EventKinds returns them all, in alphabetical order.
func EventKinds() []EventKind { return slices.Sorted(maps.Keys(eventNames)) }

// Name is the kind in words.
func (k EventKind) Name() string { return cmp.Or(eventNames[k], string(k)) }

// Event is one change.
type Event struct {
	// Time is when we saw it, unless the source says when it happened. The store fills in a zero one.
	Time time.Time
	Kind EventKind
	// Each of these may be empty.
	From, To, Message string
	// ClusterID is nil for a finding about a Shoot that has no cluster.
	ClusterID *uuid.UUID
	// SourceID is the id of Fundament's own event.
	SourceID *uuid.UUID

	// The rest is filled in on reading, where it is known.
	ID                            int64
	OrganizationID                *uuid.UUID
	ClusterName, OrganizationName *string
}

// changes collects the events of one cluster.
type changes struct {
	cluster uuid.UUID
	events  []Event
}

func (c *changes) add(kind EventKind, from, to, message string) {
	c.events = append(c.events, Event{Kind: kind, From: from, To: to, Message: message, ClusterID: &c.cluster})
}

// compare takes an empty value for unknown, and so for no change.
func (c *changes) compare(kind EventKind, from, to, message string) {
	if from != to && from != "" && to != "" {
		c.add(kind, from, to, message)
	}
}

// Creation is the event for a cluster that the sync before, at that time, did not find.
func Creation(c Cluster, lastSync time.Time) Event {
	event := Event{Kind: EventCreated, To: string(c.Status), Message: "The cluster was created.", ClusterID: &c.ID, Time: c.Created}
	// The source's clock, or its transaction, may lag behind ours.
	if c.Created.Before(lastSync.Add(-time.Minute)) {
		event.Time = time.Time{}
		event.Message = "The cluster came into view. It was created on " + c.Created.UTC().Format(time.DateOnly) + "."
	}
	return event
}

// ClusterEvents returns what has changed in a cluster that the catalog had before.
func ClusterEvents(before, after Cluster, poolsBefore, poolsAfter []Pool) []Event {
	c := changes{cluster: after.ID}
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

// idleMaintenance is how Gardener describes the first maintenance, if that had nothing to do.
const idleMaintenance = "Maintenance succeeded, no changes required"

// ShootEvents returns what has changed in a Shoot, as events of its cluster.
func ShootEvents(before, after Shoot) []Event {
	if after.ClusterID == nil || after.Contested || after.Report == nil {
		return nil
	}
	c := changes{cluster: *after.ClusterID}
	c.compare(EventVersion, before.KubernetesVersion, after.KubernetesVersion, "The Shoot's Kubernetes version was changed.")
	c.compare(EventSeed, before.Seed, after.Seed, "The control plane has moved to another seed.")
	sleep := map[bool]string{false: "awake", true: "hibernated"}
	c.compare(EventHibernation, sleep[before.Hibernated], sleep[after.Hibernated], "The Shoot is now "+sleep[after.Hibernated]+".")
	// What was not known before is no change.
	if before.Report != nil {
		c.compareReports(*before.Report, *after.Report)
		c.compareWorkers(before, after)
	}
	return c.events
}

func (c *changes) compareReports(before, after Report) {
	c.compareOperations(before.Operation, after.Operation, after.Errors)
	c.compareMaintenance(before.Maintenance, after.Maintenance)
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
