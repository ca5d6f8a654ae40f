package bothsources

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	usagev1 "github.com/fleetview-dev/fleetview/proto/usage/v1"
)

// past is a site whose clusters were created four whole hours before its end.
type past struct {
	*site
	start, end time.Time
}

func newPast(s *site) past {
	// A collector that keeps running leaves an hour alone for two minutes.
	end := time.Now().Add(-3 * time.Minute).Truncate(time.Hour)
	p := past{s, end.Add(-4 * time.Hour), end}
	for name := range s.shoots {
		s.createdAt(name, p.start)
	}
	return p
}

func (s *site) createdAt(name string, at time.Time) {
	if s.change(name, func(shoot *landscape.Shoot) { shoot.Created = at }); s.fundament() {
		s.exec(fmt.Sprintf("UPDATE tenant.clusters SET created = to_timestamp(%d) WHERE id = $1", at.Unix()), name)
	}
}

func (p past) at(minutes int) time.Time { return p.start.Add(time.Duration(minutes) * time.Minute) }

// seeAsleep has a collector see Shoots asleep between two minutes since the start. After that nobody has looked.
func (p past) seeAsleep(from, to int, names ...string) {
	for _, name := range names {
		p.change(name, func(shoot *landscape.Shoot) { shoot.Hibernated = true })
	}
	p.once()
	_, err := p.db.Admin.Exec(p.t.Context(), "WITH w AS (UPDATE fleetview.sleep_watch SET seen = $2) UPDATE fleetview.sleeps SET began = $1", p.at(from), p.at(to))
	require.NoError(p.t, err)
}

func (s *site) history(status int, env process.Env, args ...string) string {
	s.t.Helper()
	settings := s.env(env)
	settings["HISTORY_BACKFILL"] = cmp.Or(env["HISTORY_BACKFILL"], "720h")
	result := process.Exec(s.t, "collector", settings, append([]string{"history"}, args...)...)
	require.Equal(s.t, status, result.ExitCode, result.Stdout+result.Stderr)
	return result.Stdout + result.Stderr
}

func (s *site) report(start, end time.Time) *fleetv1.GetUsageReportResponse {
	s.t.Helper()
	response, err := s.api.GetUsageReport(s.t.Context(), connect.NewRequest(&fleetv1.GetUsageReportRequest{Start: timestamppb.New(start), End: timestamppb.New(end)}))
	require.NoError(s.t, err)
	return response.Msg
}

// usage returns each cluster's row by its name.
func (p past) usage() map[string]string {
	rows := map[string]string{}
	for _, row := range p.report(p.start, p.end).GetClusters() {
		rows[row.GetClusterName()] = inMinutes(row)
	}
	return rows
}

// inMinutes writes the nodes' time, and then the measured, hibernated and unknown time.
func inMinutes(u *usagev1.Usage) string {
	nodes := "unset"
	if u.NodeHours != nil {
		nodes = fmt.Sprintf("%s%.0f", map[bool]string{true: "≥"}[u.GetAtLeast()], 60*u.GetNodeHours())
	}
	return fmt.Sprintf("%s %.0f/%.0f/%.0f", nodes, 60*u.GetMeasuredHours(), 60*u.GetHibernatedHours(), 60*u.GetUnknownHours())
}

func (s *site) csv(path string) [][]string {
	records, err := csv.NewReader(strings.NewReader(s.page(path))).ReadAll()
	require.NoError(s.t, err)
	return records
}

