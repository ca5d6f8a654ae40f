package api_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// with300Clusters has none that is asked, so that only their number counts.
func with300Clusters(t *testing.T) *world {
	w := newWorld(t)
	for i := range 299 {
		w.addCluster(fmt.Sprint("more-", i), func(*landscape.Shoot) {}).Status = "progressing"
	}
	w.shoots = w.shoots[:1]
	w.shoots[0].Hibernated = true
	return w.start(gardenconn.PerShoot)
}

func TestACallPastTheBudgetIsRefusedWithAStepThatFits(t *testing.T) {
	t.Parallel()
	w := with300Clusters(t)

	for _, method := range []string{"GetOrgWorkloadTimeSeries", "StreamOrgWorkloadMetrics"} {
		_, err := w.call(w.as(w.admin), method, `{"stepSeconds": 55}`)
		require.Equal(t, connect.CodeResourceExhausted, connect.CodeOf(err), err)
		step := regexp.MustCompile(`10997 points over 300 clusters.* step_seconds to at least (\d+)`).FindStringSubmatch(err.Error())
		require.NotNil(t, step, err)
		w.get(method, `{"stepSeconds": `+step[1]+`}`)
		require.Eventually(t, func() bool { return w.running.Load() == 0 }, time.Minute, 10*time.Millisecond)
	}
}

func TestAStreamsFirstPushDoesNotWaitForAHangingCluster(t *testing.T) {
	t.Parallel()
	w, answer := newWorld(t), make(chan struct{})
	slow := w.addCluster("slow", func(s *landscape.Shoot) { s.OnQuery = func() { <-answer } })
	w.start(gardenconn.PerShoot)
	stream := w.open(w.as(w.admin), "StreamOrgWorkloadMetrics", `{"windowSeconds": 3600, "stepSeconds": 3600}`)
	defer stream.Close()
	require.True(t, stream.Receive(), stream.Err())
	close(answer)

	first, pending := answerOf(t, stream.Msg()), slow.ID.String()+" PENDING"
	assert.Contains(t, first.rows("unavailable", "clusterId", "reason"), pending)
	assert.Contains(t, first.child("timeSeries").rows("unavailable", "clusterId", "reason"), pending)
	assert.False(t, slices.Contains(first.child("timeSeries").rows("podCount", "value", "partial"), "8 -"), "a sum without it is marked")

	whole, err := w.settled(stream)
	require.NoError(t, err)
	assert.Equal(t, "16", whole.child("totals").child("pods").field("used"))
	assert.Equal(t, []string{"16 -", "16 -"}, whole.child("timeSeries").rows("podCount", "value", "partial"))
}

func TestStreamsThatShareALargeRangeOutlastAChangeOfScope(t *testing.T) {
	t.Parallel()
	w := with300Clusters(t)

	// This range takes over half of the budget, so the old and the new one do not fit together.
	var streams [2]*connect.ServerStreamForClient[dynamicpb.Message]
	for i := range streams {
		streams[i] = w.open(w.as(w.admin), "StreamOrgWorkloadMetrics", `{"stepSeconds": 270}`)
		defer streams[i].Close()
		require.True(t, streams[i].Receive(), streams[i].Err())
	}
	w.exec("UPDATE tenant.clusters SET deleted = now() WHERE name = 'more-0'")
	for _, stream := range streams {
		for len(answerOf(t, stream.Msg()).rows("clusters", "clusterId")) != 299 {
			require.True(t, stream.Receive(), stream.Err())
		}
	}
}
