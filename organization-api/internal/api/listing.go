package api

import (
	"context"
	"log/slog"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

type listingService struct {
	store       *store.Store
	selfService bool
	logger      *slog.Logger
}

func (s listingService) GetPublicListing(
	ctx context.Context, _ *connect.Request[pb.GetPublicListingRequest],
) (*connect.Response[pb.GetPublicListingResponse], error) {
	listed, err := s.store.Listed(ctx, caller.From(ctx))
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(&pb.GetPublicListingResponse{Listed: &listed, SelfService: &s.selfService}), nil
}

func (s listingService) SetPublicListing(
	ctx context.Context, request *connect.Request[pb.SetPublicListingRequest],
) (*connect.Response[pb.SetPublicListingResponse], error) {
	who := caller.From(ctx)
	listed := request.Msg.GetListed()
	changed, err := s.store.SetListed(ctx, who, listed, s.selfService)
	if err != nil {
		return nil, err
	}
	if changed {
		s.logger.InfoContext(ctx, "public listing changed", "organization_id", who.Organization, "user_id", who.User, "listed", listed)
	}
	return connect.NewResponse(&pb.SetPublicListingResponse{Listed: &listed}), nil
}
