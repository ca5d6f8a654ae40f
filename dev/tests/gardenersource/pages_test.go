package gardenersource

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
	"github.com/fleetview-dev/fleetview/proto/platform/v1/platformv1connect"
)

const noMessage = "?encoding=json&message=%7B%7D"

var (
	link       = regexp.MustCompile(`href="(/platform[^"#]*)`)
	value      = regexp.MustCompile(`=[^&]*`)
	fundaments = regexp.MustCompile(`(?i).{0,40}(fundament|dcim|console|drift|finding|requested\b|alias|cluster-id|organization-id|in the database|outbox|last reconcile|reconcile (saw|has|heartbeat)).{0,40}`)
)

// crawl returns the pages that links lead to, by their paths. Of a page's variants, it takes one for each set of parameters.
func crawl(t *testing.T, site string) map[string]string {
	t.Helper()
	pages, seen := map[string]string{}, map[string]bool{}
	for queue := []string{"/platform"}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if variant := value.ReplaceAllString(path, ""); !seen[variant] && !strings.Contains(path, ".cs") {
			seen[variant] = true
			pages[path] = get(t, http.StatusOK, site+path)
			for _, found := range link.FindAllStringSubmatch(pages[path], -1) {
				queue = append(queue, html.UnescapeString(found[1]))
			}
		}
	}
	return pages
}

func TestNoPageSpeaksOfFundament(t *testing.T) {
	s := newSite(t)
	staff := s.staffAPI()
	check := func() map[string]string {
		pages := crawl(t, staff)
		for path, page := range pages {
			assert.Empty(t, fundaments.FindAllString(page, -1), path)
		}
		return pages
	}
	check()

	var shoots []*landscape.Shoot
	for name, change := range map[string]func(*landscape.Shoot){
		"healthy":    func(*landscape.Shoot) {},
		"stock":      func(s *landscape.Shoot) { s.TenantMetrics = landscape.Absent },
		"failed":     func(s *landscape.Shoot) { s.Failure = "<b>quota</b> exceeded" },
		"unhealthy":  func(s *landscape.Shoot) { s.Health, s.UnhealthySince = "unhealthy", time.Now().Add(-time.Hour) },
		"asleep":     func(s *landscape.Shoot) { s.Hibernated = true },
		"new":        func(s *landscape.Shoot) { s.Creating = true },
		"testing":    func(s *landscape.Shoot) { s.Testing, s.NoSecret = true, true },
		"workerless": func(s *landscape.Shoot) { s.Workerless, s.Workers = true, nil },
		"no-secret":  func(s *landscape.Shoot) { s.NoSecret = true },
	} {
		shoots = append(shoots, shoot("acme", name, "shop"))
		change(shoots[len(shoots)-1])
	}
	require.NoError(t, s.Add(shoots...))
	s.PutProject("empty", "garden-empty", nil)
	run(t, 3, s.env(collector), "once")
	require.NoError(t, s.db.Exec(t.Context(), "UPDATE fleetview.cluster_snapshots SET last_error_kind = 'no_shoot' WHERE last_error IS NOT NULL"))
	pages := check()
	assert.NotRegexp(t, "overdue|No collector", pages["/platform"])
	for _, shoot := range shoots {
		page := pages["/platform/clusters/"+shoot.UID()]
		assert.Contains(t, page, html.EscapeString(shoot.Failure), shoot.Name)
		assert.Contains(t, page, "1.33.4", shoot.Name)
	}
	require.NoError(t, s.db.Exec(t.Context(), "UPDATE fleetview.worker_heartbeats SET beat = beat - interval '1 day'"))
	assert.Contains(t, check()["/platform"], "No collector is running")
	get(t, http.StatusNotFound, staff+"/platform/drift")
}

func TestASumOfNamespacesSaysWhatItLacks(t *testing.T) {
	s := newSite(t, shoot("acme", "web", "shop", "kube-system"), stock("acme", "old"), stock("zoo", "cage"))
	s.once()
	staff := s.staffAPI()
	type sum struct{ Namespaces, ClustersNamespacesUnknown *int }
	var answer struct {
		Summary       sum
		Organizations []sum
	}
	for _, method := range []string{fleetv1connect.FleetServiceGetFleetSummaryProcedure, fleetv1connect.FleetServiceListOrganizationsProcedure} {
		require.NoError(t, json.Unmarshal([]byte(get(t, http.StatusOK, staff+method+noMessage)), &answer))
	}
	assert.Equal(t, sum{new(2), new(2)}, answer.Summary)
	assert.Equal(t, []sum{{new(2), new(1)}, {nil, new(1)}}, answer.Organizations)
	assert.Contains(t, get(t, http.StatusOK, staff+"/platform/organizations"), "≥2")
}

