package report_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/report"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

func TestAGapInOneClusterIsNoDipInTheOrganization(t *testing.T) {
	hour := func(h int) time.Time { return time.Date(2026, 3, 1, h, 0, 0, 0, time.UTC) }
	clusters := make([]live.Cluster, 3)
	for i, created := range []int{0, 0, 2} {
		clusters[i].ID, clusters[i].Created = uuid.New(), hour(created)
	}
	sum, one := live.NewSum(shootmetrics.Range{Start: hour(0), End: hour(5), Step: time.Hour}, clusters), new(1.0)
	const gap = 1
	for i, hours := range [][]int{{1, 2, 3, 4}, gap: {1, 2, 4}, {2, 3, 4}} {
		var moments []shootmetrics.Moment
		for _, at := range hours {
			moments = append(moments, shootmetrics.Moment{
				At: hour(at), Resources: shootmetrics.Resources{Cores: one, MemoryBytes: one, Pods: one}, ReceiveBytesPerSecond: one, TransmitBytesPerSecond: one,
			})
		}
		sum.Add(i, moments)
	}
	series := report.TimeSeries(live.Scope{}, sum.Series())

	var got []string
	for _, sample := range series.GetCpuCores() {
		got = append(got, fmt.Sprint(sample.GetValue(), " ", sample.GetPartial()))
	}
	assert.Equal(t, []string{"2 false", "3 false", "2 true", "3 false"}, got)
	require.Len(t, series.GetUnavailable(), 1)
	cause := series.GetUnavailable()[0]
	assert.Equal(t, clusters[gap].ID.String(), cause.GetClusterId())
	assert.Equal(t, organizationv1.UnavailableReason_UNAVAILABLE_REASON_PARTIAL, cause.GetReason())
	assert.Len(t, cause.GetMeasures(), 4)
}

func TestAClusterThatIsCutShortSaysOnlyThat(t *testing.T) {
	now := time.Now().Truncate(time.Hour)
	one := new(1.0)
	newest := shootmetrics.Moment{At: now, Resources: shootmetrics.Resources{Cores: one, MemoryBytes: one, Pods: one}, ReceiveBytesPerSecond: one, TransmitBytesPerSecond: one}
	for _, moments := range [][]shootmetrics.Moment{nil, {newest}} {
		sum := live.NewSum(shootmetrics.Range{Start: now.Add(-time.Hour), End: now, Step: time.Hour}, make([]live.Cluster, 1))
		sum.AddCutShort(0, moments)
		series := report.TimeSeries(live.Scope{}, sum.Series())
		assert.Len(t, series.GetCpuCores(), len(moments))
		require.Len(t, series.GetUnavailable(), 1)
		assert.Equal(t, live.TooLarge, series.GetUnavailable()[0].GetReason())
	}
}

func TestAnAbridgedClusterKeepsItsTotalsAndSaysWhatItLacks(t *testing.T) {
	all := shootmetrics.Resources{Cores: new(1.0), MemoryBytes: new(1.0), Pods: new(7.0)}
	current := live.Current{Abridged: true, Usage: shootmetrics.Usage{Used: all, Capacity: all}}
	cluster, project := report.Cluster(current), report.Project(&live.Project{Names: []string{"shop"}}, []live.Current{current})
	assert.EqualValues(t, 7, cluster.GetTotals().GetPods().GetUsed())
	assert.Nil(t, project.GetTotals())
	for _, causes := range [][]*organizationv1.Unavailable{cluster.GetUnavailable(), project.GetUnavailable()} {
		require.Len(t, causes, 1)
		assert.Equal(t, live.TooLarge, causes[0].GetReason())
		assert.Contains(t, causes[0].GetMeasures(), organizationv1.Measure_MEASURE_NAMESPACE_PODS)
	}
}
