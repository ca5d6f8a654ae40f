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
	quota    quota
	limiter  responseLimiter
	shutdown <-chan struct{}
}

// authorize returns what the caller asked about, if they may view it. Only its result leads to a Prometheus.
type authorize func(context.Context) (live.Scope, error)

// current returns when it is the answer's turn to be built.
func (s metricsService) current(ctx context.Context, authorize authorize) (live.Scope, []live.Current, error) {
	release, err := s.quota.admit(ctx)
	if err != nil {
		return live.Scope{}, nil, err
	}
	defer release()
	scope, err := authorize(ctx)
	if err != nil {
		return scope, nil, err
	}
	currents := s.reader.Current(ctx, scope)
	return scope, currents, s.limiter.reserve(ctx, scope.Organization, rowsIn(currents))
}

func (s metricsService) timeSeries(ctx context.Context, authorize authorize, request timerange.Request) (*pb.WorkloadTimeSeries, error) {
	window, err := timerange.Parse(request, 0, time.Now())
	if err != nil {
		return nil, connect.NewError(connect.CodeInvalidArgument, err)
	}
	release, err := s.quota.admitRange(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	scope, err := authorize(ctx)
	if err != nil {
		return nil, err
	}
	view := s.reader.View(window)
	defer view.Close()
	if err := view.Refresh(ctx, scope); err != nil {
		return nil, err
	}
	return s.report(ctx, scope, view.Await(ctx), 0)
}

// report builds a time series when it is the turn of its answer, which has that many other rows.
func (s metricsService) report(ctx context.Context, scope live.Scope, sum *live.Sum, otherRows int) (_ *pb.WorkloadTimeSeries, err error) {
	var deleted []live.Deleted
	if scope.Deleted != nil {
		deleted, err = scope.Deleted(ctx, sum.Range.Start.Add(-sum.Range.Step))
		if err != nil {
			return nil, err
		}
	}
	if err := s.limiter.reserve(ctx, scope.Organization, sum.Range.Points()+len(scope.Clusters)+otherRows); err != nil {
		return nil, err
	}
	series := report.TimeSeries(scope, sum.Series())
	report.MarkDeleted(series, deleted)
	return series, nil
}
