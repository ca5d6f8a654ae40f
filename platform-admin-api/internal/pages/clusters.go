package pages

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/fleetview-dev/fleetview/internal/pagerequest"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// clusterTable is the rows of a cluster list. Its headings link to Here in other orders.
type clusterTable struct {
	Here link
	Rows []*clusterRow
	// These are of the whole list, and have no links. Only the capacity page has Loads.
	Total totals
	Loads *loadSums
	// OneCluster leaves its name out.
	OneCluster bool
	// View says which columns it has.
	View string
}

type choice struct{ Value, Label string }

var clusterFilters = []choice{
	{string(store.All), "All"},
	{string(store.NeedsAttention), "Need attention"},
	{string(store.Stale), "Stale"},
	{string(store.CollectionFailing), "Collection failing"},
}

// The views, as the parameter spells them.
const (
	attentionView = "attention"
	capacityView  = "capacity"
	versionsView  = "versions"
)

// Views returns them as choices.
func (*clusterList) Views() []choice {
	return []choice{{attentionView, "Attention"}, {capacityView, "Capacity"}, {versionsView, "Versions"}}
}

// viewOf returns the one that is asked for, or else the one that fits the list's order or search.
func viewOf(at link, order columns.Order, aboutVersions bool) (string, error) {
	switch asked := at.Get("view"); {
	case slices.Contains([]string{attentionView, capacityView, versionsView}, asked):
		return asked, nil
	case asked != "":
		return "", store.Invalid("view", errors.New("it takes attention, capacity or versions"))
	case !slices.Contains([]columns.Order{"", columns.LongestInTrouble, "region", "kubernetes_version"}, order):
		return capacityView, nil
	case aboutVersions:
		return versionsView, nil
	}
	return attentionView, nil
}

type clusterList struct {
	List    list
	Table   clusterTable
	Filters []choice
	// Organization is the name of the one that the list is limited to.
	Organization string
	Search       searchBox
	// Groups is set in place of the Table, if the list is grouped.
	Groups *groupTable
	// Typed is the part of the search that the Pickers do not show.
	Pickers []picker
	Typed   string
}

// Filtered returns the list under a filter. What needs attention comes oldest first, unless an order has been chosen.
func (l *clusterList) Filtered(filter string) link {
	at := l.List.Here.With("filter", filter)
	if store.Filter(filter) == store.NeedsAttention && at.Get("order_by") == "" {
		return at.With("order_by", string(columns.LongestInTrouble))
	}
	return at
}

func clusterQueryOf(request *http.Request) (at link, query store.ClusterQuery, _ error) {
	at = withPicked(here(request))
	query = store.ClusterQuery{Filter: store.Filter(at.Get("filter")), Text: at.Get("query")}
	var errs [2]error
	query.Organization, errs[0] = organizationOf(at)
	query.Sorting, errs[1] = sortingOf(at)
	return at, query, cmp.Or(errs[:]...)
}

func clustersPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at, query, err := clusterQueryOf(request)
	if err != nil {
		return view{}, err
	}
	body, status, err := listClusters(ctx, r, request, at, query, store.Selection.Totals)
	if err == nil {
		body.Pickers, body.Typed, err = newPickers(ctx, r, query.Text)
	}
	return view{Template: "clusters", Title: "Clusters", Section: "clusters", Garden: query.Text != "", Status: status, Body: body}, err
}

// listClusters also returns the page's status, which tells of a mistake in the search.
func listClusters(ctx context.Context, r *store.Reader, request *http.Request, at link, query store.ClusterQuery,
	sum func(store.Selection, context.Context) (store.Sums, error),
) (_ *clusterList, status int, _ error) {
	page, err := pageOf(request)
	if err != nil {
		return nil, 0, err
	}
	body := &clusterList{List: list{Here: at}, Filters: clusterFilters, Search: searchBox{Here: at}}
	if query.Organization != nil {
		body.Organization, err = r.OrganizationName(ctx, *query.Organization)
		if err != nil {
			return nil, 0, err
		}
	}

	selection, err := r.Select(ctx, query)
	mistake, isMistake := errors.AsType[*store.InvalidError](err)
	if isMistake && pagerequest.FromBrowser(request) {
		body.Search.Mistake = mistake.Error()
		return body, http.StatusBadRequest, nil
	}
	if err != nil {
		return nil, 0, err
	}
	view, err := viewOf(at, query.Order, selection.AboutVersions())
	if err != nil {
		return nil, 0, err
	}
	if at.Get("by") != "" {
		return body, http.StatusOK, body.group(ctx, selection, page)
	}
	found, err := selection.List(ctx, page, sum)
	body.List = newList(at, found.Position, len(found.Clusters), found.Totals.Clusters)
	body.Search.Caveats = found.Caveats
	body.Table = clusterTable{Here: at, Rows: clusterRows(found.Clusters, r.Now), Total: totals{Totals: found.Totals}}
	if found.Loads != nil {
		body.Table.Loads = &loadSums{*found.Loads}
	}
	body.Table.View = view
	return body, http.StatusOK, err
}
