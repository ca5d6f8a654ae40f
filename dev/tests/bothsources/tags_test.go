package bothsources

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/history"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func (s *site) label(name string, own labels.Set) {
	s.edit(name, func(shoot *gardener.Shoot) { maps.Copy(shoot.Labels, own) })
}

func (s *site) bill(organization, costObject string) {
	s.EditProject("garden-"+organization, func(project *gardener.Project) {
		project.Spec.Owner = &rbacv1.Subject{Kind: "User", Name: "ops@" + organization + ".example"}
		project.Labels = labels.Merge(project.Labels, labels.Set{"team": organization})
		project.Annotations = map[string]string{"billing.gardener.cloud/costObject": costObject}
	})
}

func (s *site) groups(by, query string) (lines []string) {
	s.t.Helper()
	response, err := s.api.GroupClusters(s.t.Context(), connect.NewRequest(&fleetv1.GroupClustersRequest{By: &by, Query: &query}))
	require.NoError(s.t, err)
	var all string
	for _, group := range response.Msg.GetGroups() {
		names, _ := s.list(&fleetv1.ListClustersRequest{Query: group.Query})
		assert.Len(s.t, names, int(group.GetClusters()), group.GetQuery())
		all += names
		lines = append(lines, fmt.Sprintf("%s: %s %d", group.GetValue(), names, group.GetNodes()))
	}
	whole, _ := s.list(&fleetv1.ListClustersRequest{Query: &query})
	assert.ElementsMatch(s.t, []byte(whole), []byte(all), "the groups add up to the list")
	return lines
}

func TestLabelsAndContactsFindAndGroupClusters(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.bill("acme", "=CC 1")
		s.label("a", labels.Set{"team": "Shop", "example.com/tier": "gold"})
		s.label("b", labels.Set{"team": "shop", "bare": ""})
		s.edit("c", func(shoot *gardener.Shoot) {
			shoot.Spec.Provider.Type = "gcp"
			shoot.Spec.ControlPlane = &gardener.ControlPlane{HighAvailability: &gardener.HighAvailability{FailureTolerance: gardener.FailureTolerance{Type: "zone"}}}
		})
		s.change("e", func(shoot *landscape.Shoot) { shoot.Version, shoot.Region, shoot.Seed = "1.32.1", "us", "far" })
		s.once()

		a := s.cluster("a").GetCluster()
		assert.Subset(t, a.GetLabels(), map[string]string{"team": "Shop", "example.com/tier": "gold"})
		assert.Equal(t, []string{"aws", "none", "ops@acme.example", "=CC 1"}, []string{a.GetProvider(), a.GetHighAvailability(), a.GetContact(), a.GetCostObject()})
		assert.Equal(t, []string{"gcp", "zone", "ops@acme.example", "'=CC 1"}, s.cells("/clusters.csv", "c", "provider", "high_availability", "contact", "cost_object"))
		assert.Contains(t, s.cells("/clusters.csv", "d", "labels")[0], "team=acme")
		assert.Nil(t, s.cluster("e").GetCluster().Contact)
		assert.Regexp(t, `(?s)ops@acme.example.*>example.com/tier=gold<`, s.page("/clusters/"+s.id("a")))

		s.finds(map[string]string{
			"provider:gcp": "c", "-provider:aws": "c", "label:team": "abcd", "-label:team": "e", "label:team=shop": "ab", `label:"team=Shop"`: "a",
			"label:team=acme": "cd", "label:example.com/*": "a", "label:team=s*": "ab", `label:"bare="`: "b", "label:team=sho": "", "label:tier": "",
		})
		for _, slip := range []string{"label:team!=shop", "label:team==shop", "label:a=1,b=2", "label:=shop", `label:"a b"`, "label:team>1", "label:team= shop"} {
			s.get(http.StatusBadRequest, "/clusters.csv?query="+url.QueryEscape(slip))
		}

		assert.Equal(t, []string{"acme: cd 4", "Shop: a 2", "shop: b 2", ": e 2"}, s.groups("label:team", ""))
		assert.Equal(t, []string{": abcde 10"}, s.groups("label:bare", ""))
		assert.Equal(t, []string{"aws: e 2", "gcp: c 2"}, s.groups("provider", "org:zeta OR provider:gcp"))
		assert.Equal(t, []string{"acme: abcd 8", "zeta: e 2"}, s.groups("organization", ""))
		assert.Equal(t, []string{"1.33.4: abcd 8", "1.32.1: e 2"}, s.groups("version", ""))
		assert.Equal(t, []string{"seed-1: abcd 8", "far: e 2"}, s.groups("seed", ""))
		assert.Equal(t, []string{": abcde 10"}, s.groups("purpose", ""))
		assert.NotEmpty(t, s.groups("region", ""))
		assert.Contains(t, s.page("/clusters?by=provider"), `href="/platform/clusters?query=provider%3Agcp">gcp<`)
		assert.Contains(t, s.page("/clusters?by=label:Team"), "Did you mean &#39;team&#39;?")
		for _, by := range []string{"colour", "label:", "label:a'b"} {
			s.get(http.StatusBadRequest, "/clusters?by="+url.QueryEscape(by))
		}
	})
}

