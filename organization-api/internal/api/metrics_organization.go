package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/report"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

func (s metricsService) organization(ctx context.Context) (live.Scope, error) {
	return s.store.OrganizationScope(ctx, caller.From(ctx))
}

func (s metricsService) GetOrgWorkloadMetrics(
	ctx context.Context, _ *connect.Request[pb.GetOrgWorkloadMetricsRequest],
) (*connect.Response[pb.GetOrgWorkloadMetricsResponse], error) {
	_, currents, err := s.current(ctx, s.organization)
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(report.Organization(currents)), nil
}

func (s metricsService) GetOrgWorkloadTimeSeries(
	ctx context.Context, request *connect.Request[pb.GetOrgWorkloadTimeSeriesRequest],
) (*connect.Response[pb.GetOrgWorkloadTimeSeriesResponse], error) {
	series, err := s.timeSeries(ctx, s.organization, request.Msg)
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(&pb.GetOrgWorkloadTimeSeriesResponse{
		CpuCores: series.CpuCores, MemoryGib: series.MemoryGib, PodCount: series.PodCount,
		NetworkReceiveMbS: series.NetworkReceiveMbS, NetworkTransmitMbS: series.NetworkTransmitMbS,
		Unavailable: series.Unavailable, MetricsUnavailable: series.MetricsUnavailable, PodsSources: series.PodsSources,
	}), nil
}

func (s metricsService) StreamOrgWorkloadMetrics(
	ctx context.Context, request *connect.Request[pb.StreamOrgWorkloadMetricsRequest],
	stream *connect.ServerStream[pb.StreamOrgWorkloadMetricsResponse],
) error {
	return s.stream(ctx, s.organization, request.Msg, func(p push) error {
		now := report.Organization(p.currents)
		return stream.Send(&pb.StreamOrgWorkloadMetricsResponse{
			Totals: now.Totals, Clusters: now.Clusters, Namespaces: now.Namespaces, TimeSeries: p.series, RefreshedAt: p.refreshed,
			MetricsUnavailable: now.MetricsUnavailable, Unavailable: now.Unavailable,
		})
	})
}