func TestEveryMinuteIsAccountedFor(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		s.change("a", func(shoot *landscape.Shoot) {
			burst := landscape.NewNode("burst", "genee16d")
			burst.MachineType, burst.CPUMillis, burst.Life = "=huge", 16_000, landscape.Span{Start: p.at(20), End: p.at(110)}
			shoot.Nodes, shoot.TwoReplicas = append(shoot.Nodes, burst), true
		})
		s.change("b", func(shoot *landscape.Shoot) { shoot.Gap = landscape.Span{Start: p.at(50), End: p.at(81)} })
		s.change("c", func(shoot *landscape.Shoot) { shoot.Fault = landscape.Unavailable })
		s.change("d", func(shoot *landscape.Shoot) { shoot.Workerless, shoot.Workers, shoot.Nodes = true, nil, nil })
		s.change("e", func(shoot *landscape.Shoot) { shoot.Hibernated = true })

		assert.Regexp(t, `(?s)no failure:\s+zeta/e, .*unreachable: Check.*acme/c, .*Failed: 1\.`, s.history(3, nil))
		// The gap's first minute counts, because the one before it was scraped. Nobody saw e asleep in those hours.
		want := map[string]string{"a": "570 240/0/0", "b": "≥420 210/0/30", "c": "unset 0/0/240", "d": "0 240/0/0", "e": "unset 0/0/240"}
		require.Equal(t, want, p.usage())
		assert.Zero(t, s.shoots["e"].Queries())
		assert.LessOrEqual(t, s.shoots["d"].Queries(), int64(2), "only for its probes, in this month and the last")

		report := s.report(p.start, p.end)
		a := report.GetClusters()[0]
		assert.Equal(t, []float64{2*4*4 + 1.5*16, 9.5 * 16}, []float64{a.GetCoreHours(), a.GetMemoryGibHours()})
		assert.Equal(t, "=huge 1.5, m5.xlarge 8", fmt.Sprintf("%s %v, %s %v", a.GetMachineTypes()[0].GetMachineType(), a.GetMachineTypes()[0].GetNodeHours(),
			a.GetMachineTypes()[1].GetMachineType(), a.GetMachineTypes()[1].GetNodeHours()))
		assert.Equal(t, []string{"≥990 690/0/510", "≥990 690/0/270", "unset 0/0/240"},
			[]string{inMinutes(report.GetTotals()), inMinutes(report.GetOrganizations()[0]), inMinutes(report.GetOrganizations()[1])})
		assert.True(t, report.GetCanChange())
		assert.Equal(t, !s.fundament(), report.ClustersKnownSince != nil)
		assert.Contains(t, s.page("/clusters/"+s.id("c")), "of its history could not be read")

		month := "?month=" + p.at(60).UTC().Format("2006-01")
		assert.Contains(t, s.page("/usage"+month), "Can still change")
		assert.Contains(t, s.page("/usage"+month+"&organization_id="+s.owners["acme"].String()), s.id("b"))
		assert.Equal(t, []string{"a", "'=huge"}, s.csv("/usage.csv" + month + "&by=machine_type")[1][4:6])
		assert.Equal(t, []string{"organization", "node_hours"}, s.csv("/usage.csv" + month)[0][2:4])

		// What could not be read is tried again. What was read survives a worse answer.
		s.change("a", func(shoot *landscape.Shoot) { shoot.Gap = landscape.Span{Start: p.at(30), End: p.at(200)} })
		s.change("b", func(shoot *landscape.Shoot) { shoot.Gap = landscape.Span{} })
		s.change("c", func(shoot *landscape.Shoot) { shoot.Fault = landscape.NoFault })
		s.change("e", func(shoot *landscape.Shoot) { shoot.Hibernated = false })
		asked := s.shoots["a"].Queries()
		s.history(0, nil)
		want["b"], want["c"], want["e"] = "480 240/0/0", "480 240/0/0", "480 240/0/0"
		assert.Equal(t, want, p.usage())
		assert.LessOrEqual(t, s.shoots["a"].Queries()-asked, int64(3), "only for an hour that has ended meanwhile")

		asked = s.shoots["a"].Queries()
		var again struct{ Clusters, Requests int }
		require.NoError(t, json.Unmarshal([]byte(s.history(0, nil, "--again", "--cluster", "acme/a", "--output", "json")), &again))
		assert.Equal(t, struct{ Clusters, Requests int }{1, int(s.shoots["a"].Queries() - asked)}, again)
		assert.Equal(t, want, p.usage())
		assert.False(t, s.report(p.start, p.end).GetCanChange())
	})
}

func TestACentralStoreHasThePastOfAShootThatSleeps(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	s.change("a", func(shoot *landscape.Shoot) { shoot.Hibernating, shoot.Nodes = true, shoot.Nodes[:1] })
	s.history(0, process.Env{"PROMETHEUS_URL": s.CentralURL}, "--cluster", "acme/a")
	assert.Equal(t, "240 240/0/0", p.usage()["a"])
	assert.Zero(t, s.shoots["a"].Queries())
	assert.Contains(t, s.history(1, process.Env{"PROMETHEUS_URL": "mock"}), "history keeps only measured ones")
}