func TestAClusterWithTooManyLabelsKeepsItsOwnAndSaysSo(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.bill("acme", "")
		s.withoutNodes("a", 2)
		many := labels.Set{}
		for i := range 200 {
			many[fmt.Sprintf("k%03d", i)] = "v"
		}
		s.label("a", many)
		s.once()
		a := s.cluster("a").GetCluster()
		assert.Len(t, a.GetLabels(), 64)
		assert.True(t, a.GetLabelsIncomplete())
		names, unsearched := s.list(&fleetv1.ListClustersRequest{Query: new("label:k199")})
		assert.Empty(t, names)
		assert.EqualValues(t, 1, unsearched)
		for _, path := range []string{"/clusters?by=label:team", "/usage?by=label:team&month=" + lastMonth().Start.Format(history.MonthLayout)} {
			assert.Regexp(t, "of 1 (cluster|Shoot) is unknown", s.page(path), path)
		}
	})
}

func TestEachNumberOfAFilteredGroupLinksToItsOwnClusters(t *testing.T) {
	s := newSite(t, "gardener")
	s.change("a", func(shoot *landscape.Shoot) { shoot.Health, shoot.UnhealthySince = "unhealthy", time.Now() })
	s.change("b", func(shoot *landscape.Shoot) { shoot.Fault = landscape.Unavailable })
	s.once()
	for _, filter := range []string{"needs_attention", "collection_failing"} {
		_, table, _ := strings.Cut(s.page("/clusters?by=provider&filter="+filter), "<tbody>")
		table, _, _ = strings.Cut(table, "</table>")
		counts := regexp.MustCompile(`href="/platform/clusters(\?[^"#]*)">(\d+)<`).FindAllStringSubmatch(table, -1)
		require.NotEmpty(t, counts)
		for _, count := range counts {
			assert.Equal(t, count[2], strconv.Itoa(len(s.csv("/clusters.csv"+html.UnescapeString(count[1])))-1), count[1])
		}
	}
}

func TestAClusterKeepsItsCostObjectWhileItsProjectIsUnknown(t *testing.T) {
	s := newSite(t, "fundament")
	s.bill("acme", "CC-1")
	once := func() {
		result := process.Exec(t, "collector", s.env(process.Env{"GARDEN_NAMESPACES": "garden-acme,garden-zeta"}), "once")
		require.Zero(t, result.ExitCode, result.Stderr)
	}
	once()
	s.EditProject("garden-acme", func(project *gardener.Project) { project.Labels = nil })
	for _, step := range []string{"one", "two"} {
		s.label("a", labels.Set{"step": step})
		once()
		a := s.cluster("a").GetCluster()
		assert.Equal(t, []string{step, "CC-1"}, []string{a.GetLabels()["step"], a.GetCostObject()})
	}
}

