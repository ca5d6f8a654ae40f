package timerange_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/timerange"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

const week = 7 * 24 * time.Hour

type request = pb.GetOrgWorkloadTimeSeriesRequest

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) *timestamppb.Timestamp { return timestamppb.New(now.Add(-d)) }

func TestRangesAnHourAfterTheRequest(t *testing.T) {
	for name, c := range map[string]struct {
		request          *request
		window           int32
		start, end, step time.Duration
	}{
		"defaults":     {&request{}, 0, time.Hour - week, time.Hour, 5 * time.Minute},
		"only a start": {&request{Start: ago(time.Hour)}, 0, -time.Hour, time.Hour, 5 * time.Minute},
		"only an end":  {&request{End: ago(time.Hour)}, 0, -time.Hour - week, -time.Hour, 5 * time.Minute},
		"one instant":  {&request{Start: ago(0), End: ago(0), StepSeconds: new(int32(1))}, 0, 0, 0, time.Second},
		"a window":     {&request{Start: ago(0), End: ago(week)}, 600, 50 * time.Minute, time.Hour, 5 * time.Minute},
		"outgrown": {&request{Start: ago(11_000 * time.Second), StepSeconds: new(int32(1))}, 0,
			time.Hour - 11_000*time.Second, time.Hour, time.Second},
	} {
		window, err := timerange.Parse(c.request, c.window, now)
		require.NoError(t, err, name)
		assert.Equal(t, shootmetrics.Range{Start: now.Add(c.start), End: now.Add(c.end), Step: c.step}, window.At(now.Add(time.Hour)), name)
	}
}

func TestBadRangesSayWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		request *request
		want    string
	}{
		{&request{Start: ago(0), End: ago(time.Second)}, "before it starts"},
		{&request{Start: ago(-time.Hour)}, "before it starts"},
		{&request{Start: &timestamppb.Timestamp{Seconds: math.MaxInt64}}, "start is not a valid"},
		{&request{End: &timestamppb.Timestamp{Nanos: -1}}, "end is not a valid"},
		{&request{Start: timestamppb.New(time.Time{}), StepSeconds: new(int32(math.MaxInt32))}, "longer than 100 years"},
	} {
		_, err := timerange.Parse(c.request, 0, now)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestTheSuggestedStepIsTheSmallestThatFits(t *testing.T) {
	for window, smallest := range map[int32]int32{11_001: 2, 22_000: 2, 22_001: 3, 604_800: 55, 2_592_000: 236, math.MaxInt32: 195_226} {
		_, err := timerange.Parse(&request{StepSeconds: new(smallest - 1)}, window, now)
		require.Error(t, err)
		assert.Regexp(t, fmt.Sprintf("at least %d$", smallest), err.Error())
		_, err = timerange.Parse(&request{StepSeconds: &smallest}, window, now)
		assert.NoError(t, err)
	}
}
