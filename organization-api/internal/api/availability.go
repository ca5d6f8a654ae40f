package api

import (
	"context"
	"errors"
	"fmt"
	"time"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/internal/usageapi"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

func (s usageService) GetAvailabilityReport(
	ctx context.Context, request *connect.Request[pb.GetAvailabilityReportRequest],
) (*connect.Response[pb.GetAvailabilityReportResponse], error) {
	who := caller.From(ctx)
	report, err := s.store.Availability(ctx, who, func(now time.Time) (history.Span, error) { return usageapi.Range(request.Msg, now) }, s.target)
	if err != nil {
		return nil, err
	}
	clusters, next, err := usageapi.AvailableClusters(report, who.Organization, request.Msg)
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(&pb.GetAvailabilityReportResponse{
		Totals: usageapi.AvailabilityTotals(report), Clusters: clusters, NextPageToken: next, TargetPercent: new(s.target.Percent()),
		Start: timestamppb.New(report.Range.Start), End: timestamppb.New(report.Range.End), CanChange: &report.CanChange,
		MissingClustersReason: fleet.OrNil(report.MissingClusters),
	}), nil
}

func (s usageService) ListOutages(ctx context.Context, request *connect.Request[pb.ListOutagesRequest]) (*connect.Response[pb.ListOutagesResponse], error) {
	who := caller.From(ctx)
	start, end, err := usageapi.Times(request.Msg.GetStart(), request.Msg.GetEnd())
	if err != nil {
		return nil, err
	}
	filter := historystore.OutageFilter{Start: start, End: end}
	if id := request.Msg.GetClusterId(); id != "" {
		filter.Cluster = new(uuid.MustParse(id)) // protovalidate has checked it
	}
	if start != nil && end != nil && !end.After(*start) {
		return nil, connect.NewError(connect.CodeInvalidArgument, errors.New("the end must be after the start"))
	}
	pager, err := paging.NewKeyset[historystore.OutageKey](filter, paging.Page{Size: request.Msg.GetPageSize(), Token: request.Msg.GetPageToken()})
	if err != nil {
		return nil, connect.NewError(connect.CodeInvalidArgument, fmt.Errorf("page_token: %w", err))
	}
	outages, err := s.store.Outages(ctx, who, filter, pager.After, *pager.Limit())
	if err != nil {
		return nil, err
	}
	outages, at, err := paging.Cut(pager, outages, func(o history.ClusterOutage) historystore.OutageKey {
		return historystore.OutageKey{Start: o.Start, Cluster: o.ClusterID}
	})
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(&pb.ListOutagesResponse{Outages: usageapi.Outages(outages), NextPageToken: fleet.OrNil(at.Next)}), nil
}
