package bothsources

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/history"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
	"github.com/fleetview-dev/fleetview/proto/organization/v1/organizationv1connect"
	usagev1 "github.com/fleetview-dev/fleetview/proto/usage/v1"
)

func (s *site) availability(start, end time.Time) *fleetv1.GetAvailabilityReportResponse {
	s.t.Helper()
	request := &fleetv1.GetAvailabilityReportRequest{Start: timestamppb.New(start), End: timestamppb.New(end)}
	response, err := s.api.GetAvailabilityReport(s.t.Context(), connect.NewRequest(request))
	require.NoError(s.t, err)
	return response.Msg
}

// kinds writes the minutes that were up, down, hibernated and unknown, and then the verdict or how many have each.
func kinds(a *usagev1.Availability) string {
	verdict := a.GetVerdict()
	if a.ClusterId == nil {
		verdict = fmt.Sprintf("%d met, %d missed, %d undecided", a.GetClustersMet(), a.GetClustersMissed(), a.GetClustersUndecided())
	}
	return fmt.Sprintf("%v/%v/%v/%v %s", a.GetUpMinutes(), a.GetDownMinutes(), a.GetHibernatedMinutes(), a.GetUnknownMinutes(), verdict)
}

func (p past) minutes() map[string]string {
	rows := map[string]string{}
	for _, row := range p.availability(p.start, p.end).GetClusters() {
		rows[row.GetClusterName()] = kinds(row)
	}
	return rows
}

// outages follows all pages, and writes times as minutes since the start.
func (p past) outages(request *fleetv1.ListOutagesRequest) (lines []string) {
	p.t.Helper()
	request.PageSize = new(int32(2))
	for {
		response, err := p.api.ListOutages(p.t.Context(), connect.NewRequest(request))
		require.NoError(p.t, err)
		for _, outage := range response.Msg.GetOutages() {
			lines = append(lines, p.outage(outage))
		}
		if response.Msg.GetNextPageToken() == "" {
			return lines
		}
		request.PageToken = response.Msg.NextPageToken
	}
}

func (p past) outage(o *usagev1.Outage) string {
	since := func(at *timestamppb.Timestamp) float64 { return at.AsTime().Sub(p.start).Minutes() }
	return strings.TrimSpace(fmt.Sprintf("%s %v-%v %d %s", o.GetClusterName(), since(o.GetStart()), since(o.GetEnd()), o.GetMinutes(), o.GetSeed()))
}

// fail takes pairs of minutes since the start.
func (p past) fail(name string, minutes ...int) {
	p.change(name, func(shoot *landscape.Shoot) {
		shoot.ProbeFails = nil
		for pair := range slices.Chunk(minutes, 2) {
			shoot.ProbeFails = append(shoot.ProbeFails, landscape.Span{Start: p.at(pair[0]), End: p.at(pair[1])})
		}
	})
}

func removeWorkers(shoot *landscape.Shoot) {
	shoot.Workerless = true
	shoot.Workers = nil
	shoot.Nodes = nil
}

