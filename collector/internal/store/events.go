package store

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// AddEvents belongs in the transaction that makes the changes, so that each is recorded once.
func (s *Store) AddEvents(ctx context.Context, events ...fleet.Event) error {
	if len(events) == 0 {
		return nil
	}
	var r db.EventAddParams
	for _, e := range events {
		r.Times = append(r.Times, orEpoch(&e.Time))
		r.Kinds = append(r.Kinds, string(e.Kind))
		r.ClusterIds = append(r.ClusterIds, idText(e.ClusterID))
		r.OrganizationIds = append(r.OrganizationIds, idText(e.OrganizationID))
		r.Froms = append(r.Froms, text.Line(e.From, fleet.MaxDescription))
		r.Tos = append(r.Tos, text.Line(e.To, fleet.MaxDescription))
		r.Messages = append(r.Messages, text.Line(e.Message, fleet.MaxDescription))
		r.Seeds = append(r.Seeds, e.Seed)
		r.SourceIds = append(r.SourceIds, idText(e.SourceID))
	}
	return failed("write events", s.queries.EventAdd(ctx, r))
}

// DeleteEventsBefore ends their retention.
func (s *Store) DeleteEventsBefore(ctx context.Context, cutoff time.Time) error {
	return failed("delete old events", s.queries.EventDeleteBefore(ctx, cutoff))
}
