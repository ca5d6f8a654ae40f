package api

import (
	"cmp"
	"context"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// ListChecks returns each check's numbers, and a page of results.
func (s Service) ListChecks(ctx context.Context, request *connect.Request[fleetv1.ListChecksRequest]) (*connect.Response[fleetv1.ListChecksResponse], error) {
	query := store.CheckQuery{
		Organization: optionalID(request.Msg.GetOrganizationId()),
		Check:        fleet.CheckName(request.Msg.GetCheck()),
		Outcome:      fleet.Outcome(request.Msg.GetOutcome()),
	}
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (_ *fleetv1.ListChecksResponse, err error) {
		query.Search, err = r.Narrow(ctx, request.Msg.GetQuery(), query.Organization)
		if err != nil {
			return nil, err
		}
		counts, err := r.Checks(ctx, query)
		if err != nil {
			return nil, err
		}
		results, at, err := r.CheckResults(ctx, query, pageOf(request.Msg))
		if err != nil {
			return nil, err
		}
		why, err := r.WhyNone(ctx, len(results), query.Organization, nil)
		response := &fleetv1.ListChecksResponse{
			Checks:        each(counts, check),
			Results:       each(results, checkResult),
			NextPageToken: fleet.OrNil(at.Next),
			GardenGaps:    r.Gaps(),
			EmptyReason:   fleet.OrNil(cmp.Or(why.Reason, query.Search.Empty.Sentences())),
		}
		response.ClustersUnsearched, response.SearchNotes = searchCaveats(query.Search.Caveats)
		return response, err
	})
}

func check(c fleetstore.CheckCount) *fleetv1.Check {
	count := func(outcome fleet.Outcome) *int32 { return narrow(new(c.Clusters[outcome])) }
	return &fleetv1.Check{
		Name: new(string(c.Name)), Title: &c.Title, Owner: new(string(c.Owner)), Remedy: &c.Remedy,
		Failing: count(fleet.Failing), Passing: count(fleet.Passing), Unknown: count(fleet.Unknown), NotApplicable: count(fleet.NotApplicable),
	}
}

func checkResults(c fleetstore.ClusterState) []*fleetv1.CheckResult {
	return each(c.Checks, func(r fleet.CheckResult) *fleetv1.CheckResult {
		return checkResult(columns.Checked{CheckResult: r, Cluster: &c})
	})
}

func checkResult(r columns.Checked) *fleetv1.CheckResult {
	check := r.Name.Check()
	return &fleetv1.CheckResult{
		Name: new(string(r.Name)), Owner: new(string(check.Owner)), Remedy: &check.Remedy, Outcome: new(string(r.Outcome)), Evidence: &r.Evidence,
		ClusterId: idText(&r.Cluster.ID), ClusterName: &r.Cluster.Name, Contact: fleet.OrNil(r.Cluster.Tags.Contact),
		OrganizationId: idText(&r.Cluster.OrganizationID), OrganizationName: &r.Cluster.OrganizationName,
	}
}