func TestEachMinuteIsUpDownHibernatedOrUnknown(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		p.fail("b", 50, 75)
		s.change("c", func(shoot *landscape.Shoot) { shoot.Gap = landscape.Span{Start: p.at(100), End: p.at(103)} })
		s.change("d", removeWorkers)
		p.fail("d", 55, 70, 200, 201)
		s.change("e", func(shoot *landscape.Shoot) {
			shoot.Seed = "seed-2"
			shoot.ProbeFails = []landscape.Span{{}}
		})
		s.history(0, nil)

		require.Equal(t, map[string]string{
			"a": "240/0/0/0 met", "b": "215/25/0/0 missed", "c": "237/0/0/3 undecided", "d": "224/16/0/0 missed", "e": "0/0/0/240 undecided",
		}, p.minutes())
		report := s.availability(p.start, p.end)
		acme := "916/41/0/3 1 met, 2 missed, 1 undecided"
		zeta := "0/0/0/240 0 met, 0 missed, 1 undecided"
		assert.Equal(t, "916/41/0/243 1 met, 2 missed, 2 undecided", kinds(report.GetTotals()))
		assert.Equal(t, []string{acme, zeta}, []string{kinds(report.GetOrganizations()[0]), kinds(report.GetOrganizations()[1])})
		assert.Equal(t, []string{acme, zeta}, []string{kinds(report.GetSeeds()[0]), kinds(report.GetSeeds()[1])})
		assert.Equal(t, []float64{916.0 / 957, 916.0 / 1200, 99.95}, []float64{report.GetTotals().GetAvailability(), report.GetTotals().GetWorstCase(), report.GetTargetPercent()})
		assert.Nil(t, report.GetClusters()[4].Availability)
		assert.Contains(t, report.GetClusters()[4].GetUnknownReason(), "never succeeded")
		assert.Contains(t, report.GetClusters()[2].GetUnknownReason(), "No probe is on record")
		assert.Equal(t, "480 240/0/0", p.usage()["e"], "a probe costs the bill nothing")

		const b, d, blip = "b 50-75 25 seed-1", "d 55-70 15 seed-1", "d 200-201 1 seed-1"
		for want, request := range map[string]*fleetv1.ListOutagesRequest{
			blip + ", " + d + ", " + b: {OrganizationId: s.owners["acme"].String(), Seed: new("seed-1")},
			blip + ", " + d:            {ClusterId: s.id("d")},
			b:                          {Start: timestamppb.New(p.at(70)), End: timestamppb.New(p.at(200))},
			"":                         {Seed: new("seed-2")},
		} {
			assert.Equal(t, want, strings.Join(p.outages(request), ", "))
		}

		hours := fmt.Sprintf("start=%s&end=%s", p.start.UTC().Format(time.RFC3339), p.end.UTC().Format(time.RFC3339))
		assert.Equal(t, []string{"b", "d", "e", "c", "a"}, s.column("/availability.csv?"+hours, "cluster_name"), "the worst come first")
		assert.Equal(t, []string{"0.895833", "0.933333", "", "1", "1"}, s.column("/availability.csv?"+hours, "availability"))
		assert.Equal(t, []string{"2", "0"}, s.column("/availability.csv?by=seed&"+hours, "clusters_missed"))
		assert.Equal(t, []string{"1", "15", "25"}, s.column("/outages.csv", "minutes"))
		page := s.page("/availability?month=" + p.at(55).UTC().Format(history.MonthLayout))
		for _, text := range []string{"up to 2 ", "its probe had never succeeded", "/platform/events?"} {
			assert.Contains(t, page, text)
		}
		assert.Contains(t, s.page("/clusters/"+s.id("b")), "down for 25 min")

		fleetview, _ := s.command("test")
		within := []string{"--start", p.start.UTC().Format(time.RFC3339), "--end", p.end.UTC().Format(time.RFC3339)}
		assert.Regexp(t, `(?s)acme +b .*89\.583.*missed.*acme +a .*met`, fleetview(append(within, "availability")...).Stdout)
		assert.Regexp(t, `(?s)acme +d .*acme +d .*acme +b `, fleetview("outages", "--seed", "seed-1").Stdout)
		assert.Equal(t, 3, strings.Count(fleetview("outages", "-o", "json").Stdout, `"minutes"`))
	})
}

func TestTheTargetIsASetting(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	p.fail("a", 60, 72)
	p.fail("b", 60, 73)
	s.history(0, nil)

	env := s.staffEnv()
	env["AVAILABILITY_TARGET"] = "95"
	s.use(process.Serve(t, "platform-admin-api", env))
	assert.Equal(t, []string{"228/12/0/0 met", "227/13/0/0 missed"}, []string{p.minutes()["a"], p.minutes()["b"]})
	for _, wrong := range []string{"0.999", "99,9", "101", "NaN"} {
		env["AVAILABILITY_TARGET"] = wrong
		assert.Regexp(t, "AVAILABILITY_TARGET.*no percentage", process.Exec(t, "platform-admin-api", env).Stderr)
	}
}

func TestBeingCreatedDeletedPutToSleepOrWokenIsNotDown(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		p.fail("a", -31*24*60, 8, 100, 110)
		p.fail("b", 200, 300)
		s.change("b", func(shoot *landscape.Shoot) { shoot.Deleting = p.at(200) })
		// Nobody saw c sleep, but it has a schedule. The seed of d died for as long.
		for _, name := range []string{"c", "d"} {
			p.fail(name, 57, 125)
			p.gap(name, 60, 120)
		}
		s.schedule("c")
		s.history(0, nil)

		minutes := p.minutes()
		assert.Equal(t, "222/10/0/8 missed", minutes["a"])
		assert.Equal(t, "200/0/0/40 undecided", minutes["b"])
		assert.Equal(t, "172/0/0/68 undecided", minutes["c"])
		assert.Equal(t, "172/8/0/60 missed", minutes["d"])
		assert.Equal(t, []string{"d 120-125 5 seed-1", "a 100-110 10 seed-1", "d 57-60 3 seed-1"}, p.outages(&fleetv1.ListOutagesRequest{}))
	})
}

