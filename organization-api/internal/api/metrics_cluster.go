package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/report"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

func (s metricsService) cluster(id string) authorize {
	return func(ctx context.Context) (live.Scope, error) {
		return s.store.ClusterScope(ctx, caller.From(ctx), validatedID(id))
	}
}

func (s metricsService) GetClusterWorkloadMetrics(
	ctx context.Context, request *connect.Request[pb.GetClusterWorkloadMetricsRequest],
) (*connect.Response[pb.GetClusterWorkloadMetricsResponse], error) {
	_, currents, err := s.current(ctx, s.cluster(request.Msg.GetClusterId()))
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(report.Cluster(currents[0])), nil
}

func (s metricsService) GetClusterWorkloadTimeSeries(
	ctx context.Context, request *connect.Request[pb.GetClusterWorkloadTimeSeriesRequest],
) (*connect.Response[pb.GetClusterWorkloadTimeSeriesResponse], error) {
	series, err := s.timeSeries(ctx, s.cluster(request.Msg.GetClusterId()), request.Msg)
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(&pb.GetClusterWorkloadTimeSeriesResponse{
		CpuCores: series.CpuCores, MemoryGib: series.MemoryGib, PodCount: series.PodCount,
		NetworkReceiveMbS: series.NetworkReceiveMbS, NetworkTransmitMbS: series.NetworkTransmitMbS,
		Unavailable: series.Unavailable, MetricsUnavailable: series.MetricsUnavailable, PodsSources: series.PodsSources,
	}), nil
}

func (s metricsService) StreamClusterWorkloadMetrics(
	ctx context.Context, request *connect.Request[pb.StreamClusterWorkloadMetricsRequest],
	stream *connect.ServerStream[pb.StreamClusterWorkloadMetricsResponse],
) error {
	return s.stream(ctx, s.cluster(request.Msg.GetClusterId()), request.Msg, func(p push) error {
		now := report.Cluster(p.currents[0])
		return stream.Send(&pb.StreamClusterWorkloadMetricsResponse{
			Totals: now.Totals, Nodes: now.Nodes, Namespaces: now.Namespaces, TimeSeries: p.series, RefreshedAt: p.refreshed,
			MetricsUnavailable: now.MetricsUnavailable, Unavailable: now.Unavailable, PodsSource: now.PodsSource, ObservedAt: now.ObservedAt,
		})
	})
}
