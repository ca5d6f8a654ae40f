package pages

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// clustersShown is how many of its clusters an organization's page lists.
const clustersShown = 25

type organizationRow struct {
	Organization fleet.OrganizationSummary
	Summary      summary
}

func newOrganizationRow(r *store.Reader, o fleet.OrganizationSummary) organizationRow {
	return organizationRow{Organization: o, Summary: newSummary(o.Summary, o.ID.String(), r.Now)}
}

func organizationsPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at := here(request, "query")
	query := store.OrganizationQuery{Text: at.Get("query")}
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}
	organizations, next, err := r.Organizations(ctx, query, page)
	if err != nil {
		return view{}, err
	}
	all, err := r.OrganizationIDs(ctx, query)
	body := struct {
		List list
		Rows []organizationRow
	}{List: newList(at, page, len(organizations), int64(len(all)), next)}
	for _, organization := range organizations {
		body.Rows = append(body.Rows, newOrganizationRow(r, organization))
	}
	return view{Template: "organizations", Title: "Organizations", Section: "organizations", Body: body}, err
}

func organizationPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	id, err := uuid.Parse(request.PathValue("id"))
	if err != nil {
		return view{}, errNoPage
	}
	organization, err := r.Organization(ctx, id)
	if err != nil {
		return view{}, err
	}
	query := store.ClusterQuery{Organization: &id}
	first, err := r.Clusters(ctx, query, store.Page{Size: clustersShown})
	if err != nil {
		return view{}, err
	}
	body := struct {
		organizationRow
		Table    clusterTable
		More     bool
		Timeline timeline
	}{organizationRow: newOrganizationRow(r, organization), More: first.Next != ""}
	body.Table = clusterTable{Here: body.Summary.All.List, Rows: clusterRows(first.Clusters, r.Now)}
	if body.Timeline, err = latestEvents(ctx, r, store.EventQuery{Organization: &id}, allEvents.With("organization_id", id.String())); err != nil {
		return view{}, err
	}
	if body.Summary.Upgrades, err = r.CountUpgrades(ctx, fleet.SoonUpgradeDays, &id); err != nil {
		return view{}, err
	}
	if body.More {
		// The clusters that are shown may not include them.
		err = body.Summary.findTroubled(ctx, r, query)
	}
	return view{Template: "organization", Title: organization.Name, Section: "organizations", Garden: true, Body: body}, err
}