func (p past) gap(name string, from, to int) {
	p.change(name, func(shoot *landscape.Shoot) { shoot.Gap = landscape.Span{Start: p.at(from), End: p.at(to)} })
}

func (s *site) schedule(name string) {
	s.edit(name, func(shoot *gardener.Shoot) {
		shoot.Spec.Hibernation = &gardener.Hibernation{Schedules: []gardener.HibernationSchedule{{Start: new("0 18 * * *")}}}
	})
}

func TestTheEdgeOfAReadingChangesNoMinute(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	for name, minutes := range map[string][4]int{"a": {60, 118, 118, 125}, "b": {122, 180, 115, 122}, "c": {120, 121, 121, 135}, "d": {119, 120, 110, 119}} {
		s.schedule(name)
		p.gap(name, minutes[0], minutes[1])
		p.fail(name, minutes[2], minutes[3])
	}
	s.history(0, process.Env{"HISTORY_BACKFILL": "2h"})
	s.history(0, nil)
	assert.Equal(t, map[string]string{
		"a": "175/0/0/65 undecided", "b": "175/0/0/65 undecided", "c": "225/14/0/1 missed", "d": "230/9/0/1 missed", "e": "240/0/0/0 met",
	}, p.minutes())
}

func TestAGapIsNoSleepWhileACollectorWatches(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		s.schedule("a")
		s.schedule("b")
		p.gap("a", 70, 76)
		p.fail("a", 56, 90)
		p.gap("b", 170, 176)
		p.fail("b", 156, 190)
		s.once()
		s.installedLongAgo()
		_, err := s.db.Admin.Exec(t.Context(), "UPDATE fleetview.worker_heartbeats SET beat = $1", p.at(120))
		require.NoError(t, err)
		s.history(0, nil)
		assert.Equal(t, "206/28/0/6 missed", p.minutes()["a"])
		assert.Equal(t, "206/0/0/34 undecided", p.minutes()["b"], "the collector was away by then")
	})
}

func TestACreationIsNoOutageOnceItIsOver(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	p.gap("a", -10, 5)
	p.fail("a", 12, 16, 100, 102)
	s.change("a", func(shoot *landscape.Shoot) { shoot.Creating = true })
	s.history(0, nil)
	s.change("a", func(shoot *landscape.Shoot) { shoot.Creating = false })
	s.edit("a", func(shoot *gardener.Shoot) {
		shoot.Status.LastOperation = &gardener.LastOperation{Type: "Create", State: "Succeeded", LastUpdateTime: metav1.NewTime(p.at(20))}
	})
	s.history(0, nil)
	assert.Equal(t, "229/2/0/9 missed", p.minutes()["a"])
}

func TestProbesThatReachAStoreLateAreReadAgain(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	s.change("d", removeWorkers)
	s.history(0, process.Env{"HISTORY_BACKFILL": "1h"})
	for _, name := range []string{"a", "d"} {
		p.fail(name, 130, 140)
		s.change(name, func(shoot *landscape.Shoot) {
			shoot.Front = func(prometheus http.Handler) http.Handler {
				return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					query := strings.ReplaceAll(r.FormValue("query"), "blackbox-apiserver", "late")
					r.Form.Set("query", query)
					prometheus.ServeHTTP(w, r)
				})
			}
		})
	}
	s.history(0, nil)
	require.Equal(t, "60/0/0/180 undecided", p.minutes()["a"])
	assert.True(t, s.availability(p.start, p.end).GetCanChange())

	for _, name := range []string{"a", "d"} {
		s.change(name, func(shoot *landscape.Shoot) { shoot.Front = nil })
	}
	s.history(0, nil)
	assert.Equal(t, []string{"230/10/0/0 missed", "230/10/0/0 missed"}, []string{p.minutes()["a"], p.minutes()["d"]})
}

func TestASleepThatWasSeenCountsAgainstNobody(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	p.seeAsleep(60, 90, "a")
	s.change("a", func(shoot *landscape.Shoot) {
		shoot.Hibernated = false
		shoot.Gap = landscape.Span{Start: p.at(59), End: p.at(91)}
	})
	s.history(0, nil)

	assert.Equal(t, "208/0/30/2 undecided", p.minutes()["a"])
	assert.InDelta(t, 208.0/210, s.availability(p.start, p.end).GetClusters()[0].GetWorstCase(), 0)
}

