package api

import (
	"cmp"
	"context"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/usageapi"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// GetAvailabilityReport accounts for a range.
func (s Service) GetAvailabilityReport(
	ctx context.Context, request *connect.Request[fleetv1.GetAvailabilityReportRequest],
) (*connect.Response[fleetv1.GetAvailabilityReportResponse], error) {
	query := store.UsageQuery{Organization: optionalID(request.Msg.GetOrganizationId()), Text: request.Msg.GetQuery()}
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.GetAvailabilityReportResponse, error) {
		within, err := usageapi.Range(request.Msg, r.Now)
		if err != nil {
			return nil, err
		}
		report, err := r.Availability(ctx, query, within, s.Target)
		if err != nil {
			return nil, err
		}
		clusters, next, err := usageapi.AvailableClusters(report.AvailabilityReport, query, request.Msg)
		response := &fleetv1.GetAvailabilityReportResponse{
			Totals: usageapi.AvailabilityTotals(report.AvailabilityReport), Clusters: clusters, NextPageToken: next,
			Organizations: usageapi.AvailabilityRows(report.Organizations...), Seeds: usageapi.AvailabilityRows(report.Seeds...),
			Start: timestamp(&within.Start), End: timestamp(&within.End), CanChange: &report.CanChange, TargetPercent: new(s.Target.Percent()),
			MissingClustersReason: fleet.OrNil(report.MissingClusters), EmptyReason: fleet.OrNil(report.Empty.Sentences()),
		}
		response.ClustersUnsearched, response.SearchNotes = searchCaveats(report.Caveats)
		return response, err
	})
}

// ListOutages returns a page of them.
func (s Service) ListOutages(ctx context.Context, request *connect.Request[fleetv1.ListOutagesRequest]) (*connect.Response[fleetv1.ListOutagesResponse], error) {
	start, end, err := usageapi.Times(request.Msg.GetStart(), request.Msg.GetEnd())
	if err != nil {
		return nil, err
	}
	query := store.OutageQuery{
		Cluster: optionalID(request.Msg.GetClusterId()), Organization: optionalID(request.Msg.GetOrganizationId()),
		Seed: request.Msg.GetSeed(), Start: start, End: end,
	}
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.ListOutagesResponse, error) {
		if err := r.NarrowEvents(ctx, &query, request.Msg.GetQuery()); err != nil {
			return nil, err
		}
		outages, at, err := r.Outages(ctx, query, pageOf(request.Msg))
		if err != nil {
			return nil, err
		}
		why, err := r.WhyNoEvents(ctx, len(outages), query)
		response := &fleetv1.ListOutagesResponse{
			Outages: usageapi.Outages(outages), NextPageToken: fleet.OrNil(at.Next), EmptyReason: fleet.OrNil(cmp.Or(why.Reason, query.Search.Empty.Sentences())),
		}
		response.ClustersUnsearched, response.SearchNotes = searchCaveats(query.Search.Caveats)
		return response, err
	})
}
