package bothsources

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// upgrades reads all pages, one upgrade to each.
func (s *site) upgrades(request *fleetv1.ListForcedUpgradesRequest) (lines []string) {
	s.t.Helper()
	for request.PageSize = new(int32(1)); ; {
		response, err := s.api.ListForcedUpgrades(s.t.Context(), connect.NewRequest(request))
		require.NoError(s.t, err)
		for _, u := range response.Msg.GetUpgrades() {
			lines = append(lines, fmt.Sprintf("%s/%s %s %s>%s %t", u.GetOrganizationName(), u.GetClusterName(), u.GetComponent(), u.GetFromVersion(), u.GetToVersion(), u.GetMinorUpgrade()))
		}
		if request.PageToken = response.Msg.NextPageToken; request.PageToken == nil {
			return lines
		}
	}
}

func inDays(days int) time.Time { return time.Now().UTC().AddDate(0, 0, days).Truncate(24 * time.Hour) }

func (s *site) putProfile(namespace string, days int) {
	version := landscape.Version
	s.PutProfile(namespace, "aws", landscape.Profile(
		[]gardener.ExpirableVersion{version("1.33.4", inDays(days)), version("1.34.1", time.Time{})},
		[]gardener.ExpirableVersion{version("1.0.0", inDays(100)), version("1.0.1", time.Time{})}))
}

func TestForcedUpgradesFollowTheProfiles(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		s.putProfile("", 10)
		s.putProfile("garden-zeta", 40)
		s.edit("a", func(shoot *gardener.Shoot) { landscape.UseProfile(shoot, "aws", "1.0.0") })
		s.edit("b", func(shoot *gardener.Shoot) { landscape.UseProfile(shoot, "gone", "1.0.0") })
		s.edit("e", func(shoot *gardener.Shoot) {
			landscape.UseProfile(shoot, "aws", "1.0.1")
			shoot.Spec.CloudProfile.Kind = "NamespacedCloudProfile"
		})
		collector := s.run()
		s.await("expires:<90d", "ae")

		const a, b, e = "acme/a kubernetes 1.33.4>1.34.1 true", "acme/b kubernetes 1.33.4> false", "zeta/e kubernetes 1.33.4>1.34.1 true"
		assert.Equal(t, []string{a, e, b}, s.upgrades(&fleetv1.ListForcedUpgradesRequest{}))
		assert.Equal(t, []string{a, b}, s.upgrades(&fleetv1.ListForcedUpgradesRequest{WithinDays: new(int32(30))}))
		assert.Equal(t, []string{a, "acme/a machine-image 1.0.0>1.0.1 false", b},
			s.upgrades(&fleetv1.ListForcedUpgradesRequest{WithinDays: new(int32(120)), OrganizationId: s.owners["acme"].String()}))
		own := s.cluster("a").GetForcedUpgrades()
		require.Len(t, own, 2)
		assert.Equal(t, []time.Time{inDays(10), inDays(10).Add(22 * time.Hour), inDays(10).Add(22*time.Hour + 45*time.Minute)},
			[]time.Time{own[0].GetExpires().AsTime(), own[0].GetWindowStart().AsTime(), own[0].GetWindowEnd().AsTime()})
		assert.Nil(t, own[0].Pool)
		assert.Equal(t, map[bool]string{true: "general", false: "genee16d"}[s.fundament()], own[1].GetPool())

		s.finds(map[string]string{"expires:<30d": "a", "expires:>30d": "e", "expires:<5d": "", "expires:unknown": "b"})
		count := s.summary().GetForcedUpgrades()
		assert.Equal(t, []int32{1, 1, 1}, []int32{count.GetClusters(), count.GetClustersMinor(), count.GetClustersUnpredictable()})
		assert.Contains(t, s.page(""), "≥1")
		assert.Contains(t, s.page("/clusters/"+s.id("a")), inDays(10).Format("2 Jan 2006"))
		assert.Contains(t, s.page("/upgrades"), "/platform/upgrades.csv?organization_id="+s.owners["zeta"].String())
		file := s.page("/upgrades.csv?organization_id=" + s.owners["zeta"].String())
		assert.Equal(t, 2, strings.Count(file, "\n"))
		assert.Contains(t, file, ",e,zeta,,kubernetes,,1.33.4,1.34.1,"+inDays(40).Format(time.RFC3339))
		for _, slip := range []string{"?within_days=soon", "?within_days=-1", ".csv?within_days=99999"} {
			s.get(http.StatusBadRequest, "/upgrades"+slip)
		}
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			gauges := testfleet.Metrics(c, collector)
			assert.Equal(c, []float64{1, 1}, []float64{gauges["fleetview_fleet_forced_minor_upgrade_clusters"], gauges["fleetview_fleet_unpredictable_upgrade_clusters"]})
		}, testfleet.WaitTimeout, 100*time.Millisecond)

		s.putProfile("garden-zeta", 20)
		s.change("a", func(shoot *landscape.Shoot) { shoot.Version = "1.34.1" })
		s.await("expires:<30d", "e")
	})
}

