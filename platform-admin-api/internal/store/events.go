package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// EventQuery selects events. The zero value selects all.
type EventQuery struct {
	Cluster, Organization *uuid.UUID
	Kind                  fleet.EventKind
	// End is not included.
	Start, End *time.Time
	Sorting
}

type eventKey struct {
	Column sortKey   `json:"s,omitempty"`
	Time   time.Time `json:"t"`
	ID     int64     `json:"i"`
}

func (q EventQuery) check() error {
	if q.Kind != "" && !slices.Contains(fleet.EventKinds(), q.Kind) {
		return Invalid("kind", fmt.Errorf("it takes one of %v", fleet.EventKinds()))
	}
	if q.Start != nil && q.End != nil && !q.End.After(*q.Start) {
		return Invalid("end", errors.New("it must be after start"))
	}
	return q.among("cluster", "kind")
}

// Events returns a page of events, by default newest first.
func (r *Reader) Events(ctx context.Context, query EventQuery, page paging.Page) (_ []fleet.Event, at paging.Position, _ error) {
	if err := query.check(); err != nil {
		return nil, at, err
	}
	p, err := newKeyset[eventKey](query, page)
	if err != nil {
		return nil, at, err
	}
	params := db.EventListParams{
		ClusterID: query.Cluster, OrganizationID: query.Organization, Kind: string(query.Kind), Since: query.Start, Until: query.End,
		OrderBy: string(query.Order), Reverse: query.Reverse, RowLimit: p.Limit(),
	}
	if p.After != nil {
		params.AfterKey, params.AfterTime, params.AfterID = p.After.Column, &p.After.Time, p.After.ID
	}
	rows, err := r.queries.EventList(ctx, params)
	if err != nil {
		return nil, at, fmt.Errorf("list events: %w", err)
	}
	rows, at, err = paging.Cut(p, rows, func(e db.EventListRow) eventKey { return eventKey{e.SortKey, e.Happened, e.ID} })
	events := make([]fleet.Event, len(rows))
	for i, e := range rows {
		events[i] = fleet.Event{
			ID: e.ID, Time: e.Happened, Kind: fleet.EventKind(e.Kind), From: e.FromValue, To: e.ToValue, Message: e.Message,
			ClusterID: e.ClusterID, ClusterName: e.ClusterName, OrganizationID: e.OrganizationID, OrganizationName: e.OrganizationName,
		}
	}
	return events, at, err
}
