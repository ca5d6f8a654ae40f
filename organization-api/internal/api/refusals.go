package api

import (
	"context"
	"errors"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/budget"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
)

// refusals is the interceptor that gives the refusals of the layers below their codes.
type refusals struct{}

func (refusals) WrapUnary(next connect.UnaryFunc) connect.UnaryFunc {
	return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
		response, err := next(ctx, request)
		return response, withCode(err)
	}
}

func (refusals) WrapStreamingHandler(next connect.StreamingHandlerFunc) connect.StreamingHandlerFunc {
	return func(ctx context.Context, stream connect.StreamingHandlerConn) error {
		return withCode(next(ctx, stream))
	}
}

func (refusals) WrapStreamingClient(next connect.StreamingClientFunc) connect.StreamingClientFunc {
	return next
}

func withCode(err error) error {
	if denied, ok := errors.AsType[store.DeniedError](err); ok {
		return connect.NewError(connect.CodePermissionDenied, denied)
	}
	if over, ok := errors.AsType[*live.OverBudgetError](err); ok {
		return connect.NewError(connect.CodeResourceExhausted, over)
	}
	if errors.Is(err, budget.ErrRateLimited) {
		return connect.NewError(connect.CodeResourceExhausted,
			errors.New("your organization asks for more than one may in so short a time: ask less often, or for a larger step_seconds"))
	}
	if errors.Is(err, store.ErrMayNotOptIn) {
		return connect.NewError(connect.CodeFailedPrecondition, store.ErrMayNotOptIn)
	}
	return err
}
