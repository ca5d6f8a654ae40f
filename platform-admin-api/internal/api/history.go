package api

import (
	"context"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/usageapi"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	usagev1 "github.com/fleetview-dev/fleetview/proto/usage/v1"
)

// GetUsageReport accounts for a range.
func (s Service) GetUsageReport(
	ctx context.Context, request *connect.Request[fleetv1.GetUsageReportRequest],
) (*connect.Response[fleetv1.GetUsageReportResponse], error) {
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.GetUsageReportResponse, error) {
		within, err := usageapi.Range(request.Msg, r.Now)
		if err != nil {
			return nil, err
		}
		query := store.UsageQuery{Organization: optionalID(request.Msg.GetOrganizationId()), Text: request.Msg.GetQuery(), By: columns.UsageBy(request.Msg.GetBy())}
		bill, err := r.Usage(ctx, query, within)
		if err != nil {
			return nil, err
		}
		clusters, next, err := usageapi.Clusters(bill.UsageReport, query, request.Msg)
		response := &fleetv1.GetUsageReportResponse{
			Totals: usageapi.Row(bill.Totals), Organizations: each(bill.Organizations, organizationUsage), Clusters: clusters, NextPageToken: next,
			Start: timestamp(&within.Start), End: timestamp(&within.End), CanChange: &bill.CanChange, ClustersKnownSince: timestamp(bill.KnownSince),
			MissingClustersReason: fleet.OrNil(bill.MissingClusters), EmptyReason: fleet.OrNil(bill.Empty.Sentences()),
		}
		for _, group := range bill.Groups {
			row := usageapi.Row(group.Usage)
			row.Value = fleet.OrNil(group.Value)
			if query.By == search.ByCostObject {
				row.CostObject = row.Value
			}
			response.Groups = append(response.Groups, row)
		}
		response.ClustersUnsearched, response.SearchNotes = searchCaveats(bill.Caveats)
		return response, err
	})
}

func organizationUsage(o history.OrganizationUsage) *usagev1.Usage {
	row := usageapi.Row(o.Usage)
	row.OrganizationId = idText(&o.ID)
	row.OrganizationName = &o.Name
	row.CostObject = fleet.OrNil(o.CostObject)
	return row
}

// GetTrend returns hours or days.
func (s Service) GetTrend(ctx context.Context, request *connect.Request[fleetv1.GetTrendRequest]) (*connect.Response[fleetv1.GetTrendResponse], error) {
	start, end, err := usageapi.Times(request.Msg.GetStart(), request.Msg.GetEnd())
	if err != nil {
		return nil, err
	}
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.GetTrendResponse, error) {
		over, err := history.TrendRange(start, end, r.Now)
		if err != nil {
			return nil, connect.NewError(connect.CodeInvalidArgument, err)
		}
		trend, err := r.Trend(ctx, store.Subject{Organization: optionalID(request.Msg.GetOrganizationId()), Cluster: optionalID(request.Msg.GetClusterId())}, over)
		return &fleetv1.GetTrendResponse{
			Points: each(trend.Points, trendPoint), StepSeconds: narrow(new(60 * over.Unit.Around(r.Now).Minutes())), ClustersKnownSince: timestamp(trend.KnownSince),
		}, err
	})
}

func trendPoint(p history.Point) *fleetv1.TrendPoint {
	nodes := p.MeanNodes()
	use := p.MeanCoresUsed()
	pods := p.MeanPods()
	return &fleetv1.TrendPoint{
		Start: timestamp(&p.Start), Clusters: new(float64(p.Life) / float64(p.Minutes())),
		Nodes: nodes.Value, Cores: p.MeanCores().Value, MemoryGib: p.MeanMemory().Value, Coverage: &nodes.Coverage, AtLeast: new(nodes.Lacking > 0),
		CoresUsed: use.Value, MemoryUsedGib: p.MeanMemoryUsed().Value, UseCoverage: &use.Coverage, UseAtLeast: new(use.Lacking > 0),
		Pods: pods.Value, PodsCoverage: &pods.Coverage, PodsAtLeast: new(pods.Lacking > 0), PodsApproximate: new(p.Approximate > 0),
	}
}

func load(c fleetstore.ClusterState) *fleetv1.ClusterLoad {
	l := c.Load
	if l == nil {
		return nil
	}
	message := &fleetv1.ClusterLoad{
		Hour: timestamp(&l.Hour), CpuCapacityM: &l.Capacity.Millicores, MemoryCapacityMi: &l.Capacity.Mebibytes,
		Coverage: new(l.Coverage()), Oversized: l.Verdict(), NodesNeededFor: fleet.OrNil(string(l.Need)), PoolsAtMinimum: c.AllPoolsAtMinimum(),
	}
	message.CpuUsedM, message.MemoryUsedMi = l.Used.Parts()
	message.CpuRequestedM, message.MemoryRequestedMi = l.Requests.Parts()
	if l.Requests != nil {
		message.RequestsAtLeast = &l.RequestsAtLeast
	}
	message.CpuPeakM, message.MemoryPeakMi = l.KnownPeak().Parts()
	message.CpuIdleM, message.MemoryIdleMi = l.Idle().Parts()
	return message
}

func growth(g history.Growth) *fleetv1.Growth {
	message := &fleetv1.Growth{Cores: g.Cores(), ClustersLeftOut: narrow(&g.LeftOut)}
	if message.Cores != nil {
		message.CoresBefore = &g.Before
		message.CoresAfter = &g.After
	}
	return message
}
