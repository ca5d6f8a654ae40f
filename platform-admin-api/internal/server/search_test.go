package server_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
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
		`o'clock \ ";" $1`:                     {},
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
		"version:1.33.1*":                      {"analytics", "staging"},
		"org:acme version:1.3*":                {"analytics", "production", "staging", "weekend"},
		"namespace:tnt-ml--*":                  {"production"},
		"project:webshop":                      {"production", "staging"},
		`project:"web shop"`:                   {"production"},
		"pool:r5.2xlarge":                      {"production"},
		"is:stale error:Unreachable":           {"routing", "tracking"},

		// What the pages and the commands show.
		"globex/edge":          {"edge"},
		"prod*":                {"production"},
		"duct*":                {},
		"Acme Corporation ing": {"staging"},
		"org:“Acme Corporation” –ing –ee –prev": {"analytics", "production"},
		`error:"Untrusted certificate"`:         {"billing"},
		"Untrusted certificate":                 {"billing"},
		`cause:"Shoot lost"`:                    {"edge"},
		"globex Running, stale":                 {"routing", "tracking"},
		"Hibernated":                            {"weekend"},
		"org:acme seed:unknown":                 {"preview"},
		"gcp-us1":                               {"routing", "tracking"},
		"eu-west-2":                             {"analytics"},
		"1.34.1":                                {"billing"},
		sample.FormulaName:                      {odd, sample.MarkupName},
		sample.MarkupName:                       {odd, sample.MarkupName},
	} {
		assert.ElementsMatch(t, want, s.search(query), query)
	}
}

// The expected list is put together in Go, from the lists of the single words.
func TestORBracketsAndMinusCombineListsAsSetsDo(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	words := []string{"org:acme", "seed:gcp-*", "ing", "status:running", "source:exact", "region:eu-west"}
	lists := map[string][]string{}
	for _, word := range words {
		lists[word] = s.search(word)
	}
	random := rand.New(rand.NewPCG(1, 2))
	var compose func(depth int) (string, func(name string) bool)
	compose = func(depth int) (string, func(name string) bool) {
		if depth == 0 {
			word := words[random.IntN(len(words))]
			return word, func(name string) bool { return slices.Contains(lists[word], name) }
		}
		left, inLeft := compose(depth - 1)
		right, inRight := compose(random.IntN(depth))
		switch random.IntN(3) {
		case 0:
			return "(" + left + " OR " + right + ")", func(name string) bool { return inLeft(name) || inRight(name) }
		case 1:
			return left + " " + right, func(name string) bool { return inLeft(name) && inRight(name) }
		}
		return "-(" + left + ")", func(name string) bool { return !inLeft(name) }
	}
	all := s.search("")
	for range 60 {
		query, matches := compose(3)
		want := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !matches(name) })
		assert.ElementsMatch(t, want, s.search(query), query)
	}
}

