package report_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/report"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

func TestAGapInOneClusterIsNoDipInTheOrganization(t *testing.T) {
	hour := func(h int) time.Time { return time.Date(2026, 3, 1, h, 0, 0, 0, time.UTC) }
	history := func(created int, hours ...int) live.History {
		h, one := live.History{Cluster: live.Cluster{Created: hour(created)}}, new(1.0)
		h.Cluster.ID = uuid.New()
		for _, at := range hours {
			h.Moments = append(h.Moments, shootmetrics.Moment{
				At: hour(at), Resources: shootmetrics.Resources{Cores: one, MemoryBytes: one, Pods: one}, ReceiveBytesPerSecond: one, TransmitBytesPerSecond: one,
			})
		}
		return h
	}
	whole, gap, young := history(0, 1, 2, 3, 4), history(0, 1, 2, 4), history(2, 2, 3, 4)
	series := report.TimeSeries(live.Scope{}, []live.History{whole, gap, young})

	var got []string
	for _, sample := range series.GetCpuCores() {
		got = append(got, fmt.Sprint(sample.GetValue(), " ", sample.GetPartial()))
	}
	assert.Equal(t, []string{"2 false", "3 false", "2 true", "3 false"}, got)
	require.Len(t, series.GetUnavailable(), 1)
	cause := series.GetUnavailable()[0]
	assert.Equal(t, gap.Cluster.ID.String(), cause.GetClusterId())
	assert.Equal(t, organizationv1.UnavailableReason_UNAVAILABLE_REASON_PARTIAL, cause.GetReason())
	assert.Len(t, cause.GetMeasures(), 4)
}