func TestACentralStoreHasThePastOfAShootThatIsGone(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	central := process.Env{"PROMETHEUS_URL": s.CentralURL, "HISTORY_BACKFILL": "1h"}
	s.history(0, central)
	s.RemoveFromGarden(s.shoots["a"])
	delete(central, "HISTORY_BACKFILL")
	s.history(0, central)
	assert.Equal(t, "480 240/0/0", p.usage()["a"])
}

func TestAShootThatIsFallingAsleepIsStillReadAndATestingOneIsSettled(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	s.change("a", func(shoot *landscape.Shoot) { shoot.Hibernating = true })
	s.change("b", func(shoot *landscape.Shoot) { shoot.Testing = true })
	s.history(0, nil)
	assert.Equal(t, []string{"480 240/0/0", "unset 0/0/240"}, []string{p.usage()["a"], p.usage()["b"]})
	assert.False(t, s.report(p.start, p.end).GetCanChange())
}

func TestTheBillDoesNotWaitForPodsThatCannotBeRead(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	s.change("a", func(shoot *landscape.Shoot) {
		shoot.Front = func(prometheus http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.Contains(r.FormValue("query"), "kube_pod") {
					http.Error(w, `{"status":"error","errorType":"timeout","error":"query timed out in expression evaluation"}`, http.StatusServiceUnavailable)
					return
				}
				prometheus.ServeHTTP(w, r)
			})
		}
	})
	assert.Regexp(t, `acme/a, \d hours: node time is read, but not use, pods and requests: .*query timed out`, s.history(3, nil))
	assert.Equal(t, "480 240/0/0", p.usage()["a"])
	assert.False(t, s.report(p.start, p.end).GetCanChange())
	assert.Nil(t, s.cluster("a").GetCluster().GetLoad().CpuUsedM)

	s.change("a", func(shoot *landscape.Shoot) { shoot.Front = nil })
	s.history(0, nil)
	assert.NotNil(t, s.cluster("a").GetCluster().GetLoad().CpuUsedM)
}

func TestOnlyASleepThatWasSeenIsHibernated(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	p.seeAsleep(60, 90, "a", "b", "c")
	s.change("b", func(shoot *landscape.Shoot) { shoot.Hibernated = false })
	s.change("b", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
	s.change("c", func(shoot *landscape.Shoot) {
		shoot.Hibernated, shoot.Gap = false, landscape.Span{Start: p.at(59), End: p.at(100)}
	})

	s.history(0, nil)
	usage := p.usage()
	assert.Equal(t, "unset 0/180/60", usage["a"], "its spec has not changed since")
	assert.Equal(t, "unset 0/30/210", usage["b"], "it may have been awake meanwhile")
	assert.Equal(t, "≥400 200/30/10", usage["c"])
	assert.Equal(t, "0 0/60/0", inMinutes(s.report(p.at(120), p.at(180)).GetClusters()[0]))
}

func TestARunningCollectorCatchesUpAndReadsOnceMoreBeforeADeletion(t *testing.T) {
	withBothSources(t, func(t *testing.T, s *site) {
		p := newPast(s)
		s.change("e", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
		collector := s.run(process.Env{"HISTORY_BACKFILL": "720h"})
		await := func(name, want string) {
			require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Equal(c, want, p.usage()[name]) }, testfleet.WaitTimeout, 200*time.Millisecond)
		}
		await("a", "480 240/0/0")
		s.change("e", func(shoot *landscape.Shoot) { shoot.Hibernated = false })
		await("e", "480 240/0/0")
		assert.Positive(t, testfleet.Metrics(t, collector)[`fleetview_history_reads_total{outcome="read"}`])

		marked := time.Now().Truncate(time.Minute)
		if s.change("a", func(shoot *landscape.Shoot) { shoot.Deleting = time.Now() }); s.fundament() {
			s.exec("UPDATE tenant.clusters SET deleted = now() WHERE id = $1", "a")
		}
		whole := func() *usagev1.Usage { return s.report(p.start, p.end.Add(3*time.Hour)).GetClusters()[0] }
		require.Eventually(t, func() bool { return 60*whole().GetMeasuredHours() > marked.Sub(p.start).Minutes()-0.5 }, testfleet.WaitTimeout, 200*time.Millisecond)

		// Its history stays, also when its organization goes.
		s.Remove(s.shoots["a"])
		s.Remove(s.shoots["b"])
		if !s.fundament() {
			s.await("", "cde") // four at once would be a sudden loss, which takes minutes to confirm
		}
		s.Remove(s.shoots["c"])
		s.Remove(s.shoots["d"])
		if s.fundament() {
			s.exec("UPDATE tenant.organizations SET deleted = now() WHERE id = (SELECT organization_id FROM tenant.clusters WHERE id = $1)", "a")
		}
		s.await("", "e")
		a, deleted := whole(), s.cluster("a").GetCluster().GetDeleted().AsTime().Truncate(time.Minute)
		assert.InDelta(t, deleted.Sub(p.start).Hours(), a.GetMeasuredHours()+a.GetUnknownHours(), 1e-9)
		assert.InDelta(t, 2*a.GetMeasuredHours(), a.GetNodeHours(), 1e-9)
		assert.Equal(t, "480 240/0/0", p.usage()["a"])
	})
}