func TestAMonthIsBilledByTheValuesThatItEndedWith(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		month := lastMonth().Start.Format(history.MonthLayout)
		last := "/usage.csv?month=" + month
		s.withoutNodes("a", 10)
		s.withoutNodes("b", 5)
		s.withoutNodes("e", 2)
		s.bill("acme", "old")
		s.label("b", labels.Set{"team": "shop"})
		s.once()

		// The month has ended, but is not final yet.
		s.bill("acme", "new")
		s.label("b", labels.Set{"team": "maps"})
		s.once()
		s.history(0, twoMonths)
		s.Remove(s.shoots["b"])
		if s.fundament() {
			s.exec("UPDATE tenant.clusters SET deleted = now() WHERE id = $1", "b")
		}
		s.bill("acme", "newest")
		s.change("a", func(shoot *landscape.Shoot) { shoot.Seed = "other" })
		s.once()

		assert.Equal(t, []string{"old", ""}, s.column(last, "cost_object"))
		assert.Equal(t, []string{"old", "old", ""}, s.column(last+"&by=cluster", "cost_object"))
		assert.Equal(t, []string{"", "old"}, s.column(last+"&by=cost_object", "cost_object"))
		assert.Equal(t, []string{"2", "15"}, s.column(last+"&by=cost_object", "measured_hours"))
		assert.Equal(t, []string{"", "acme", "shop"}, s.column(last+"&by=label:team", "value"))
		assert.Equal(t, []string{"5"}, s.column(last+"&query=label:team%3Dshop", "measured_hours"))
		assert.Empty(t, s.column(last+"&query=label:team%3Dmaps", "measured_hours"))
		assert.Equal(t, []string{"b"}, s.column("/usage.csv?by=cluster&query=label:team%3Dmaps", "cluster_name"))
		assert.Contains(t, s.page("/usage?month="+month+"&by=cost_object"), ">old<")
		assert.Regexp(t, "former settings.* of 1 (cluster|Shoot)", s.page("/usage?month="+month+"&query=version:1.33"))

		assert.Equal(t, []string{"a", "b", "e"}, s.column(last+"&by=cluster&query=seed:seed-1", "cluster_name"), "the seed is that of the time")
		assert.Empty(t, s.column(last+"&query=seed:other", "measured_hours"))
		assert.Equal(t, []string{"a"}, s.column("/events.csv?kind=seed&query=seed:seed-1", "cluster_name"))
		for query, canChange := range map[string]string{"seed:seed-1 provider:aws acme": "false", "acme 1.33": "true", "acme -check:etcd_size": "true", "acme running": "true"} {
			assert.Equal(t, []string{canChange}, s.column(last+"&query="+url.QueryEscape(query), "can_change"), query)
		}

		both := "/usage.csv?by=cost_object&start=" + lastMonth().Start.Format(time.DateOnly) + "&end=" + lastMonth().End.AddDate(0, 1, 0).Format(time.DateOnly)
		assert.Equal(t, []string{"15"}, s.cells(both, "old", "measured_hours"), "each month goes to its own")
		if time.Since(lastMonth().End) > time.Hour {
			assert.Equal(t, []string{""}, s.cells(strings.Replace(both, "cost_object", "cluster", 1), "a", "cost_object"), "a row of both has neither")
		}
		fleetview, _ := s.command("bills")
		assert.Regexp(t, month+` +old `, fleetview("usage", "--month", month, "--by", "cost_object").Stdout)
		assert.Regexp(t, `(?s)"groups".*"value": "shop"`, fleetview("usage", "--month", month, "--by", "label:team", "-o", "json", "org:acme").Stdout)

		if s.fundament() {
			tenants := process.Serve(t, "organization-api", s.tenantEnv())
			assert.NotContains(t, protojson.Format(s.tenantsReport(tenants.URL, "acme", month)), "old")
		}
	})
}

func TestAMonthFromBeforeItsTagsWereSeenSaysSo(t *testing.T) {
	s := newSite(t, "gardener")
	s.createdAt("a", lastMonth().End.Add(-2*time.Hour))
	s.createdAt("e", lastMonth().End.Add(-2*time.Hour))
	s.bill("acme", "4711")
	s.once()
	const note = "first saw in a later month"
	last := "/usage?month=" + lastMonth().Start.Format(history.MonthLayout)
	for _, asked := range []string{"", "&by=cost_object", "&by=label:team", "&query=-label:team", "&query=provider:aws"} {
		assert.Contains(t, s.page(last+asked), note, asked)
	}
	assert.Contains(t, s.page(last+"&by=label:team&query=org:zeta"), "For 1 Shoot, ")
	assert.NotContains(t, s.page(last+"&query=org:zeta"), note, "it has no cost object")
	assert.NotContains(t, s.page("/usage?by=cost_object"), note)

	_, err := s.db.Admin.Exec(t.Context(), "UPDATE fleetview.cluster_tags SET first_seen = $1", lastMonth().End.Add(-time.Hour))
	require.NoError(t, err)
	assert.NotContains(t, s.page(last+"&by=cost_object"), note)
}

