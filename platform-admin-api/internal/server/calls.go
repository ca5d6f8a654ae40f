package server

import (
	"context"
	"errors"
	"net/http"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/signin"
)

// callerKey finds the signin.Caller in a call's context.
type callerKey struct{}

func staffOnly(gate *signin.Gate) connect.HandlerOption {
	return connect.WithRequestGate(func(ctx context.Context, _ connect.Spec, _ connect.Peer, header http.Header) (context.Context, error) {
		caller, err := gate.Admit(ctx, header)
		switch {
		case err == nil:
			return context.WithValue(ctx, callerKey{}, caller), nil
		case errors.Is(err, signin.ErrNotStaff):
			return nil, connect.NewError(connect.CodePermissionDenied, err)
		case errors.Is(err, signin.ErrIssuerDown):
			return nil, connect.NewError(connect.CodeUnavailable, err)
		default:
			return nil, connect.NewError(connect.CodeUnauthenticated, err)
		}
	})
}

func logReads(gate *signin.Gate) connect.HandlerOption {
	return connect.WithInterceptors(connect.UnaryInterceptorFunc(func(next connect.UnaryFunc) connect.UnaryFunc {
		return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
			gate.LogRead(ctx, ctx.Value(callerKey{}).(signin.Caller), request.Spec().Procedure, protojson.MarshalOptions{}.Format(request.Any().(proto.Message)))
			return next(ctx, request)
		}
	}))
}
