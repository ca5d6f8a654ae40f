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
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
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
	Texts []string  `json:"s,omitempty"`
	Time  time.Time `json:"t"`
	ID    int64     `json:"i"`
}

func (k eventKey) parts() ([]string, []any) { return k.Texts, []any{k.Time, k.ID} }

func (q EventQuery) check() error {
	if q.Kind != "" && !slices.Contains(fleet.EventKinds(), q.Kind) {
		return Invalid("kind", fmt.Errorf("it takes one of %v", fleet.EventKinds()))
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
	if q.Start != nil {
		l.where("e.happened >= ?", q.Start)
	}
	if q.End != nil {
		l.where("e.happened < ?", q.End)
	}
	return l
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
	rows, err := r.queries.EventListByIDs(ctx, db.EventListByIDsParams{
		Times: each(keys, func(k eventKey) time.Time { return k.Time }),
		Ids:   each(keys, func(k eventKey) int64 { return k.ID }),
	})
	if err != nil {
		return nil, at, fmt.Errorf("read events: %w", err)
	}
	events := make([]fleet.Event, len(rows))
	for i, e := range rows {
		events[i] = fleet.Event{
			ID: e.ID, Time: e.Happened, Kind: fleet.EventKind(e.Kind), From: e.FromValue, To: e.ToValue, Message: e.Message,
			ClusterID: e.ClusterID, ClusterName: e.ClusterName, OrganizationID: e.OrganizationID, OrganizationName: e.OrganizationName,
		}
	}
	return events, at, nil
}
