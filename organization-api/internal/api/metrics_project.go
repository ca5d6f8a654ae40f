package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/report"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

func (s metricsService) project(id string) authorize {
	return func(ctx context.Context) (live.Scope, error) {
		return s.store.ProjectScope(ctx, caller.From(ctx), validatedID(id))
	}
}

func (s metricsService) GetProjectWorkloadMetrics(
	ctx context.Context, request *connect.Request[pb.GetProjectWorkloadMetricsRequest],
) (*connect.Response[pb.GetProjectWorkloadMetricsResponse], error) {
	scope, currents, err := s.current(ctx, s.project(request.Msg.GetProjectId()))
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(report.Project(scope.Project, currents)), nil
}

func (s metricsService) GetProjectWorkloadTimeSeries(
	ctx context.Context, request *connect.Request[pb.GetProjectWorkloadTimeSeriesRequest],
) (*connect.Response[pb.GetProjectWorkloadTimeSeriesResponse], error) {
	series, err := s.timeSeries(ctx, s.project(request.Msg.GetProjectId()), request.Msg)
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(&pb.GetProjectWorkloadTimeSeriesResponse{
		CpuCores: series.CpuCores, MemoryGib: series.MemoryGib, PodCount: series.PodCount,
		NetworkReceiveMbS: series.NetworkReceiveMbS, NetworkTransmitMbS: series.NetworkTransmitMbS,
		Unavailable: series.Unavailable, MetricsUnavailable: series.MetricsUnavailable, PodsSources: series.PodsSources,
	}), nil
}

func (s metricsService) StreamProjectWorkloadMetrics(
	ctx context.Context, request *connect.Request[pb.StreamProjectWorkloadMetricsRequest],
	stream *connect.ServerStream[pb.StreamProjectWorkloadMetricsResponse],
) error {
	return s.stream(ctx, s.project(request.Msg.GetProjectId()), request.Msg, func(p push) error {
		now := report.Project(p.scope.Project, p.currents)
		return stream.Send(&pb.StreamProjectWorkloadMetricsResponse{
			Totals: now.Totals, Namespaces: now.Namespaces, TimeSeries: p.series, RefreshedAt: p.refreshed,
			MetricsUnavailable: now.MetricsUnavailable, Unavailable: now.Unavailable, PodsSource: now.PodsSource, ObservedAt: now.ObservedAt,
		})
	})
}