func TestAFlappingShootsOutagesAreBounded(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	var flaps []int
	for minute := 40; minute < 240; minute += 2 {
		flaps = append(flaps, minute, minute+1)
	}
	p.fail("b", flaps...)
	s.history(0, nil)
	s.history(0, nil, "--again")

	assert.Equal(t, "140/100/0/0 missed", p.minutes()["b"])
	assert.Equal(t, []string{"true"}, s.rows(`SELECT count(*) <= 10 * count(DISTINCT (began AT TIME ZONE 'UTC')::date) AND sum(minutes) = 100
		FROM fleetview.outages WHERE cluster_id = '`+s.id("b")+`'`))
}

func TestADeletionInAnHourThatWasReadKeepsItsOutage(t *testing.T) {
	s := newSite(t, "fundament")
	p := newPast(s)
	p.fail("a", 125, 135, 145, 160)
	s.history(0, nil)
	_, err := s.db.Admin.Exec(t.Context(), "UPDATE tenant.clusters SET deleted = $2 WHERE id = $1", s.id("a"), p.at(150))
	require.NoError(t, err)
	s.Remove(s.shoots["a"])
	s.history(0, nil)

	assert.Equal(t, "135/15/0/0 missed", p.minutes()["a"])
	assert.Equal(t, []string{"a 145-150 5 seed-1", "a 125-135 10 seed-1"}, p.outages(&fleetv1.ListOutagesRequest{}))
	assert.Equal(t, "≥240 120/0/30", p.usage()["a"], "the nodes are not known by the minute")
}

// controlPlane writes the hours of cores, memory and volumes.
func controlPlane(u *usagev1.Usage) string {
	write := func(hours *float64, atLeast bool) string {
		if hours == nil {
			return "unset"
		}
		return fmt.Sprint(map[bool]string{true: "≥"}[atLeast], *hours)
	}
	return strings.Join([]string{
		write(u.ControlPlaneCoreHours, u.GetControlPlaneAtLeast()),
		write(u.ControlPlaneMemoryGibHours, u.GetControlPlaneAtLeast()),
		write(u.ControlPlaneVolumeGibHours, u.GetControlPlaneVolumeAtLeast()),
	}, " ")
}

func TestTheControlPlaneIsOnTheBillWithItsOwnCoverage(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		s.change("b", func(shoot *landscape.Shoot) { shoot.Unmetered = true })
		s.change("c", func(shoot *landscape.Shoot) { shoot.KubeState = landscape.Down })
		s.change("d", removeWorkers)
		s.change("e", func(shoot *landscape.Shoot) { shoot.Gap = landscape.Span{Start: p.at(60), End: p.at(180)} })
		s.history(0, process.Env{"PROMETHEUS_URL": s.CentralURL})

		var rows []string
		for _, row := range s.report(p.start, p.end).GetClusters() {
			rows = append(rows, controlPlane(row)+", "+inMinutes(row))
		}
		assert.Equal(t, []string{
			"6 24 140, 480 240/0/0", "unset unset unset, 480 240/0/0", "6 24 140, unset 0/0/240", "6 24 140, 0 240/0/0", "≥3 ≥12 ≥70, ≥242 121/0/119",
		}, rows)
		file := fmt.Sprintf("/usage.csv?by=cluster&start=%s&end=%s", p.start.UTC().Format(time.RFC3339), p.end.UTC().Format(time.RFC3339))
		assert.Equal(t, []string{"6", "", "6", "6", "3"}, s.column(file, "control_plane_core_hours"))
	})
}

