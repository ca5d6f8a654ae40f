package api

import (
	"context"
	"time"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/report"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
	"github.com/fleetview-dev/fleetview/organization-api/internal/timerange"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

// metricsService has its methods in one file per scope.
type metricsService struct {
	store    *store.Store
	reader   *live.Reader
	quota    *quota
	shutdown <-chan struct{}
}

// authorize returns what the caller asked about, if they may view it. Only its result leads to a Prometheus.
type authorize func(context.Context) (live.Scope, error)

func (s metricsService) timeSeries(ctx context.Context, authorize authorize, request timerange.Request) (*pb.WorkloadTimeSeries, error) {
	now := time.Now()
	window, err := timerange.Parse(request, 0, now)
	if err != nil {
		return nil, connect.NewError(connect.CodeInvalidArgument, err)
	}
	release, err := s.quota.admit(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	scope, err := authorize(ctx)
	if err != nil {
		return nil, err
	}
	return sumUp(ctx, scope, s.reader.History(ctx, scope, window.At(now)))
}

func sumUp(ctx context.Context, scope live.Scope, histories []live.History) (*pb.WorkloadTimeSeries, error) {
	series, since := report.TimeSeries(scope, histories), time.Now()
	if scope.Deleted == nil {
		return series, nil
	}
	for _, history := range histories {
		if len(history.Moments) > 0 && history.Moments[0].At.Before(since) {
			since = history.Moments[0].At
		}
	}
	deleted, err := scope.Deleted(ctx, since)
	report.MarkDeleted(series, deleted)
	return series, err
}
