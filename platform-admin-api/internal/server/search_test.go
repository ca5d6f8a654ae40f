package server_test

import (
	"fmt"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/hostdb"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func (s *service) search(query string) []string {
	s.t.Helper()
	return names(s.clusters(&fleetv1.ListClustersRequest{Query: &query}))
}

func TestSearch(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	const odd = "100%_Größe"
	for query, want := range map[string][]string{
		"PROD":                                 {"production"},
		"  acm   ING ":                         {"staging"},
		"acme -ing -EE":                        {"analytics", "preview", "production"},
		`"img src"`:                            {sample.MarkupName},
		`"=\"alert"`:                           {sample.MarkupName},
		`sum -"img src"`:                       {odd},
		"%":                                    {odd},
		"_":                                    {odd},
		"GRÖ":                                  {odd},
		"pro%ion":                              {},
		`o'clock \ ; $1 -`:                     {},
		`"org:acme"`:                           {},
		"decommissioned":                       {},
		"orphaned":                             {},
		fleet.Find("edge").ID.String():         {"edge"},
		"ORG:Acme status:running":              {"production", "staging"},
		`org:"acme corporation" status:hib*`:   {"weekend"},
		"org:acm":                              {},
		"org:acm* region:eu-west-2":            {"analytics"},
		"org:acme -region:eu-west":             {"analytics"},
		`region:"far \"north\" *"`:             {sample.MarkupName},
		"seed:gcp-*":                           {"billing", "routing", "tracking", "warehouse"},
		"org:acme -seed:aws-eu1":               {"preview"},
		`org:acme seed:""`:                     {"preview"},
		"version:1.32":                         {"routing", "tracking", "weekend"},
		"version:1.3":                          {},
		"version:v1.33.1":                      {"analytics"},
		"version:=1.33.10":                     {"staging"},
		"version:<1.33.5":                      {"analytics", "routing", "tracking", "weekend"},
		"version:>1.33.5":                      {"billing", "staging"},
		"version:>1.33":                        {"billing"},
		"org:acme version:<=1.33":              {"analytics", "production", "staging", "weekend"},
		"version:>=1.33 version:<1.33.2":       {"analytics"},
		"org:acme version:unknown":             {"preview"},
		"org:acme -version:1.33":               {"preview", "weekend"},
		"error:unreachable":                    {"routing", "tracking"},
		"error:X509":                           {"billing"},
		"error:timeout":                        {},
		"error:*":                              {odd, "billing", "routing", "tracking"},
		"source:kubelet":                       {"routing", "staging", "tracking"},
		"source:exact":                         {"analytics", "billing", "production"},
		"source:unknown":                       {odd, sample.MarkupName, "launch"},
		"source:uncollected":                   {odd, "launch"},
		"namespace:Frontend":                   {"production", "staging"},
		"namespace:train*":                     {"production"},
		"namespace:%":                          {},
		"namespace:removed":                    {},
		"namespace:leftover":                   {},
		"namespace:tnt-ml--frontend":           {},
		"org:acme -namespace:* -status:unhea*": {"preview"},
	} {
		assert.ElementsMatch(t, want, s.search(query), query)
	}
}

func TestAMistakeInASearchIsExplained(t *testing.T) {
	t.Parallel()
	s := serve(t, &sample.Fleet{})
	for query, want := range map[string]string{
		"colour:red":                "org:, region:, seed:, version:, status:, error:, source:, namespace:",
		"-colour:":                  "is not a field",
		`"never closed`:             "quote is not closed",
		"org: acme":                 "org: needs a value",
		"status:broken":             "error, lost, unhealthy",
		"source:guess":              "kubelet",
		"version:<latest":           "such as 1.33",
		"version:1.99999999999":     "such as 1.33",
		"a\x00b":                    "NUL",
		strings.Repeat("a", 1001):   "longer than",
		strings.Repeat("word ", 21): "more than 20 words",
	} {
		_, err := s.api.ListClusters(t.Context(), connect.NewRequest(&fleetv1.ListClustersRequest{Query: &query}))
		require.ErrorContains(t, err, want)
		assert.Equal(t, connect.CodeInvalidArgument, connect.CodeOf(err), query)
	}
}

func TestANamespaceIsFoundByItsNamesOnTheCluster(t *testing.T) {
	t.Parallel()
	fleet := &sample.Fleet{}
	acme := fleet.Organization("acme", "")
	for i, project := range []string{"webshop", "customer-portal", "ml", "2fa", "a--b", "Größe", "---"} {
		fleet.Cluster(acme, &hostdb.Cluster{Name: fmt.Sprint(i), Projects: []*hostdb.Project{sample.Project(project, "web", "x--y-z")}}, nil, nil)
	}
	s := serve(t, fleet)
	for _, cluster := range acme.Clusters {
		for _, namespace := range s.cluster(cluster.ID).GetProjects()[0].GetNamespaces() {
			for _, name := range []string{namespace.GetNameOnCluster(), namespace.GetHashedNameOnCluster()} {
				assert.Equal(t, []string{cluster.Name}, s.search("namespace:"+name), name)
			}
		}
	}
}

func TestAnOddVersionBreaksNoSearch(t *testing.T) {
	t.Parallel()
	fleet := &sample.Fleet{}
	acme := fleet.Organization("acme", "")
	for _, version := range []string{"v1.33.2", "1.34.0-rc.1", "latest", "1..2", "99999999999.1"} {
		fleet.Cluster(acme, &hostdb.Cluster{Name: version}, &sample.Shoot{Version: version}, nil)
	}
	assert.Equal(t, []string{"1.34.0-rc.1", "v1.33.2"}, serve(t, fleet).search("version:>=1.33 version:<2"))
}
