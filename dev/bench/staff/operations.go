package staff

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/history"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

const fullPage = 100

func (d *deployment) operations() map[string]operation {
	api := fleetv1connect.NewFleetServiceClient(d, d.process.URL)
	list := func(request *fleetv1.ListClustersRequest) operation {
		return call(api.ListClusters, request, func(r *fleetv1.ListClustersResponse) bool { return len(r.GetClusters()) == fullPage })
	}
	lastMonth := "?month=" + history.Month.Floor(time.Now()).Add(-time.Hour).Format(history.MonthLayout)
	return map[string]operation{
		"get_fleet_summary": call(api.GetFleetSummary, &fleetv1.GetFleetSummaryRequest{}, func(r *fleetv1.GetFleetSummaryResponse) bool {
			return int(r.GetSummary().GetClusters()) == d.clusters && int(r.GetSummary().GetNamespaces()) == 20*d.clusters
		}),
		"list_organizations": call(api.ListOrganizations, &fleetv1.ListOrganizationsRequest{}, func(r *fleetv1.ListOrganizationsResponse) bool {
			return len(r.GetOrganizations()) == fullPage
		}),
		"get_organization": call(api.GetOrganization, &fleetv1.GetOrganizationRequest{OrganizationId: &d.organization},
			func(r *fleetv1.GetOrganizationResponse) bool { return r.GetOrganization().GetClusters() > 0 }),
		"list_clusters":            list(&fleetv1.ListClustersRequest{}),
		"list_clusters_by_pods":    list(&fleetv1.ListClustersRequest{OrderBy: fleetv1.ClusterOrder_CLUSTER_ORDER_PODS.Enum()}),
		"list_clusters_in_trouble": list(&fleetv1.ListClustersRequest{OrderBy: fleetv1.ClusterOrder_CLUSTER_ORDER_LONGEST_IN_TROUBLE.Enum()}),
		"list_clusters_search":     list(&fleetv1.ListClustersRequest{Query: new("prod version:<1.33.5 -status:hibernated")}),
		// The worst case: every project has this namespace.
		"list_clusters_by_namespace": list(&fleetv1.ListClustersRequest{Query: new("namespace:web")}),
		"get_cluster": call(api.GetCluster, &fleetv1.GetClusterRequest{ClusterId: &d.cluster}, func(r *fleetv1.GetClusterResponse) bool {
			return len(r.GetProjects()) > 0
		}),
		"list_drift_findings": call(api.ListDriftFindings, &fleetv1.ListDriftFindingsRequest{}, func(r *fleetv1.ListDriftFindingsResponse) bool {
			return len(r.GetFindings()) > 0
		}),
		"list_events": call(api.ListEvents, &fleetv1.ListEventsRequest{}, func(r *fleetv1.ListEventsResponse) bool { return len(r.GetEvents()) == fullPage }),
		"list_forced_upgrades": call(api.ListForcedUpgrades, &fleetv1.ListForcedUpgradesRequest{}, func(r *fleetv1.ListForcedUpgradesResponse) bool {
			return len(r.GetUpgrades()) == fullPage
		}),
		"list_clusters_by_image":      list(&fleetv1.ListClustersRequest{Query: new("image:gardenlinux")}),
		"list_clusters_by_idle_cores": list(&fleetv1.ListClustersRequest{OrderBy: fleetv1.ClusterOrder_CLUSTER_ORDER_IDLE_CORES.Enum()}),
		"get_usage_report":            d.lastMonth(),
		"list_outages":                call(api.ListOutages, &fleetv1.ListOutagesRequest{}, func(r *fleetv1.ListOutagesResponse) bool { return len(r.GetOutages()) == fullPage }),

		"page_usage":                   d.page("/usage" + lastMonth),
		"page_availability":            d.page("/availability" + lastMonth),
		"page_checks":                  d.page("/checks"),
		"page_groups":                  d.page("/clusters?by=seed"),
		"page_capacity":                d.page("/capacity"),
		"page_organizations_by_growth": d.page("/organizations?order_by=growth"),
		"page_clusters_by_purpose":     d.page("/clusters?query=purpose:production"),
		"page_clusters_by_cve":         d.page("/clusters?query=version:1.32.0..1.32.8+OR+version:1.33.0..1.33.4+OR+version:1.34.0..1.34.1"),
		"page_clusters_by_image":       d.page("/clusters?query=image:gardenlinux"),
		"page_seeds":                   d.page("/seeds"),
		"page_events":                  d.page("/events"),
		"page_upgrades":                d.page("/upgrades"),
		"page_overview":                d.page(""),
		"page_organizations":           d.page("/organizations"),
		"page_organization":            d.page("/organizations/" + d.organization),
		"page_clusters":                d.page("/clusters"),
		"page_cluster":                 d.page("/clusters/" + d.cluster),
		"page_drift":                   d.page("/drift"),
	}
}

func call[In, Out any](
	method func(context.Context, *connect.Request[In]) (*connect.Response[Out], error), request *In, expected func(*Out) bool,
) operation {
	return func(ctx context.Context) error {
		response, err := method(ctx, connect.NewRequest(request))
		if err == nil && !expected(response.Msg) {
			err = fmt.Errorf("the answer does not fit the fleet: %.300v", response.Msg)
		}
		return err
	}
}

func (d *deployment) page(path string) operation { return d.get(path, "<tbody>") }

func (d *deployment) get(path, expected string) operation {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.process.URL+"/platform"+path, nil)
		if err != nil {
			return err
		}
		response, err := d.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err == nil && (response.StatusCode != http.StatusOK || !bytes.Contains(body, []byte(expected))) {
			err = fmt.Errorf("%s has status %d, or lacks %q", path, response.StatusCode, expected)
		}
		return err
	}
}
