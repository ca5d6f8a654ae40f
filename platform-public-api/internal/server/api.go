package server

import (
	"context"
	"errors"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/platform-public-api/internal/overview"
	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
)

var errUnavailable = errors.New("the overview is unavailable; try again shortly")

type api struct{ cache *overview.Cache }

func (a api) GetPlatformOverview(
	ctx context.Context, _ *connect.Request[platformv1.GetPlatformOverviewRequest],
) (*connect.Response[platformv1.GetPlatformOverviewResponse], error) {
	answer, err := a.cache.Get(ctx)
	if err != nil {
		// The cache has logged the cause, which is not for strangers to read.
		return nil, connect.NewError(connect.CodeUnavailable, errUnavailable)
	}
	allowCaching(ctx, answer)
	return connect.NewResponse(answer.Message), nil
}
