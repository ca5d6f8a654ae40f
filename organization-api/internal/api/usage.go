package api

import (
	"context"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/usageapi"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

type usageService struct {
	store  *store.Store
	target history.Target
}

func (s usageService) GetUsageReport(
	ctx context.Context, request *connect.Request[pb.GetUsageReportRequest],
) (*connect.Response[pb.GetUsageReportResponse], error) {
	who := caller.From(ctx)
	report, err := s.store.Usage(ctx, who, func(now time.Time) (history.Span, error) { return usageapi.Range(request.Msg, now) })
	if err != nil {
		return nil, err
	}
	clusters, next, err := usageapi.Clusters(report, &who.Organization, request.Msg)
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(&pb.GetUsageReportResponse{
		Totals: usageapi.Row(report.Totals), Clusters: clusters, NextPageToken: next,
		Start: timestamppb.New(report.Range.Start), End: timestamppb.New(report.Range.End), CanChange: &report.CanChange,
		MissingClustersReason: fleet.OrNil(report.MissingClusters),
	}), nil
}
