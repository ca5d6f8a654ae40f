package pages

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// clusterTable is the rows of a cluster list. Its headings link to Here in other orders.
type clusterTable struct {
	Here link
	Rows []*clusterRow
}

type choice struct{ Value, Label string }

var clusterFilters = []choice{
	{string(store.All), "All"},
	{string(store.NeedsAttention), "Need attention"},
	{string(store.Stale), "Stale"},
	{string(store.CollectionFailing), "Collection failing"},
}

type clusterList struct {
	List    list
	Table   clusterTable
	Filters []choice
	// Organization is the name of the one that the list is limited to.
	Organization string
	// Mistake is what is wrong with the search. It is shown beside the form, so that it can be mended.
	Mistake    string
	Unsearched store.Unsearched
}

func clusterQueryOf(request *http.Request) (link, store.ClusterQuery, error) {
	at := here(request, "query", "filter", "order_by", "organization_id")
	organization, err := organizationOf(at)
	return at, store.ClusterQuery{
		Organization: organization, Filter: store.Filter(at.Get("filter")), Order: store.Order(at.Get("order_by")), Text: at.Get("query"),
	}, err
}

func clustersPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	at, query, err := clusterQueryOf(request)
	if err != nil {
		return view{}, err
	}
	body, status, err := listClusters(ctx, r, request, at, query)
	return view{Template: "clusters", Title: "Clusters", Section: "clusters", Garden: query.Text != "", Status: status, Body: body}, err
}

// listClusters also returns the page's status, which tells of a mistake in the search.
func listClusters(ctx context.Context, r *store.Reader, request *http.Request, at link, query store.ClusterQuery) (_ *clusterList, status int, _ error) {
	page, err := pageOf(request)
	if err != nil {
		return nil, 0, err
	}
	body := &clusterList{List: list{Here: at}, Filters: clusterFilters}
	if query.Organization != nil {
		if body.Organization, err = r.OrganizationName(ctx, *query.Organization); err != nil {
			return nil, 0, err
		}
	}

	found, err := r.Clusters(ctx, query, page)
	if mistake, ok := errors.AsType[*store.InvalidError](err); ok {
		body.Mistake = mistake.Error()
		return body, http.StatusBadRequest, nil
	}
	if err != nil {
		return nil, 0, err
	}
	if body.Unsearched, err = r.CountUnsearched(ctx, query); err != nil {
		return nil, 0, err
	}
	total, err := r.CountClusters(ctx, found)
	body.List = newList(at, page, len(found.Clusters), total, found.Next)
	body.Table = clusterTable{Here: at, Rows: clusterRows(found.Clusters, r.Now)}
	return body, http.StatusOK, err
}

func clusterPage(ctx context.Context, r *store.Reader, request *http.Request) (view, error) {
	id, err := uuid.Parse(request.PathValue("id"))
	if err != nil {
		return view{}, errNoPage
	}
	detail, err := r.Cluster(ctx, id)
	if err != nil {
		return view{}, err
	}
	latest, err := latestEvents(ctx, r, store.EventQuery{Cluster: &id}, allEvents.With("cluster_id", id.String()))
	if err != nil {
		return view{}, err
	}
	body := struct {
		store.ClusterDetail
		Now      time.Time
		Row      *clusterRow
		Last     measurements
		Drift    findingTable
		Timeline timeline
		Forced   upgradeTable
		// Forecast means that the forced upgrades are current.
		Forecast bool
		// These hold each reason once for which namespaces have no pod count, and pools no node count.
		Unknown, UnknownPools map[string]bool
		// Summed is how many namespaces share one row.
		Summed int32
		Trend  trendSection
		// Unread counts the hours that history could not read, because of the Obstacle.
		Unread   int32
		Obstacle string
	}{
		ClusterDetail: detail, Now: r.Now, Row: newClusterRow(detail.Cluster, r.Now), Last: lastMeasured(detail.Cluster),
		Timeline: latest, Forced: upgradeTable{Upgrades: detail.Upgrades, OneCluster: true}, Forecast: r.Forecast(),
		Drift: findingTable{Now: r.Now, Findings: detail.Findings}, Unknown: map[string]bool{}, UnknownPools: map[string]bool{},
	}
	if body.Trend, err = newTrendSection(ctx, r, request, store.Subject{Cluster: &id}); err != nil {
		return view{}, err
	}
	if body.Unread, body.Obstacle, err = r.Unread(ctx, id); err != nil {
		return view{}, err
	}
	for _, pool := range detail.Pools {
		if pool.Unknown != "" {
			body.UnknownPools[pool.Unknown] = true
		}
	}
	for _, project := range detail.Projects {
		for _, namespace := range project.Namespaces {
			if body.Summed += namespace.Summed; namespace.Unknown != "" {
				body.Unknown[namespace.Unknown] = true
			}
		}
	}
	return view{Template: "cluster", Title: detail.Cluster.Name, Section: "clusters", Garden: true, Body: body}, nil
}
