package api

import (
	"cmp"
	"context"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// ListEvents returns a page of events.
func (s Service) ListEvents(ctx context.Context, request *connect.Request[fleetv1.ListEventsRequest]) (*connect.Response[fleetv1.ListEventsResponse], error) {
	query := store.EventQuery{
		Cluster: optionalID(request.Msg.GetClusterId()), Organization: optionalID(request.Msg.GetOrganizationId()), Kind: fleet.EventKind(request.Msg.GetKind()),
		Seed: request.Msg.GetSeed(),
	}
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.ListEventsResponse, error) {
		var errs [2]error
		query.Start, errs[0] = optionalTime("start", request.Msg.GetStart())
		query.End, errs[1] = optionalTime("end", request.Msg.GetEnd())
		if err := cmp.Or(errs[:]...); err != nil {
			return nil, err
		}
		if err := r.NarrowEvents(ctx, &query, request.Msg.GetQuery()); err != nil {
			return nil, err
		}
		events, at, err := r.Events(ctx, query, pageOf(request.Msg))
		if err != nil {
			return nil, err
		}
		why, err := r.WhyNoEvents(ctx, len(events), query)
		response := &fleetv1.ListEventsResponse{
			Events: each(events, event), NextPageToken: fleet.OrNil(at.Next), EmptyReason: fleet.OrNil(cmp.Or(why.Reason, query.Search.Empty.Sentences())),
		}
		response.ClustersUnsearched, response.SearchNotes = searchCaveats(query.Search.Caveats)
		return response, err
	})
}

func optionalTime(field string, given *timestamppb.Timestamp) (*time.Time, error) {
	if given == nil {
		return nil, nil
	}
	if err := given.CheckValid(); err != nil {
		return nil, store.Invalid(field, err)
	}
	return new(given.AsTime()), nil
}

func event(e fleet.Event) *fleetv1.Event {
	return &fleetv1.Event{
		Time: timestamp(&e.Time), Kind: new(string(e.Kind)), From: fleet.OrNil(e.From), To: fleet.OrNil(e.To), Message: fleet.OrNil(e.Message),
		Seed:      fleet.OrNil(e.Seed),
		ClusterId: idText(e.ClusterID), ClusterName: e.ClusterName, OrganizationId: idText(e.OrganizationID), OrganizationName: e.OrganizationName,
	}
}