func TestEveryStepIsARow(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		// Only within_days reaches so far ahead, unless a month is given.
		month := history.Month.Floor(time.Now()).AddDate(0, 5, 0)
		on := func(day int) time.Time { return month.AddDate(0, 0, day-1) }
		version := landscape.Version
		s.PutProfile("", "aws", landscape.Profile([]gardener.ExpirableVersion{
			version("1.33.4", on(5)), version("1.33.5", on(12)), version("1.34.1", on(20)),
			// This one expires in the month, and its window is in the next.
			version("1.35.0", month.AddDate(0, 1, 0).Add(-time.Minute)), version("1.36.0", time.Time{}),
		}, []gardener.ExpirableVersion{version("1.0.0", time.Time{})}))
		for _, name := range []string{"a", "e"} {
			s.edit(name, func(shoot *gardener.Shoot) { landscape.UseProfile(shoot, "aws", "1.0.0") })
		}
		s.once()

		const patch, first, second, third = "zeta/e kubernetes 1.33.4>1.33.5 false", "zeta/e kubernetes 1.33.5>1.34.1 true",
			"zeta/e kubernetes 1.34.1>1.35.0 true", "zeta/e kubernetes 1.35.0>1.36.0 true"
		zeta, this := s.owners["zeta"].String(), month.Format("2006-01")
		assert.Empty(t, s.upgrades(&fleetv1.ListForcedUpgradesRequest{}))
		assert.Equal(t, []string{patch, first, second, third}, s.upgrades(&fleetv1.ListForcedUpgradesRequest{OrganizationId: zeta, WithinDays: new(int32(365))}))
		assert.Equal(t, []string{first, second}, s.upgrades(&fleetv1.ListForcedUpgradesRequest{OrganizationId: zeta, Month: &this, Minor: new(true)}))
		assert.Equal(t, []string{patch}, s.upgrades(&fleetv1.ListForcedUpgradesRequest{OrganizationId: zeta, Month: &this, Minor: new(false)}))
		assert.Equal(t, []string{third}, s.upgrades(&fleetv1.ListForcedUpgradesRequest{OrganizationId: zeta, Month: new(on(40).Format("2006-01"))}))
		require.Len(t, s.cluster("e").GetForcedUpgrades(), 1)
		assert.Len(t, s.cluster("e").GetForcedUpgrades()[0].GetLater(), 3)

		assert.Equal(t, 1+4, strings.Count(s.page("/upgrades.csv?minor=true&month="+this), "\n"))
		page := s.page("/upgrades?minor=true&month=" + this)
		assert.Contains(t, page, ">4 upgrades<")
		assert.Contains(t, page, "/platform/upgrades.csv?minor=true&amp;month="+this+"&amp;organization_id="+zeta)
		for _, slip := range []string{"?month=soon", "?month=2020-01", "?month=9999-01", ".csv?minor=yes", ".csv?month="} {
			s.get(http.StatusBadRequest, "/upgrades"+slip)
		}
	})
}

func TestAStepThatMustFailIsNoAllClearForLaterMonths(t *testing.T) {
	s := newSite(t, "gardener")
	month := history.Month.Floor(time.Now()).AddDate(0, 2, 0)
	s.PutProfile("", "aws", landscape.Profile(
		[]gardener.ExpirableVersion{landscape.Version("1.33.4", month.AddDate(0, 0, 5))}, []gardener.ExpirableVersion{landscape.Version("1.0.0", time.Time{})}))
	s.edit("e", func(shoot *gardener.Shoot) { landscape.UseProfile(shoot, "aws", "1.0.0") })
	s.once()
	for later, rows := range map[int]int{-1: 0, 0: 1, 3: 1} {
		for _, minor := range []bool{false, true} {
			assert.Len(t, s.upgrades(&fleetv1.ListForcedUpgradesRequest{Month: new(month.AddDate(0, later, 0).Format("2006-01")), Minor: &minor}), rows, later)
		}
	}
}

func TestWithoutTheNewRightsAllElseWorksAndThePagesSayWhatIsMissing(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		assert.Nil(t, s.summary().GetForcedUpgrades())
		assert.Contains(t, s.page("/upgrades"), "Forced upgrades are unknown")

		s.Garden.SetFault(landscape.GardenOfFirstRelease)
		s.edit("a", fails("ERR_INFRA_QUOTA_EXCEEDED", "no cores", 0))
		s.once()
		s.finds(map[string]string{"owner:tenant": "a", "kubelet:1.33": "abcde", "expires:unknown": "abcde"})
		for _, path := range []string{"", "/seeds", "/upgrades", "/clusters/" + s.id("a")} {
			assert.Contains(t, s.page(path), "The collector may not list and watch seeds", path)
		}
		assert.Contains(t, s.cluster("a").GetForcedUpgrades()[0].GetObstacle(), "may not read its profile")
		doctor := process.Exec(t, "collector", s.env(nil), "doctor")
		assert.Zero(t, doctor.ExitCode, doctor.Stdout)
		assert.Regexp(t, "warn .*may not: list seeds; .*watch namespacedcloudprofiles", doctor.Stdout)

		s.Garden.SetFault(landscape.GardenWorks)
		s.once()
		assert.Empty(t, s.summary().GetGardenGaps())
		assert.Contains(t, s.page("/upgrades"), "Gardener will force nothing")
	})
}