func TestAnAdminGetsTheOrganizationsOwnAvailability(t *testing.T) {
	s := newSite(t, "fundament")
	p := newPast(s)
	p.fail("a", 50, 60, 100, 105)
	p.fail("e", 50, 70)
	s.history(0, nil)
	url := process.Serve(t, "organization-api", s.tenantEnv()).URL
	as := func(role string) organizationv1connect.UsageServiceClient {
		return organizationv1connect.NewUsageServiceClient(http.DefaultClient, url, connect.WithInterceptors(connect.UnaryInterceptorFunc(func(next connect.UnaryFunc) connect.UnaryFunc {
			return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
				request.Header().Set("Authorization", "Bearer "+tokens.Tenant(secret, memberOf("acme", role), s.owners["acme"]))
				request.Header().Set("Fun-Organization", s.owners["acme"].String())
				return next(ctx, request)
			}
		})))
	}

	report, err := as("admin").GetAvailabilityReport(t.Context(), connect.NewRequest(&organizationv1.GetAvailabilityReportRequest{Start: timestamppb.New(p.start), End: timestamppb.New(p.end)}))
	require.NoError(t, err)
	assert.Equal(t, "945/15/0/0 3 met, 1 missed, 0 undecided", kinds(report.Msg.GetTotals()))
	assert.NotContains(t, report.Msg.String(), "seed")

	first, err := as("admin").ListOutages(t.Context(), connect.NewRequest(&organizationv1.ListOutagesRequest{PageSize: new(int32(1))}))
	require.NoError(t, err)
	rest, err := as("admin").ListOutages(t.Context(), connect.NewRequest(&organizationv1.ListOutagesRequest{PageToken: first.Msg.NextPageToken}))
	require.NoError(t, err)
	require.Len(t, rest.Msg.GetOutages(), 1)
	assert.Equal(t, []string{"a 100-105 5", "a 50-60 10"}, []string{p.outage(first.Msg.GetOutages()[0]), p.outage(rest.Msg.GetOutages()[0])})

	_, err = as("admin").ListOutages(t.Context(), connect.NewRequest(&organizationv1.ListOutagesRequest{ClusterId: s.id("e")}))
	assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err))
	_, err = as("viewer").ListOutages(t.Context(), connect.NewRequest(&organizationv1.ListOutagesRequest{}))
	assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err))
	_, err = as("viewer").GetAvailabilityReport(t.Context(), connect.NewRequest(&organizationv1.GetAvailabilityReportRequest{}))
	assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err))
}

// asBeforeProbes takes out all that the last release lacked, and migrates again.
func (s *site) asBeforeProbes() {
	migration, err := os.ReadFile("../../../migrations/sql/00022_availability.sql")
	require.NoError(s.t, err)
	require.NoError(s.t, s.db.Exec(s.t.Context(), `
		ALTER TABLE fleetview.periods DROP up, DROP down, DROP unproven, DROP control_plane,
			DROP up_bits, DROP down_bits, DROP unproven_bits, DROP measured_bits, DROP hibernated_bits;
		ALTER TABLE fleetview.history_turns DROP unprobed;
		UPDATE fleetview.history_turns SET paces = paces - 'first_up' - 'probes';
		DROP TABLE fleetview.placements, fleetview.outages;
		DROP FUNCTION fleetview.has_unprobed, fleetview.tenant_has_unprobed;
		SET LOCAL ROLE fun_owner;`+string(migration)))
	result := process.Exec(s.t, "collector", process.Env{"DATABASE_URL": s.db.AdminURL(), "FLEET_SOURCE": s.source}, "migrate")
	require.Zero(s.t, result.ExitCode, result.Stderr)
}

func TestAnExistingInstallReadsTheProbesAndKeepsItsBill(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		p.fail("a", 50, 75)
		s.change("d", removeWorkers)
		s.createdAt("e", lastMonth().End.Add(-2*time.Hour))
		s.change("e", removeWorkers)
		s.history(0, twoMonths)
		s.history(0, twoMonths) // which takes the final month out of the plans
		bill := p.usage()
		s.asBeforeProbes()

		assert.Equal(t, "0/0/0/240 undecided", p.minutes()["a"])
		assert.True(t, s.availability(p.start, p.end).GetCanChange())
		month := "/usage.csv?by=cluster&month=" + lastMonth().Start.Format(history.MonthLayout)
		final := s.page(month)

		s.change("a", func(shoot *landscape.Shoot) { shoot.Nodes = shoot.Nodes[:1] })
		s.history(0, twoMonths)
		assert.Equal(t, []string{"215/25/0/0 missed", "240/0/0/0 met"}, []string{p.minutes()["a"], p.minutes()["d"]})
		assert.Equal(t, []string{"a 50-75 25 seed-1"}, p.outages(&fleetv1.ListOutagesRequest{}))
		assert.False(t, s.availability(p.start, p.end).GetCanChange())
		assert.Equal(t, bill, p.usage())
		assert.Equal(t, final, s.page(month))
		assert.Equal(t, []string{"120"}, s.cells(strings.Replace(month, "usage", "availability", 1), "e", "up_minutes"))
	})
}
