package bothsources

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/history"
	historystore "github.com/fleetview-dev/fleetview/internal/history/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func TestAGapLowersATrendsCoverageAndNotItsValue(t *testing.T) {
	s := newSite(t, "gardener")
	p := newPast(s)
	s.change("a", func(shoot *landscape.Shoot) { shoot.Gap = landscape.Span{Start: p.at(14), End: p.at(45)} })
	s.change("b", func(shoot *landscape.Shoot) { shoot.Gap = landscape.Span{Start: p.at(119), End: p.at(180)} })
	s.change("c", func(shoot *landscape.Shoot) { shoot.NodeExporter = landscape.Absent })
	s.createdAt("e", p.at(90))
	s.history(0, nil)

	trend := func(request *fleetv1.GetTrendRequest) (points []string) {
		request.Start, request.End = timestamppb.New(p.start), timestamppb.New(p.end)
		response, err := s.api.GetTrend(t.Context(), connect.NewRequest(request))
		require.NoError(t, err)
		for _, point := range response.Msg.GetPoints() {
			atLeast := map[bool]string{true: "≥"}
			text := fmt.Sprintf("%s%v nodes, %s%.0f used, %.2f", atLeast[point.GetAtLeast()], point.GetNodes(), atLeast[point.GetUseAtLeast()], point.GetCoresUsed(), point.GetCoverage())
			if point.Nodes == nil {
				text = "unset"
			}
			points = append(points, text)
		}
		return points
	}
	assert.Equal(t, []string{"8 nodes, ≥6 used, 0.88", "9 nodes, ≥7 used, 1.00", "≥8 nodes, ≥6 used, 0.80", "10 nodes, ≥8 used, 1.00"}, trend(&fleetv1.GetTrendRequest{}))
	assert.Equal(t, []string{"1 nodes, 1 used, 1.00", "2 nodes, 2 used, 1.00", "2 nodes, 2 used, 1.00"}, trend(&fleetv1.GetTrendRequest{OrganizationId: s.owners["zeta"].String()}))
	assert.Equal(t, "2 nodes, 2 used, 0.50", trend(&fleetv1.GetTrendRequest{ClusterId: s.id("a")})[0])
	assert.Equal(t, "unset", trend(&fleetv1.GetTrendRequest{ClusterId: s.id("b")})[2])
	const dotted, broken = `class="line bounds first" d="M[^M"]+"`, `class="line first" d="M[^M"]+M[^M"]+"`
	for path, pattern := range map[string]string{"": dotted, "/organizations/" + s.owners["acme"].String(): dotted, "/clusters/" + s.id("b"): broken} {
		assert.Regexp(t, pattern, s.page(path+"?days=7"), path)
	}
}

// writeMonth stores a cluster's last 30 days, apart from the hour that the collector is left to read. figures returns false for an unknown hour.
func (s *site) writeMonth(name string, figures func(age time.Duration) (history.Figures, bool)) {
	now := time.Now()
	life := history.Life{Born: now.Add(-40 * 24 * time.Hour).Truncate(time.Hour)}
	require.NoError(s.t, life.ClusterID.Scan(s.id(name)))
	s.createdAt(name, life.Born)
	var hours []history.Period
	for age := 30 * 24 * time.Hour; age > time.Hour; age -= time.Hour {
		if f, known := figures(age); known {
			hours = append(hours, history.Period{Unit: history.Hour, Start: history.Hour.Floor(now.Add(-age)), Life: 60, Measured: 60, Figures: f})
		}
	}
	require.NoError(s.t, pgx.BeginFunc(s.t.Context(), s.db.Admin, func(tx pgx.Tx) error {
		return historystore.New(tx).Put(s.t.Context(), historystore.Update{Life: life, Hours: hours, Now: now})
	}))
}