func TestCatchingUpIsPacedAndDelaysNoSnapshot(t *testing.T) {
	s := newSite(t, "gardener")
	newPast(s)
	s.once()
	// The snapshots are done, so what comes now is history. Its requests hang, and hold whatever they may hold.
	var hanging atomic.Int32
	var snapshots atomic.Bool
	for name := range s.shoots {
		s.change(name, func(shoot *landscape.Shoot) {
			shoot.OnQuery = func() {
				if !snapshots.Load() {
					hanging.Add(1)
					<-t.Context().Done()
				}
			}
		})
	}
	s.run(process.Env{"HISTORY_BACKFILL": "720h", "INVENTORY_WORKERS": "1"})
	require.Eventually(t, func() bool { return hanging.Load() > 0 && strings.Contains(s.page("/usage"), "History is catching up") }, testfleet.WaitTimeout, 100*time.Millisecond)

	snapshots.Store(true)
	_, err := s.db.Admin.Exec(t.Context(), "UPDATE fleetview.cluster_snapshots SET attempted = attempted - interval '2 years', observed = NULL")
	require.NoError(t, err)
	s.await("-source:uncollected", "abcde")
	assert.Equal(t, int32(1), hanging.Load(), "a seed gets one request at a time")
}

func TestARangeThatCannotBeAnsweredIsRefused(t *testing.T) {
	s := newSite(t, "gardener")
	day := time.Now().Truncate(24 * time.Hour)
	ago := func(days, minutes int) *timestamppb.Timestamp {
		return timestamppb.New(day.Add(time.Duration(minutes-days*24*60) * time.Minute))
	}
	for want, request := range map[string]*fleetv1.GetUsageReportRequest{
		"invalid_argument: .* ask for whole days":  {Start: ago(40, 60), End: ago(1, 0)},
		"invalid_argument: .* not on a whole hour": {Start: ago(2, 30), End: ago(1, 0)},
		"invalid_argument: .* after the start":     {Start: ago(1, 0), End: ago(1, 0)},
		"invalid_argument: .* is no month":         {Month: new("2026-13")},
		"invalid_argument: .* not both":            {Month: new("2026-11"), End: ago(1, 0)},
		"invalid_argument: .* no valid time":       {Start: &timestamppb.Timestamp{Nanos: -1}, End: ago(1, 0)},
		"invalid_argument: page_token":             {PageToken: new("x")},
		"not_found":                                {OrganizationId: landscape.ProjectUID("nobody").String()},
	} {
		_, err := s.api.GetUsageReport(t.Context(), connect.NewRequest(request))
		assert.Regexp(t, want, err)
	}
	s.report(ago(40, 0).AsTime(), ago(1, 60).AsTime())
	for _, path := range []string{"/usage?month=November", "/usage.csv?by=colour", "?days=3", "/organizations?order_by=size"} {
		s.get(http.StatusBadRequest, path)
	}
	assert.Contains(t, s.history(1, process.Env{"HISTORY_RETENTION": "25m"}), "HISTORY_RETENTION")
}
