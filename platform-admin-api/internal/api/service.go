// Package api serves fleet.v1.FleetService. It only translates between
// protobuf and the domain.
package api

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/dashboard"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// Service implements fleetv1connect.FleetServiceHandler.
type Service struct {
	Database  *store.Database
	Dashboard dashboard.Address
	Target    history.Target
}

// answer builds a response from one view of the database.
func answer[T any](ctx context.Context, s Service, build func(context.Context, *store.Reader) (*T, error)) (*connect.Response[T], error) {
	message, err := store.Read(ctx, s.Database, build)
	if _, invalid := errors.AsType[*store.InvalidError](err); invalid {
		return nil, connect.NewError(connect.CodeInvalidArgument, err)
	}
	if _, missing := errors.AsType[store.NotFoundError](err); missing {
		return nil, connect.NewError(connect.CodeNotFound, err)
	}
	if errors.Is(err, store.ErrBusy) {
		return nil, connect.NewError(connect.CodeResourceExhausted, err)
	}
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(message), nil
}

type pagedRequest interface {
	GetPageSize() int32
	GetPageToken() string
}

func pageOf(request pagedRequest) paging.Page {
	return paging.Page{Size: request.GetPageSize(), Token: request.GetPageToken()}
}

// optionalID takes text that protovalidate has checked.
func optionalID(text string) *uuid.UUID {
	if text == "" {
		return nil
	}
	return new(uuid.MustParse(text))
}

func idText(id *uuid.UUID) *string {
	if id == nil {
		return nil
	}
	return new(id.String())
}

func timestamp(t *time.Time) *timestamppb.Timestamp {
	if t == nil {
		return nil
	}
	return timestamppb.New(*t)
}

// narrow makes a count a JSON number. One that would not fit is unknown rather than wrong.
func narrow(n *int64) *int32 {
	if n == nil || *n > math.MaxInt32 || *n < math.MinInt32 {
		return nil
	}
	return new(int32(*n))
}

func texts[T ~string](values []T) []string {
	return each(values, func(value T) string { return string(value) })
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
