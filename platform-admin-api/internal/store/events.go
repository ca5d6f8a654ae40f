package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// maxEventsInFile bounds the memory for a file's ids. Nothing else bounds the number of events.
const maxEventsInFile = 500_000

// EventQuery selects events. The zero value selects all.
type EventQuery struct {
	Cluster, Organization *uuid.UUID
	Kind                  fleet.EventKind
	Seed                  string
	// End is not included.
	Start, End *time.Time
	// Search is set by NarrowEvents.
	Search Narrowing
	Sorting
}

// EventID names one row of the list.
type EventID struct {
	Time time.Time `json:"t"`
	ID   int64     `json:"i"`
}

type eventKey struct {
	Texts []string `json:"s,omitempty"`
	EventID
}

func (k eventKey) id() EventID { return k.EventID }

func (k eventKey) parts() ([]string, []any) { return k.Texts, []any{k.Time, k.ID} }

func (q EventQuery) check() error {
	if q.Kind != "" && !slices.Contains(fleet.EventKinds(), q.Kind) {
		return Invalid("kind", search.OneOf(fleet.EventKinds()))
	}
	if err := search.CheckText(q.Seed); err != nil {
		return Invalid("seed", err)
	}
	if q.Start != nil && q.End != nil && !q.End.After(*q.Start) {
		return Invalid("end", errors.New("it must be after start"))
	}
	return nil
}

func (q EventQuery) list() keyedList {
	l := keyedList{
		// PostgreSQL drops these joins unless the order needs them.
		from:        "fleetview.events e LEFT JOIN fleetview.clusters c ON c.id = e.cluster_id LEFT JOIN fleetview.organizations o ON o.id = e.organization_id",
		byDefault:   []string{"e.happened", "e.id"},
		newestFirst: true,
	}
	if q.Cluster != nil {
		l.where("e.cluster_id = ?", q.Cluster)
	}
	if q.Organization != nil {
		l.where("e.organization_id = ?", q.Organization)
	}
	if q.Kind != "" {
		l.where("e.kind = ?", string(q.Kind))
	}
	if q.Seed != "" {
		// A move belongs to the seed that was left too.
		seed := l.params.Add(q.Seed)
		l.conditions = append(l.conditions, "(e.seed = "+seed+" OR (e.kind = 'seed' AND e.from_value = "+seed+"))")
	}
	if q.Start != nil {
		l.where("e.happened >= ?", q.Start)
	}
	if q.End != nil {
		l.where("e.happened < ?", q.End)
	}
	q.Search.limit(&l, "e.cluster_id")
	return l
}

// NarrowEvents adds a search to a query. It finds deleted clusters too, by what was last known of them.
func (r *Reader) NarrowEvents(ctx context.Context, query *EventQuery, text string) (err error) {
	// A cluster's first and last events are seen a little after they happen.
	lived := history.Span{Start: fleet.OrZero(query.Start).Add(-24 * time.Hour), End: *cmp.Or(query.End, &r.Now)}
	query.Search, err = r.narrow(ctx, ClusterQuery{Text: text, Organization: query.Organization}, &search.Past{Span: lived})
	return err
}

// Events returns a page of events, by default newest first.
func (r *Reader) Events(ctx context.Context, query EventQuery, page paging.Page) (_ []fleet.Event, at paging.Position, _ error) {
	if err := query.check(); err != nil {
		return nil, at, err
	}
	keys, at, err := pageOfKeys[eventKey](ctx, r, query.list(), columns.Events, query.Sorting, query, page)
	if err != nil {
		return nil, at, err
	}
	events, err := r.EventsByID(ctx, each(keys, eventKey.id))
	return events, at, err
}

// EventIDs returns those of the whole list, in its order.
func (r *Reader) EventIDs(ctx context.Context, query EventQuery) ([]EventID, error) {
	if err := query.check(); err != nil {
		return nil, err
	}
	keys, err := readKeys[eventKey](ctx, r, query.list(), columns.Events, query.Sorting, nil, new(int32(maxEventsInFile+1)))
	if len(keys) > maxEventsInFile {
		return nil, Invalid("start", fmt.Errorf("a file takes at most %d events, so ask for a shorter range", maxEventsInFile))
	}
	return each(keys, eventKey.id), err
}

// WhyNoEvents is WhyNone, and also tells a misspelt seed from a quiet one.
func (r *Reader) WhyNoEvents(ctx context.Context, found int, query EventQuery) (EmptyReason, error) {
	why, err := r.WhyNone(ctx, found, query.Organization, query.Cluster)
	if err != nil || found > 0 || why.Reason != "" || query.Seed == "" {
		return why, err
	}
	seeds, err := r.Synced.Seeds(ctx)
	if _, known := seeds[query.Seed]; !known {
		why.Reason = "The garden has no seed of that name."
	}
	return why, err
}

// EventsByID returns those that still exist, in the order of the ids.
func (r *Reader) EventsByID(ctx context.Context, ids []EventID) ([]fleet.Event, error) {
	rows, err := r.queries.EventListByIDs(ctx, db.EventListByIDsParams{
		Times: each(ids, func(e EventID) time.Time { return e.Time }),
		Ids:   each(ids, func(e EventID) int64 { return e.ID }),
	})
	if err != nil {
		return nil, fmt.Errorf("read events: %w", err)
	}
	events := make([]fleet.Event, len(rows))
	for i, e := range rows {
		events[i] = fleet.Event{
			ID: e.ID, Time: e.Happened, Kind: fleet.EventKind(e.Kind), From: e.FromValue, To: e.ToValue, Message: e.Message, Seed: fleet.OrZero(e.Seed),
			ClusterID: e.ClusterID, ClusterName: e.ClusterName, OrganizationID: e.OrganizationID, OrganizationName: e.OrganizationName,
		}
	}
	return events, nil
}