func TestANameThatChangesNothingGetsANote(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	for query, want := range map[string][]string{
		"-version:=1.33":                {"No cluster matches 'version:=1.33'. Did you mean -version:1.33?"},
		"-org:globx":                    {"No cluster matches 'org:globx'. Did you mean -org:globex?"},
		"ing (org:acme OR org:globx)":   {"No cluster matches 'org:globx'. Did you mean ing (org:acme OR org:globex)?"},
		"-(prodution OR seed:zzzzzzzz)": {"No cluster matches 'prodution'. Did you mean -production -seed:zzzzzzzz?", "No cluster matches 'seed:zzzzzzzz'."},

		"-org:globex -status:upgrading -error:timeout": nil,
		"version:1.29.0..1.29.4 OR version:1.33":       nil,
	} {
		response, err := s.api.ListClusters(t.Context(), connect.NewRequest(&fleetv1.ListClustersRequest{Query: &query}))
		require.NoError(t, err)
		assert.Equal(t, want, response.Msg.GetSearchNotes(), query)
		assert.Equal(t, want, s.fetch(s.client, "/platform/clusters.csv?query="+url.QueryEscape(query)).header["Fleetview-Search-Note"], query)
	}
	assert.Contains(t, s.get("/platform/clusters?query=-org:globx"), `Did you mean <a href="/platform/clusters?query=-org%3Aglobex"`)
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

func TestANameIsFoundThoughItReadsLikeSomethingElse(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	for name, query := range map[string]string{
		"upgrade-7.33": "7.33", "Industrie 4.0": "Industrie 4.0", "my cluster": "globex/my cluster", `The "Best" Co`: `The "Best" Co`,
		"test or prod": "test or prod", "ware (house)": "ware (house)",
	} {
		s.exec("UPDATE fleetview.clusters SET name = $2 WHERE id = $1", fleet.Find("edge").ID, name)
		assert.Equal(t, []string{name}, s.search(query), query)
	}
}

func TestAClusterIsFoundByItsShoot(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	s.exec("UPDATE fleetview.gardener_shoots SET namespace = 'garden-x1', name = 'y2' WHERE cluster_id = $1", fleet.Find("billing").ID)
	for _, query := range []string{"y2", "garden-x1", "garden-x1/y2", "shoot--x1--y2"} {
		assert.Equal(t, []string{"billing"}, s.search(query), query)
	}
	s.exec("UPDATE fleetview.gardener_shoots SET namespace = 'garden-x3', name = 'y4' WHERE contested AND facts ? 'hibernated'")
	assert.Equal(t, []string{"100%_Größe"}, s.search("garden-x3/y4"), "one of two that claim it")
}

func TestAnEmptyListNamesWhatEmptiedItAndTheNearestValue(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	empty := func(request *fleetv1.ListClustersRequest) string {
		response, err := s.api.ListClusters(t.Context(), connect.NewRequest(request))
		require.NoError(t, err, "%v %s", request, s.log)
		require.Empty(t, response.Msg.GetClusters())
		return strings.TrimSpace(response.Msg.GetEmptyReason() + " " + response.Msg.GetSuggestedQuery())
	}
	for query, want := range map[string]string{
		"status:running org:globx": "No cluster matches 'org:globx'. status:running org:globex",
		"region:eu-wset":           "No cluster matches 'region:eu-wset'. region:eu-west",
		"error:unreachabel":        "No cluster matches 'error:unreachabel'. error:unreachable",
		"seed:gcp":                 "No cluster matches 'seed:gcp'. seed:gcp-us1",
		"namespace:fronted":        "No cluster matches 'namespace:fronted'. namespace:frontend",
		"prodution":                "No cluster matches 'prodution'. production",
		"checkout":                 "No cluster matches 'checkout'. namespace:checkout",
		"“org:acme version:1.32”":  "No cluster matches '“org:acme version:1.32”'. org:acme version:1.32",
		"tenant-metrics":           "No cluster matches 'tenant-metrics'. source:tenant-metrics",
		"Unknown":                  "No cluster matches 'Unknown'. version:Unknown",
		"version:=1.34":            "No cluster matches 'version:=1.34'. version:1.34",
		"version:<1.20":            "No cluster matches 'version:<1.20'.",
		"error:timeout":            "No cluster matches 'error:timeout'.",
		"org:acme region:us-east":  "There are 5 clusters for 'org:acme', but none matches 'region:us-east'.",
	} {
		assert.Equal(t, want, empty(&fleetv1.ListClustersRequest{Query: &query}))
	}
	for _, field := range []string{"project", "pool", "code", "condition", "alert", "image", "kubelet", "cause"} {
		query := field + ":" + map[bool]string{true: "1.2", false: "ERR_NONE"}[field == "kubelet"]
		assert.Contains(t, empty(&fleetv1.ListClustersRequest{Query: &query}), "No cluster matches '"+query)
	}
	assert.Equal(t, "There is 1 cluster for 'production', but none matches the filter 'stale'.",
		empty(&fleetv1.ListClustersRequest{Query: new("production"), Filter: fleetv1.ClusterFilter_CLUSTER_FILTER_STALE.Enum()}))

	assert.Regexp(t, `No cluster matches .*org:globx.*\s+Did you mean <a href="/platform/clusters\?query=org%3Aglobex"`, s.get("/platform/clusters?query=org:globx"))
	assert.Equal(t, "No cluster matches 'org:globx'. Did you mean org:globex?", s.fetch(s.client, "/platform/clusters.csv?query=org:globx").header.Get("Fleetview-Empty-Reason"))
	assert.Contains(t, s.fetch(s.client, "/platform/organizations.csv?query=globx").header.Get("Fleetview-Empty-Reason"), "Did you mean globex?")
	assert.Contains(t, s.get("/platform/organizations?query=globx"), `Did you mean <a href="/platform/organizations?query=globex"`)
}

func TestASearchByVersionSaysHowManyItCouldNotCheck(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	for query, want := range map[string]int32{
		"org:acme version:<1.33.5": 1, "org:acme -version:1.33": 1, "org:acme version:=1.33.5": 1, "org:acme 1.33.5": 1,
		"org:acme": 0, "version:unknown": 0, "production version:1.33": 0,
	} {
		response, err := s.api.ListClusters(t.Context(), connect.NewRequest(&fleetv1.ListClustersRequest{Query: &query}))
		require.NoError(t, err)
		assert.Equal(t, &want, response.Msg.ClustersVersionUnknown, query)
		address := "?query=" + url.QueryEscape(query)
		assert.Equal(t, want > 0, s.fetch(s.client, "/platform/clusters.csv"+address).header.Get("Fleetview-Clusters-Version-Unknown") == "1", query)
		assert.Equal(t, want > 0, strings.Contains(s.get("/platform/clusters"+address), `href="/platform/clusters?query=org%3Aacme&#43;version%3Aunknown"`), query)
	}
}

func TestANamespaceIsFoundByItsNamesOnTheCluster(t *testing.T) {
	t.Parallel()
	fleet := &sample.Fleet{}
	acme := fleet.Organization("acme", "")
	for i, project := range []string{"webshop", "customer-portal", "ml", "2fa", "a--b", "Größe", "---"} {
		fleet.Cluster(acme, &fundamentdb.Cluster{Name: fmt.Sprint(i), Projects: []*fundamentdb.Project{sample.Project(project, "web", "x--y-z")}}, nil, nil)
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
		fleet.Cluster(acme, &fundamentdb.Cluster{Name: version}, &sample.Shoot{Version: version}, nil)
	}
	assert.Equal(t, []string{"1.34.0-rc.1", "v1.33.2"}, serve(t, fleet).search("version:>=1.33 version:<2"))
}
