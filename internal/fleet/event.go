package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strings"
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
	EventCause               EventKind = "cause"
	EventCondition           EventKind = "condition"
	EventSeedHealth          EventKind = "seed_health"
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
	EventCreated:             "Created",
	EventDeleted:             "Deleted",
	EventStatus:              "Status",
	EventCause:               "Cause",
	EventCondition:           "Condition",
	EventSeedHealth:          "Seed health",
	EventVersion:             "Version",
	EventHibernation:         "Hibernation",
	EventPool:                "Pool",
	EventSeed:                "Seed",
	EventOperationFailed:     "Operation failed",
	EventMaintenance:         "Maintenance",
	EventCollectionFailing:   "Collection failing",
	EventCollectionRecovered: "Collection recovered",
	EventFindingOpened:       "Finding opened",
	EventFindingResolved:     "Finding resolved",
	EventFundament:           "Fundament",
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
	// ClusterID is nil for a seed's health, and for a finding about a Shoot that has no cluster.
	ClusterID *uuid.UUID
	// Seed is the one of that time. The store fills in an empty one, where it can.
	Seed string
	// SourceID is the id of Fundament's own event.
	SourceID *uuid.UUID

	// The rest is filled in on reading, where it is known.
	ID                            int64
	OrganizationID                *uuid.UUID
	ClusterName, OrganizationName *string
}

// Failure reports whether something has gone wrong with it.
func (e Event) Failure() bool {
	switch e.Kind {
	case EventStatus:
		return Status(e.To).NeedsAttention()
	case EventCause:
		return e.To != ""
	case EventCondition:
		condition, _, _ := strings.Cut(e.To, " ")
		return e.To != goodState(condition)
	case EventSeedHealth, EventMaintenance, EventFundament:
		return slices.Contains([]string{"unhealthy", "Failed", "status_error", "sync_failed"}, e.To)
	default:
		return e.Kind == EventOperationFailed || e.Kind == EventCollectionFailing || e.Kind == EventFindingOpened
	}
}

// InWords takes its From or its To.
func (e Event) InWords(value string) string {
	switch e.Kind {
	case EventCause:
		return Cause(value).Explain().Name
	case EventCollectionFailing, EventCollectionRecovered:
		return FailureKind(value).Name()
	case EventFindingOpened, EventFindingResolved:
		return DriftKind(value).Explain().Name
	case EventFundament:
		return strings.ReplaceAll(value, "_", " ")
	default:
		return value
	}
}

// changes collects the events of one cluster.
type changes struct {
	cluster uuid.UUID
	seed    string
	events  []Event
}

func (c *changes) add(kind EventKind, from, to, message string) {
	c.events = append(c.events, Event{Kind: kind, From: from, To: to, Message: message, ClusterID: &c.cluster, Seed: c.seed})
}

// compare takes an empty value for unknown, and so for no change.
func (c *changes) compare(kind EventKind, from, to, message string) {
	if from != to && from != "" && to != "" {
		c.add(kind, from, to, message)
	}
}

// SeedEvents returns one if a condition of the seed has turned bad or good. after must Remember before.
func SeedEvents(before, after Seed) []Event {
	was := typesOf(before.bad())
	is := typesOf(after.bad())
	if before.Healthy() == nil || after.Healthy() == nil || slices.Equal(was, is) {
		return nil
	}
	health := map[bool]string{true: "healthy", false: "unhealthy"}
	message := "Seed " + after.Name + " is healthy again."
	if len(is) > 0 {
		message = after.Trouble().Detail
	}
	return []Event{{Kind: EventSeedHealth, From: health[len(was) == 0], To: health[len(is) == 0], Message: message, Seed: after.Name}}
}

func typesOf(conditions []Condition) (types []string) {
	for _, c := range conditions {
		types = append(types, c.Type)
	}
	slices.Sort(types)
	return types
}
