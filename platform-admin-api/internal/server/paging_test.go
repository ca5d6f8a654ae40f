package server_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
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
			fleet.Cluster(twin, &fundamentdb.Cluster{Name: name}, nil, nil)
		}
	}
	s := serveFrom(t, pgtest.MigratedHost(t), fleet, waitTimeout)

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
					'id', gen_random_uuid(), 'number', (SELECT max(number) + 1 FROM fleetview.clusters), 'name', 'added', 'organization_id', $1::uuid))).* FROM fleetview.clusters c WHERE live LIMIT 1`, organization)
			}
			assert.Equal(t, before, slices.DeleteFunc(paged, func(id string) bool { return !slices.Contains(before, id) }), "%v", request)
			s.exec("DELETE FROM fleetview.clusters WHERE name = 'added'")
		}
	}
}

func TestPagingShowsEachRowOnceWhileTheNumbersMove(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Generate(60))
	for path, rows := range map[string]int{
		"/platform/clusters?order_by=pods&page_size=5": 60, "/platform/clusters?order_by=nodes&reverse=true&page_size=7": 60,
		"/platform/organizations?order_by=pods&page_size=1": 6,
	} {
		shown := map[string]int{}
		for next := path; next != ""; {
			document := s.document(next)
			assert.Regexp(t, fmt.Sprintf(`^%d–\d+ of %d$`, len(shown)+1, rows), textOf(withAttribute(document, "id", "position")))
			for _, row := range elements(elements(document, "tbody")[0], "tr") {
				shown[attribute(elements(row, "a")[0], "href")]++
			}
			next = attribute(withAttribute(document, "rel", "next"), "href")
			s.exec("UPDATE fleetview.cluster_snapshots SET nodes_ready = 0, nodes = 10 + abs(hashtext(nodes::text || cluster_id)) % 9, pods = abs(hashtext(pods::text || cluster_id)) % 99 WHERE pods IS NOT NULL")
		}
		assert.Len(t, shown, rows, path)
		assert.Equal(t, 1, slices.Max(slices.Collect(maps.Values(shown))), path)
	}
}

// withAttribute returns an empty node if there is none.
func withAttribute(root *html.Node, name, value string) *html.Node {
	for node := range root.Descendants() {
		if attribute(node, name) == value {
			return node
		}
	}
	return &html.Node{}
}

func TestEveryListGoesBackAndSortsFromItsHeadings(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	s.exec(`INSERT INTO fleetview.events (happened, kind, from_value, to_value, message) SELECT now() - n * interval '1 hour', 'fundament', '', n, '' FROM generate_series(1, 4) AS n`)
	rowsOf := func(document *html.Node) (names []string) {
		for _, row := range elements(elements(document, "tbody")[0], "tr") {
			names = append(names, attribute(append(elements(row, "a"), row)[0], "href")+textOf(elements(row, "th")[0]))
		}
		return names
	}
	for _, list := range []string{"clusters", "organizations", "capacity", "drift", "events", "seeds"} {
		var sortings int
		for _, heading := range elements(elements(s.document("/platform/"+list), "thead")[0], "a") {
			sorted := attribute(heading, "href")
			document := s.document(sorted)
			current := slices.IndexFunc(elements(document, "th"), func(th *html.Node) bool { return attribute(th, "aria-sort") != "" })
			require.Equal(t, textOf(heading), textOf(elements(document, "th")[current]), sorted)
			whole := rowsOf(document)
			assert.ElementsMatch(t, whole, rowsOf(s.document(attribute(elements(elements(document, "th")[current], "a")[0], "href"))), sorted)
			if sortings++; list == "seeds" {
				continue
			}
			page := s.document(sorted + map[bool]string{true: "&", false: "?"}[strings.Contains(sorted, "?")] + "page_size=1")
			for step, position := range []int{1, 2, 3, 2, 1, 0} {
				page = s.document(attribute(withAttribute(page, "rel", map[bool]string{true: "next", false: "prev"}[step < 3]), "href"))
				require.Equal(t, whole[position:position+1], rowsOf(page), "%s, step %d", sorted, step)
			}
		}
		assert.Positive(t, sortings, list)
	}
	assert.Regexp(t, `(?s)cannot go on from here.*href="/platform/clusters\?order_by=pods">Start again`, s.fetch(s.client, "/platform/clusters?order_by=pods&page_token=x").body)
}

func TestEveryOrderOfTheAPIFollowsItsColumn(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	for number := range fleetv1.OrganizationOrder_name {
		_, err := s.api.ListOrganizations(t.Context(), connect.NewRequest(&fleetv1.ListOrganizationsRequest{OrderBy: new(fleetv1.OrganizationOrder(number))}))
		require.NoError(t, err)
	}
	for list, columns := range map[string]string{
		"clusters":      "nodes nodes_ready pods pods_allocatable cpu_allocatable_m memory_allocatable_mi projects namespaces",
		"organizations": "clusters clusters_needing_attention clusters_stale clusters_collection_failing nodes pods cpu_allocatable_m memory_allocatable_mi projects namespaces",
	} {
		for column := range strings.FieldsSeq(columns) {
			for reverse, sign := range map[string]int{"false": -1, "true": 1} {
				values := describe(s.table("/platform/"+list+".csv?order_by="+column+"&reverse="+reverse), func(row map[string]string) string { return row[column] })
				assert.True(t, slices.IsSortedFunc(values, func(a, b string) int {
					if a == "" || b == "" {
						return len(b) - len(a)
					}
					return sign * cmp.Or(len(a)-len(b), cmp.Compare(a, b))
				}), "%s by %s, reverse %s: %q", list, column, reverse, values)
			}
		}
	}
	versions := describe(s.table("/platform/clusters.csv?order_by=kubernetes_version&query=org:acme"), func(row map[string]string) string { return row["kubernetes_version"] })
	assert.Equal(t, []string{"1.32.9", "1.33.1", "1.33.5", "1.33.10", ""}, versions)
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
		fleet.Cluster(fleet.Organization(fmt.Sprintf("org-%03d", i), ""), &fundamentdb.Cluster{Name: "one"}, nil, nil)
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