func TestASearchNarrowsUpgradesAndEvents(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.bill("acme", "")
		s.PutProfile("", "aws", landscape.Profile(
			[]gardener.ExpirableVersion{landscape.Version("1.33.4", inDays(5)), landscape.Version("1.33.5", time.Time{})},
			[]gardener.ExpirableVersion{landscape.Version("1.0.0", time.Time{})}))
		for _, name := range []string{"a", "b", "e"} {
			s.edit(name, func(shoot *gardener.Shoot) {
				landscape.UseProfile(shoot, "aws", "1.0.0")
				shoot.Labels["own"] = name
			})
		}
		s.once()
		assert.Equal(t, []string{"acme/b kubernetes 1.33.4>1.33.5 false"}, s.upgrades(&fleetv1.ListForcedUpgradesRequest{Query: new("label:own=b")}))
		assert.Equal(t, []string{"ops@acme.example", "ops@acme.example"}, s.column("/upgrades.csv?query=org:acme", "contact"))
		assert.Contains(t, s.page("/upgrades?query=label:owm"), "Did you mean")

		for _, name := range []string{"a", "b"} {
			s.change(name, func(shoot *landscape.Shoot) { shoot.Seed = "other" })
		}
		s.once()
		s.Remove(s.shoots["b"])
		if s.fundament() {
			s.exec("UPDATE tenant.clusters SET deleted = now() WHERE id = $1", "b")
		}
		s.once()
		assert.Equal(t, []string{"b seed seed-1>other"}, s.events(&fleetv1.ListEventsRequest{Kind: new("seed"), Query: new("label:own=b")}))
		assert.Equal(t, []string{"a"}, s.column("/events.csv?kind=seed&query=label:own%3Da", "cluster_name"))
		fleetview, _ := s.command("events")
		assert.Contains(t, fleetview("events", "org:nobody").Stderr, "No cluster matches")
		assert.NotZero(t, fleetview("upgrades", "colour:red").ExitCode)
	})
}

func TestASeedsRoomCountsAllItsShoots(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		require.NoError(t, s.Add(&landscape.Shoot{Namespace: "garden-others", Name: "theirs", Foreign: true}))
		s.change("a", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
		s.edit("b", func(shoot *gardener.Shoot) { shoot.Spec.SeedName = new("full") })
		for _, name := range []string{"full", "hidden", "new", "tainted", "unlimited"} {
			s.PutSeed(name, "eu-west")
		}
		s.EditSeeds(func(seed *gardener.Seed) {
			if limit, limited := map[string]string{"seed-1": "10", "full": "1"}[seed.Name]; limited {
				seed.Status.Allocatable = corev1.ResourceList{"shoots": resource.MustParse(limit)}
			}
			seed.Spec.Settings = &gardener.SeedSettings{Scheduling: &gardener.SeedSettingScheduling{Visible: seed.Name != "hidden"}}
			if seed.Name == "tainted" {
				seed.Spec.Taints = []gardener.SeedTaint{{Key: "seed.gardener.cloud/protected"}}
			}
			if seed.Name == "new" {
				seed.Status.LastOperation = nil
			}
			seed.Status.Gardener = &gardener.Gardener{Version: "v1.155.2"}
			seed.Status.KubernetesVersion = new("v1.34.1")
		})
		s.once()

		room := func(seed string) []string {
			return s.cells("/seeds.csv", seed, "allocatable_shoots", "free_shoots", "free_shoots_at_most", "takes_new_shoots")
		}
		// With Fundament, we see only the Shoots that have its label.
		assert.Equal(t, map[bool][]string{false: {"10", "4", "false", "true"}, true: {"10", "5", "true", "true"}}[s.fundament()], room("seed-1"))
		assert.Equal(t, []string{"1", "0", "false", "false"}, room("full"))
		assert.Equal(t, []string{"", "", "false", "false"}, room("hidden"))
		assert.Equal(t, []string{"", "", "false", "false"}, room("tainted"))
		assert.Equal(t, []string{"", "", "false", "false"}, room("new"))
		assert.Equal(t, []string{"", "", "false", "true"}, room("unlimited"))
		assert.Regexp(t, `(?s)It is full.*v1.155.2<small>Kubernetes 1.34.1`, s.page("/seeds"))
	})
}
