package server_test

import (
	"fmt"
	"slices"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/hostdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func ids(clusters []*fleetv1.Cluster) []string { return describe(clusters, (*fleetv1.Cluster).GetId) }

func TestPagingSkipsAndRepeatsNothingWhileRowsAreAdded(t *testing.T) {
	t.Parallel()
	// This host lets names repeat, so that only the ids tell some rows apart.
	fleet := sample.Generate(40)
	for range 2 {
		twin := fleet.Organization("twin", "")
		for _, name := range []string{"", "same", "same", "same"} {
			fleet.Cluster(twin, &hostdb.Cluster{Name: name}, nil, nil)
		}
	}
	s := serveFrom(t, pgtest.ReleasedHost(t), fleet, patience)

	for number := range fleetv1.ClusterOrder_name {
		for _, query := range []string{"", "-nothing"} {
			request := &fleetv1.ListClustersRequest{OrderBy: new(fleetv1.ClusterOrder(number)), Query: &query, PageSize: new(int32(500))}
			before := ids(s.clusters(request))
			require.Len(t, before, 48)

			var paged []string
			for request.PageSize = new(int32(3)); ; {
				response, err := s.api.ListClusters(t.Context(), connect.NewRequest(request))
				require.NoError(t, err)
				require.NotEmpty(t, response.Msg.GetClusters(), "no token leads to an empty page")
				paged = append(paged, ids(response.Msg.GetClusters())...)
				if request.PageToken = response.Msg.NextPageToken; request.PageToken == nil {
					break
				}
				organization := fleet.Organizations[len(paged)%len(fleet.Organizations)].ID
				// A sync for each page would take long, so this writes what one would.
				s.exec(`INSERT INTO fleetview.clusters SELECT (jsonb_populate_record(c, jsonb_build_object(
					'id', gen_random_uuid(), 'name', 'added', 'organization_id', $1::uuid))).* FROM fleetview.clusters c WHERE live LIMIT 1`, organization)
			}
			assert.Equal(t, before, slices.DeleteFunc(paged, func(id string) bool { return !slices.Contains(before, id) }), "%v", request)
			s.exec("DELETE FROM fleetview.clusters WHERE name = 'added'")
		}
	}
}

func TestOrders(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	for order, want := range map[fleetv1.ClusterOrder][]string{
		fleetv1.ClusterOrder_CLUSTER_ORDER_UNSPECIFIED:        {"analytics", "preview", "production", "staging", "weekend", "archive", "billing"},
		fleetv1.ClusterOrder_CLUSTER_ORDER_NODES:              {"production", "analytics", "routing", "tracking", "billing", "staging", "preview"},
		fleetv1.ClusterOrder_CLUSTER_ORDER_PODS:               {"production", "analytics", "routing", "tracking", "billing", "staging", "preview"},
		fleetv1.ClusterOrder_CLUSTER_ORDER_LONGEST_IN_TROUBLE: {"warehouse", "analytics", "edge", "billing", "routing", "tracking", "preview"},
	} {
		assert.Equal(t, want, names(s.clusters(&fleetv1.ListClustersRequest{OrderBy: &order, Query: new("-sum")}))[:len(want)], order)
	}
	assert.Equal(t, s.search("-nothing"), s.search(""), "both ways to list in the default order agree")
}

func TestPageSizes(t *testing.T) {
	t.Parallel()
	fleet := &sample.Fleet{}
	for i := range 501 {
		fleet.Cluster(fleet.Organization(fmt.Sprintf("org-%03d", i), ""), &hostdb.Cluster{Name: "one"}, nil, nil)
	}
	s := serve(t, fleet)
	for asked, want := range map[int32]int{0: 100, 1: 1, 500: 500, 1 << 30: 500} {
		clusters, err := s.api.ListClusters(t.Context(), connect.NewRequest(&fleetv1.ListClustersRequest{PageSize: &asked}))
		require.NoError(t, err)
		assert.Len(t, clusters.Msg.GetClusters(), want)
		first, err := s.api.ListOrganizations(t.Context(), connect.NewRequest(&fleetv1.ListOrganizationsRequest{PageSize: &asked}))
		require.NoError(t, err)
		assert.Len(t, first.Msg.GetOrganizations(), want)
		second, err := s.api.ListOrganizations(t.Context(), connect.NewRequest(&fleetv1.ListOrganizationsRequest{PageToken: first.Msg.NextPageToken}))
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf("org-%03d", want), second.Msg.GetOrganizations()[0].GetName())
	}
	assert.Len(t, s.table("/platform/clusters.csv"), 501, "a download spans batches")
	assert.Len(t, s.table("/platform/organizations.csv"), 501)
	assert.Len(t, s.table("/platform/organizations.csv?query=ORG-04"), 10)
}

func TestBadRequestsAreInvalidArguments(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	first, err := s.api.ListClusters(t.Context(), connect.NewRequest(&fleetv1.ListClustersRequest{PageSize: new(int32(1))}))
	require.NoError(t, err)
	token := first.Msg.GetNextPageToken()

	requests := []*fleetv1.ListClustersRequest{
		{PageToken: new("nonsense")}, {PageToken: new("e30")}, {PageToken: new(token + "A")},
		{PageToken: &token, Query: new("acme")},
		{PageToken: &token, Filter: fleetv1.ClusterFilter_CLUSTER_FILTER_STALE.Enum()},
		{PageToken: &token, OrderBy: fleetv1.ClusterOrder_CLUSTER_ORDER_PODS.Enum()},
		{PageToken: &token, OrganizationId: fleet.Organizations[0].ID.String()},
		{PageSize: new(int32(-1))}, {OrganizationId: "acme"}, {Filter: new(fleetv1.ClusterFilter(99))}, {OrderBy: new(fleetv1.ClusterOrder(99))},
	}
	for i := 0; i < len(token); i += 7 {
		requests = append(requests, &fleetv1.ListClustersRequest{PageToken: new(token[:i] + token[i+1:])})
	}
	for _, request := range requests {
		_, err := s.api.ListClusters(t.Context(), connect.NewRequest(request))
		assert.Equal(t, connect.CodeInvalidArgument, connect.CodeOf(err), "%v", request)
	}
	_, organizations := s.api.ListOrganizations(t.Context(), connect.NewRequest(&fleetv1.ListOrganizationsRequest{PageToken: &token}))
	_, nul := s.api.ListOrganizations(t.Context(), connect.NewRequest(&fleetv1.ListOrganizationsRequest{Query: new("\x00")}))
	_, findings := s.api.ListDriftFindings(t.Context(), connect.NewRequest(&fleetv1.ListDriftFindingsRequest{PageToken: &token}))
	_, cluster := s.api.GetCluster(t.Context(), connect.NewRequest(&fleetv1.GetClusterRequest{}))
	_, organization := s.api.GetOrganization(t.Context(), connect.NewRequest(&fleetv1.GetOrganizationRequest{OrganizationId: new("")}))
	for _, err := range []error{organizations, nul, findings, cluster, organization} {
		assert.Equal(t, connect.CodeInvalidArgument, connect.CodeOf(err), err)
	}
}
