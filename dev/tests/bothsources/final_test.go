package bothsources

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/history"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
	"github.com/fleetview-dev/fleetview/proto/organization/v1/organizationv1connect"
)

var twoMonths = process.Env{"HISTORY_BACKFILL": "1500h"}

func lastMonth() history.Span {
	return history.Month.Around(history.Month.Floor(time.Now()).Add(-time.Hour))
}

// withoutNodes makes a cluster one that is read with no request, from some hours before the end of last month on.
func (s *site) withoutNodes(name string, hours int) {
	s.createdAt(name, lastMonth().End.Add(-time.Duration(hours)*time.Hour))
	s.change(name, func(shoot *landscape.Shoot) {
		shoot.Hibernated = false
		shoot.Workerless = true
		shoot.Workers = nil
		shoot.Nodes = nil
	})
}

// column returns one of a file, by its heading.
func (s *site) column(path, heading string) (cells []string) {
	s.t.Helper()
	records := s.csv(path)
	place := slices.Index(records[0], heading)
	require.GreaterOrEqual(s.t, place, 0, heading)
	for _, record := range records[1:] {
		cells = append(cells, record[place])
	}
	return cells
}

func (s *site) tenantsReport(url, organization, month string) *organizationv1.GetUsageReportResponse {
	request := connect.NewRequest(&organizationv1.GetUsageReportRequest{Month: &month})
	request.Header().Set("Authorization", "Bearer "+tokens.Tenant(secret, memberOf(organization, "admin"), s.owners[organization]))
	request.Header().Set("Fun-Organization", s.owners[organization].String())
	response, err := organizationv1connect.NewUsageServiceClient(http.DefaultClient, url).GetUsageReport(s.t.Context(), request)
	require.NoError(s.t, err)
	return response.Msg
}

func (s *site) tenantsMonth(url, month string) string {
	response := s.tenantsReport(url, "acme", month)
	report := fmt.Sprint(response.GetCanChange())
	for _, row := range response.GetClusters() {
		report += fmt.Sprintf(", %s %s", row.GetClusterName(), inMinutes(row))
	}
	return report
}

func TestAFinalMonthChangesOnlyByAgain(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		month := lastMonth().Start.Format(history.MonthLayout)
		ofFleet := "/usage.csv?by=cluster&month=" + month
		ofAcme := ofFleet + "&organization_id=" + s.owners["acme"].String()
		s.withoutNodes("a", 10)
		s.withoutNodes("b", 5)
		s.createdAt("e", lastMonth().End.Add(-time.Hour))
		s.change("e", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
		s.once()
		assert.Equal(t, []string{"true", "true"}, s.column(ofAcme, "can_change"), "before any collector has said how far it reads")

		s.history(0, twoMonths)
		assert.Equal(t, []string{"10", "5"}, s.column(ofAcme, "measured_hours"))
		assert.Equal(t, []string{"false", "false"}, s.column(ofAcme, "can_change"), "another organization's unread hours hold up only that one")
		assert.Equal(t, []string{"true", "true", "true"}, s.column(ofFleet, "can_change"))
		withoutCaveat := func() (columns [][]string) {
			for _, heading := range s.csv(ofAcme)[0] {
				if !strings.HasSuffix(heading, "at_least") && heading != "missing_clusters_reason" {
					columns = append(columns, s.column(ofAcme, heading))
				}
			}
			return columns
		}
		final := withoutCaveat()

		// One life begins earlier, one later, and one is new to us.
		s.withoutNodes("a", 20)
		s.withoutNodes("b", 2)
		s.add("acme", "f")
		s.withoutNodes("f", 7)
		s.withoutNodes("e", 1)
		if s.fundament() {
			s.exec("UPDATE tenant.clusters SET name = 'renamed' WHERE id = $1", "a")
		}
		s.history(0, twoMonths)
		assert.Equal(t, final, withoutCaveat())
		assert.NotContains(t, s.column(ofAcme, "missing_clusters_reason"), "")
		assert.Equal(t, []string{"10", "5", "1"}, s.column(ofFleet, "measured_hours"))
		assert.Equal(t, []string{"false", "false", "false"}, s.column(ofFleet, "can_change"))
		if s.fundament() {
			api := process.Serve(t, "organization-api", s.tenantEnv())
			assert.Equal(t, "false, a 0 600/0/0, b 0 300/0/0", s.tenantsMonth(api.URL, month))
			lacking := s.tenantsReport(api.URL, "acme", month)
			assert.True(t, lacking.GetTotals().GetAtLeast())
			assert.Contains(t, lacking.GetMissingClustersReason(), "so they are missing")
			assert.Empty(t, s.tenantsReport(api.URL, "zeta", month).GetMissingClustersReason(), "another organization learns nothing of it")
		}

		s.history(0, twoMonths, "--again")
		assert.ElementsMatch(t, []string{"20", "2", "7"}, s.column(ofAcme, "measured_hours"))
		assert.Equal(t, []string{"0", "0", "0"}, s.column(ofAcme, "unknown_hours"))
	})
}