func TestOversizedClustersAndGrowth(t *testing.T) {
	s := newSite(t, "gardener")
	const day = 24 * time.Hour
	hour := func(cores, peakMillicores, peakMebibytes int64) history.Figures {
		return history.Figures{
			Machines: []history.Machines{{Type: "m", Nodes: 60, Amounts: history.Amounts{Millicores: 60_000 * cores, Mebibytes: 60 * 32 << 10}}},
			Details:  history.Details{Use: history.Gauge{Minutes: 60, Peak: history.Amounts{Millicores: peakMillicores, Mebibytes: peakMebibytes}}},
		}
	}
	onceIn := func(age, at time.Duration, peak int64) int64 { return map[bool]int64{true: peak}[age == at] }
	// Each has 8 cores and 32 GiB today, and uses a quarter of both.
	s.writeMonth("a", func(age time.Duration) (history.Figures, bool) { return hour(8, onceIn(age, 15*day, 7000), 0), true })
	s.writeMonth("b", func(age time.Duration) (history.Figures, bool) { return hour(8, onceIn(age, 13*day, 2400), 0), true })
	s.writeMonth("c", func(age time.Duration) (history.Figures, bool) { return hour(8, 2100, onceIn(age, day, 10<<10)), true })
	s.writeMonth("d", func(age time.Duration) (history.Figures, bool) { return hour(8, 0, 0), age < 12*day })
	s.writeMonth("e", func(age time.Duration) (history.Figures, bool) {
		return hour(map[bool]int64{true: 8, false: 3}[age < 10*day], 2200, 0), true
	})
	s.change("a", func(shoot *landscape.Shoot) {
		shoot.Workers[0].Minimum, shoot.TenantMetrics, shoot.Pods = 2, landscape.Up, []landscape.Pod{landscape.NewPod("web", "pod", "one")}
	})
	s.once()
	// Two hours, so that one is left if the clock has struck meanwhile.
	s.history(0, process.Env{"HISTORY_BACKFILL": "2h"})

	names, unjudged := s.list(&fleetv1.ListClustersRequest{Query: new("is:oversized")})
	assert.Equal(t, "ae", names, "b reached 30% of its CPU, c more of its memory, and d is measured for 86%")
	assert.Equal(t, int32(1), unjudged)
	names, _ = s.list(&fleetv1.ListClustersRequest{OrderBy: fleetv1.ClusterOrder_CLUSTER_ORDER_IDLE_CORES.Enum()})
	assert.Equal(t, "acebd", names)

	a, d := s.cluster("a").GetCluster().GetLoad(), s.cluster("d").GetCluster().GetLoad()
	assert.Equal(t, []int64{8000, 2000, 8 << 10, 2000, 6000, 250}, []int64{
		a.GetCpuCapacityM(), a.GetCpuUsedM(), a.GetMemoryUsedMi(), a.GetCpuPeakM(), a.GetCpuIdleM(), a.GetCpuRequestedM(),
	})
	assert.True(t, a.GetPoolsAtMinimum())
	assert.Equal(t, []*bool{nil, new(false)}, []*bool{d.Oversized, d.PoolsAtMinimum})
	assert.Nil(t, d.CpuRequestedM)
	assert.InDelta(t, 12.0/14, d.GetCoverage(), 0.01)
	assert.Regexp(t, `(?s)2 Shoots are oversized.*judge 1 other.*Oversized.*Not oversized.*Too little measured.*≤6<`, s.page("/capacity"))
	// Of 40 cores, the peaks were 2, 2.4, 2.1, 2 and 2.2.
	assert.Regexp(t, `(?s)Total<small>5 Shoots whose.*>2 oversized.*≤29\.3<.*>40<.*>160 GiB<`, s.page("/capacity?page_size=1"))
	assert.Contains(t, s.page("/clusters?view=capacity"), "<span>2</span> in use")

	var order []string
	for request := (&fleetv1.ListOrganizationsRequest{OrderBy: fleetv1.OrganizationOrder_ORGANIZATION_ORDER_GROWTH.Enum(), PageSize: new(int32(1))}); ; {
		response, err := s.api.ListOrganizations(t.Context(), connect.NewRequest(request))
		require.NoError(t, err)
		o := response.Msg.GetOrganizations()[0]
		order = append(order, fmt.Sprintf("%s %+.1f, %d left out, %d in use", o.GetName(), o.GetGrowth().GetCores(), o.GetGrowth().GetClustersLeftOut(), o.GetCpuUsedM()))
		if request.PageToken = response.Msg.NextPageToken; request.PageToken == nil {
			break
		}
	}
	assert.Equal(t, []string{"zeta +5.0, 0 left out, 2000 in use", "acme +0.0, 1 left out, 8000 in use"}, order, "that d is newly measured is no growth")
	assert.Equal(t, "zeta", s.csv("/organizations.csv?order_by=growth")[1][1])

	s.change("e", func(shoot *landscape.Shoot) { shoot.Hibernated = true })
	s.once()
	s.finds(map[string]string{"is:oversized": "a"})
}
