package pages

import (
	"context"
	"html/template"
	"math"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// clustersShown is how many of its clusters an organization's page lists.
const clustersShown = 25

type organizationRow struct {
	fleetstore.OrganizationSummary
	All totals
}

// CoresGained writes the cores gained or lost.
func (o organizationRow) CoresGained() template.HTML {
	g := o.Growth
	cores := g.Cores()
	caveat := ""
	if cores == nil {
		return figure(dash, "", "Unknown: history lacks too much of one of the two weeks.")
	}
	text := webui.Decimal(math.Abs(*cores))
	switch {
	case text == "0":
	case *cores > 0:
		text = "+" + text
	default:
		text = "−" + text
	}
	if g.LeftOut > 0 {
		caveat = "Leaves out " + webui.Count(g.LeftOut, "cluster") + " for which history lacks over a fifth of one of the two weeks."
	}
	return figure(text+" cores", "", caveat)
}

// Used writes what its counted clusters use.
func (o organizationRow) Used() amountFigures {
	cpu := o.UsedMillicores
	memory := o.UsedMebibytes
	if cpu.Value() == nil {
		return writeAmounts(nil, "Unknown: history has no recent hour of any of its clusters.", "", "")
	}
	var caveat string
	if cpu.Missing() > 0 {
		caveat = "Leaves out " + webui.Count(cpu.Missing(), "cluster") + " for which it is unknown."
	}
	return writeAmounts(&history.Amounts{Millicores: *cpu.Value(), Mebibytes: *memory.Value()}, "", "≥", caveat)
}

func organizationQueryOf(request *http.Request) (link, store.OrganizationQuery, error) {
	at := here(request)
	sorting, err := sortingOf(at)
	return at, store.OrganizationQuery{Text: at.Get("query"), Sorting: sorting}, err
}

func organizationsPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at, query, err := organizationQueryOf(request)
	if err != nil {
		return view{}, err
	}
	page, err := pageOf(request)
	if err != nil {
		return view{}, err
	}
	all, err := r.OrganizationList(ctx, query, page)
	if err != nil {
		return view{}, err
	}
	body := struct {
		List  list
		Here  link
		Now   time.Time
		Rows  []organizationRow
		Total totals
		Empty emptyReason
	}{List: newList(at, all.Position, len(all.Rows), all.Count), Here: at, Now: r.Now, Total: totals{Totals: all.Totals}}
	for _, organization := range all.Rows {
		body.Rows = append(body.Rows, organizationRow{organization, totals{organization.Totals, allClusters.With("organization_id", organization.ID.String())}})
	}
	if all.Count == 0 {
		body.Empty.EmptyReason, err = r.WhyNoOrganizations(ctx, query)
		body.Empty.Suggested = at.With("query", body.Empty.Suggestion)
		body.Empty.Widened = at.With("query", "")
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
	first, err := r.Clusters(ctx, query, paging.Page{Size: clustersShown})
	if err != nil {
		return view{}, err
	}
	body := struct {
		Organization fleet.Organization
		Summary      summary
		Table        clusterTable
		More         bool
		Timeline     timeline
	}{Organization: organization.Organization, More: first.Next != ""}
	body.Summary, err = newSummary(ctx, r, request, organization.Summary, &id)
	if err != nil {
		return view{}, err
	}
	body.Table = clusterTable{View: capacityView, Here: body.Summary.All.List, Rows: clusterRows(first.Clusters, r.Now), Total: totals{Totals: organization.Totals}}
	body.Timeline, err = latestEvents(ctx, r, store.EventQuery{Organization: &id}, allEvents.With("organization_id", id.String()))
	return view{Template: "organization", Name: organization.Name, Section: "organizations", Garden: true, Body: body}, err
}