func TestASleepingClustersNamespacesAreUnknown(t *testing.T) {
	web := shoot("acme", "web", "shop")
	s := newSite(t, web, shoot("acme", "api", "one", "two"))
	s.once()
	s.Update(web, func(web *landscape.Shoot) { web.Hibernated = true })
	s.once()
	staff := s.staffAPI()
	assert.Contains(t, get(t, http.StatusOK, staff+"/platform/organizations"), "≥2")
	var answer struct{ Clusters []struct{ Namespaces *int } }
	require.NoError(t, json.Unmarshal([]byte(get(t, http.StatusOK, staff+fleetv1connect.FleetServiceListClustersProcedure+noMessage)), &answer))
	assert.Equal(t, []struct{ Namespaces *int }{{new(2)}, {nil}}, answer.Clusters)
}

func TestASearchByNamespaceSaysWhereItCouldNotLook(t *testing.T) {
	s := newSite(t, shoot("acme", "web", "shop"), stock("acme", "old"), stock("zoo", "cage"), shoot("zoo", "summed", "lions", "not a name"))
	s.once()
	staff := s.staffAPI()
	for query, want := range map[string]int{"namespace:hidden": 3, "-namespace:shop": 3, "namespace:shop org:acme": 1, "web namespace:shop": 0, "org:zoo": 0} {
		var answer struct{ ClustersNamespacesUnsearched int }
		message := url.QueryEscape(fmt.Sprintf(`{"query": %q}`, query))
		body := get(t, http.StatusOK, staff+fleetv1connect.FleetServiceListClustersProcedure+"?encoding=json&message="+message)
		require.NoError(t, json.Unmarshal([]byte(body), &answer))
		assert.Equal(t, want, answer.ClustersNamespacesUnsearched, query)

		page := get(t, http.StatusOK, staff+"/platform/clusters?query="+url.QueryEscape(query))
		assert.Equal(t, want > 0, strings.Contains(page, fmt.Sprintf("The namespaces of %d Shoot", want)), query)
		assert.NotContains(t, page, "No Shoot matches", query)
		_, header := getWithHeader(t, http.StatusOK, staff+"/platform/clusters.csv?query="+url.QueryEscape(query))
		assert.Equal(t, strconv.Itoa(want), cmp.Or(header.Get("Fleetview-Clusters-Namespaces-Unsearched"), "0"), query)
	}
}

func TestThePublicOverview(t *testing.T) {
	s := newSite(t, shoot("acme", "web", "shop"), stock("acme", "old"), shoot("zoo", "cage", "lions"), shoot("private", "secret", "hidden"))
	// Each look is a new process, which has nothing in its cache.
	overview := func(status int) string {
		public := process.Serve(t, "platform-public-api", s.env(database.LoginPublicAPI)).URL
		assert.NotRegexp(t, "private|secret|Fundament", get(t, status, public+"/platform"))
		return get(t, status, public+platformv1connect.OverviewServiceGetPlatformOverviewProcedure+noMessage)
	}
	assert.Contains(t, overview(http.StatusServiceUnavailable), "unavailable", "before the first sync")

	run(t, 0, s.env(collector, process.Env{"CATALOG_INTERVAL": "1h"}), "once")
	admin := s.env(administrator, process.Env{"GARDENER_KUBECONFIG": ""})
	assert.Contains(t, run(t, 0, admin, "listing"), "0 of 3 organizations")
	run(t, 0, admin, "listing", "acme", "on")
	run(t, 0, admin, "listing", landscape.ProjectUID("zoo").String(), "on")
	assert.Contains(t, run(t, 1, s.env(collector), "listing", "private", "on"), "administrator")
	var answer struct{ Organizations json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(overview(http.StatusOK)), &answer))
	assert.JSONEq(t, `[
		{"name": "acme", "alias": "", "clusters": 2, "projects": 2, "namespaces": 1, "namespacesIncomplete": true},
		{"name": "zoo", "alias": "", "clusters": 1, "projects": 1, "namespaces": 1}]`, string(answer.Organizations))

	require.NoError(t, s.db.Exec(t.Context(), `
		UPDATE fleetview.cluster_snapshots SET observed = observed - interval '1 day';
		UPDATE fleetview.clusters SET up_since = up_since - interval '1 day'`))
	assert.NotContains(t, overview(http.StatusOK), `"namespaces":`, "an old count is not passed off as today's")

	run(t, 0, admin, "listing", "zoo", "off")
	assert.NotContains(t, overview(http.StatusOK), "zoo", "an opt-out waits for no sync")
	require.NoError(t, s.db.Exec(t.Context(), "UPDATE fleetview.worker_heartbeats SET beat = now() - interval '4 hours' WHERE name = 'catalog'"))
	assert.NotContains(t, overview(http.StatusServiceUnavailable), "acme")
}