func TestAMonthIsNotFinalWhileTheRunningCollectorMayStillReadIt(t *testing.T) {
	s := newSite(t, "gardener")
	s.createdAt("e", lastMonth().Start)
	s.change("e", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
	requireOpen := func() {
		t.Helper()
		require.True(t, s.report(lastMonth().Start, lastMonth().End).GetCanChange())
		require.True(t, s.report(lastMonth().Start, lastMonth().Start.Add(24*time.Hour)).GetCanChange())
	}
	s.once()
	requireOpen()
	collector := s.run(twoMonths)
	s.awaitRows("SELECT count(*) FROM fleetview.history_turns", "5")
	requireOpen()
	require.NoError(t, collector.Stop())

	s.history(0, process.Env{"HISTORY_BACKFILL": "1h"})
	requireOpen()

	s.withoutNodes("e", 3)
	s.run(twoMonths)
	s.awaitRows("SELECT final_before > 'epoch' AND final_before = date_trunc('month', now(), 'UTC') FROM fleetview.history_status", "true")
	report := s.report(lastMonth().Start, lastMonth().End)
	assert.False(t, report.GetCanChange())
	assert.InDelta(t, 3, report.GetTotals().GetMeasuredHours(), 0)
}

func TestAReportThatMayLackClustersIsAtLeastAndSaysWhy(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	s.history(0, nil)
	file := fmt.Sprintf("/usage.csv?by=cluster&start=%s&end=%s", p.start.UTC().Format(time.RFC3339), p.end.UTC().Format(time.RFC3339))
	check := func(reason string) {
		t.Helper()
		report := s.report(p.start, p.end)
		atLeast := reason != ""
		assert.Zero(t, report.GetTotals().GetUnknownHours())
		assert.Equal(t, []bool{atLeast, atLeast, false},
			[]bool{report.GetTotals().GetAtLeast(), report.GetOrganizations()[0].GetAtLeast(), report.GetClusters()[0].GetAtLeast()}, reason)
		assert.Contains(t, report.GetMissingClustersReason(), reason)
		assert.Equal(t, fmt.Sprint(atLeast), s.column(file, "at_least")[0])
		assert.Equal(t, report.GetMissingClustersReason(), s.column(file, "missing_clusters_reason")[0])
	}
	check("before Fleetview was installed")
	assert.Contains(t, s.page("/usage"), "before Fleetview was installed")
	s.installedLongAgo()
	check("")

	_, err := s.db.Admin.Exec(t.Context(), "UPDATE fleetview.worker_heartbeats SET beat = $1", p.at(200))
	require.NoError(t, err)
	check("No collector followed the whole fleet")
	s.once()
	check("No collector followed the whole fleet")
	earlier, err := s.api.GetUsageReport(t.Context(), connect.NewRequest(&fleetv1.GetUsageReportRequest{Month: new(history.Month.Floor(p.start).Add(-time.Hour).Format(history.MonthLayout))}))
	require.NoError(t, err)
	assert.False(t, earlier.Msg.GetTotals().GetAtLeast())
}

func (s *site) installedLongAgo() {
	require.NoError(s.t, s.db.Exec(s.t.Context(), "UPDATE fleetview.history_status SET installed = now() - interval '1 year'"))
}

func TestACatchUpByHandWithOtherSettingsCostsTheRunningCollectorNoHour(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	s.change("e", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
	collector := s.run(twoMonths)
	s.awaitRows("SELECT count(*) FROM fleetview.history_turns WHERE unread_hours = 0", "4")
	s.awaitRows("SELECT count(*) FROM fleetview.history_turns", "5")
	require.NoError(t, collector.Stop())
	s.change("a", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
	const left = "SELECT count(*) FROM fleetview.history_turns, unnest(unread || undetailed) AS hour WHERE hour < '%s'"
	query := fmt.Sprintf(left, p.end.Format(time.RFC3339))
	require.Equal(t, []string{"4"}, s.rows(query))

	for _, args := range [][]string{nil, {"--again"}} {
		s.history(0, process.Env{"HISTORY_BACKFILL": "1h"}, args...)
		s.history(0, process.Env{"PROMETHEUS_URL": landscape.New(t).CentralURL}, args...)
		s.history(0, nil, args...)
		assert.Equal(t, []string{"4"}, s.rows(query), "e's hours stay, and no other comes back")
	}
	s.change("e", func(shoot *landscape.Shoot) { shoot.Hibernated = false })
	s.run(twoMonths)
	s.awaitRows(query, "0")
	assert.Equal(t, "480 240/0/0", p.usage()["e"])
}

func TestATrialByHandLeavesLastMonthToTheFirstRunningCollector(t *testing.T) {
	s := newSite(t, "gardener")
	s.withoutNodes("a", 10)
	s.history(0, process.Env{"HISTORY_BACKFILL": "1h"})
	assert.True(t, s.report(lastMonth().Start, lastMonth().End).GetCanChange())
	s.run(twoMonths)
	s.awaitRows("SELECT final_before = date_trunc('month', now(), 'UTC') FROM fleetview.history_status", "true")
	assert.InDelta(t, 10, s.report(lastMonth().Start, lastMonth().End).GetTotals().GetMeasuredHours(), 0)
}

func TestMonthsBecomeFinalByHandWhereTheRunningCollectorReadsNone(t *testing.T) {
	s := newSite(t, "gardener")
	s.withoutNodes("a", 10)
	collector := s.run()
	s.awaitRows("SELECT backfill_hours FROM fleetview.history_status", "0")
	require.NoError(t, collector.Stop())
	s.history(0, twoMonths)
	assert.False(t, s.report(lastMonth().Start, lastMonth().End).GetCanChange())
}

func TestAFinalMonthSaysThatItLacksClustersThatCameIntoScopeLate(t *testing.T) {
	s := newSite(t, "gardener")
	s.withoutNodes("a", 10)
	s.withoutNodes("e", 5)
	s.history(0, process.Env{"HISTORY_BACKFILL": "1500h", "GARDEN_NAMESPACES": "garden-acme"})
	s.installedLongAgo()
	ofFleet := func() *fleetv1.GetUsageReportResponse { return s.report(lastMonth().Start, lastMonth().End) }
	assert.Empty(t, ofFleet().GetMissingClustersReason())
	widening := process.Serve(t, "collector", s.env(nil), "sync")
	s.await("", "abcde")
	require.NoError(t, widening.Stop())
	s.history(0, twoMonths)
	assert.True(t, ofFleet().GetTotals().GetAtLeast())
	assert.Contains(t, ofFleet().GetMissingClustersReason(), "--again")
	ofZeta := func() *fleetv1.GetUsageReportResponse {
		request := &fleetv1.GetUsageReportRequest{Month: new(lastMonth().Start.Format(history.MonthLayout)), OrganizationId: s.owners["zeta"].String()}
		response, err := s.api.GetUsageReport(t.Context(), connect.NewRequest(request))
		require.NoError(t, err)
		return response.Msg
	}
	assert.Equal(t, "≥0 0/0/0", inMinutes(ofZeta().GetTotals()))
	assert.Contains(t, ofZeta().GetMissingClustersReason(), "--again")
	s.history(0, twoMonths, "--again")
	assert.Equal(t, "0 300/0/0", inMinutes(ofZeta().GetTotals()))
	assert.Empty(t, ofFleet().GetMissingClustersReason())
}
