package api_test

import (
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/token"
)

func TestAStreamPushesNewNumbersAndKeepsItsRange(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(gardenconn.PerShoot)
	stream := w.open(w.as(w.viewer), "StreamOrgWorkloadMetrics", `{"windowSeconds": 7200, "stepSeconds": 3600}`)
	defer stream.Close()
	first, err := w.settled(stream)
	require.NoError(t, err)
	assert.Equal(t, []string{"8", "8", "8"}, first.child("timeSeries").rows("podCount", "value"))

	w.landscape.Update(w.shoots[0], func(s *landscape.Shoot) { s.Pods = s.Pods[:3] })
	for now := first; now.child("totals").child("pods").field("used") != "3"; {
		require.True(t, stream.Receive(), stream.Err())
		now = answerOf(t, stream.Msg())
		assert.JSONEq(t, first.field("timeSeries"), now.field("timeSeries"))
	}
}

func TestAStreamEnds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lifetime time.Duration
		then     func(*world)
		want     connect.Code
	}{
		"when its token expires":     {2 * time.Second, func(*world) {}, connect.CodeUnauthenticated},
		"when the server shuts down": {time.Hour, func(w *world) { w.shutDown() }, connect.CodeUnavailable},
		"when its member is revoked": {time.Hour, func(w *world) { w.exec("UPDATE tenant.organizations_users SET status = 'revoked'") },
			connect.CodePermissionDenied},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).start(gardenconn.Mock)
			stream := w.pushing(c.lifetime)
			defer stream.Close()
			c.then(w)
			// On a slow machine, a few pushes may come first.
			for pushes := 0; stream.Receive(); pushes++ {
				require.Less(t, pushes, 8, "the stream goes on")
			}
			assert.Equal(t, c.want, connect.CodeOf(stream.Err()), stream.Err())
		})
	}
}

// pushing returns a stream after its first push. Its token lives longer than asked if the machine is too slow for that.
func (w *world) pushing(lifetime time.Duration) *connect.ServerStreamForClient[dynamicpb.Message] {
	for ; ; lifetime *= 2 {
		signed := tokens.Mint(secret, token.Tenant, token.Identity{
			Subject: w.admin, OrganizationIDs: []uuid.UUID{w.acme.ID}, Expires: time.Now().Add(lifetime),
		})
		stream := w.open(headers(signed, w.acme.ID.String()), "StreamProjectWorkloadMetrics", ids(w.web.ID, w.shop.ID))
		if stream.Receive() {
			return stream
		}
		require.ErrorContains(w.t, stream.Err(), "expired")
		require.Less(w.t, lifetime, time.Minute)
		require.NoError(w.t, stream.Close())
	}
}

func TestAUserHoldsOnlySoManyRanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(gardenconn.Mock)
	const allowed = 32
	var last *connect.ServerStreamForClient[dynamicpb.Message]
	for range allowed {
		last = w.pushing(time.Hour)
		defer last.Close()
	}
	for name, method := range methods() {
		if method.Input().Fields().ByName("step_seconds") != nil {
			_, err := w.call(w.as(w.admin), name, ids(w.web.ID, w.shop.ID))
			assert.Equal(t, connect.CodeResourceExhausted, connect.CodeOf(err), name)
		}
	}
	_, err := w.call(w.as(w.viewer), "GetOrgWorkloadTimeSeries", ids(w.web.ID, w.shop.ID))
	require.NoError(t, err, "another user is served")

	require.NoError(t, last.Close())
	require.Eventually(t, func() bool { return w.running.Load() == allowed-1 }, time.Minute, 10*time.Millisecond)
	for range 2 {
		w.get("GetOrgWorkloadTimeSeries", ids(w.web.ID, w.shop.ID))
	}
}

func TestAStreamEndsWhenItsClientLeaves(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(gardenconn.Mock)
	stream := w.open(w.as(w.admin), "StreamClusterWorkloadMetrics", ids(w.web.ID, w.shop.ID))
	require.True(t, stream.Receive(), stream.Err())
	require.Equal(t, int32(1), w.running.Load())
	require.NoError(t, stream.Close())
	require.Eventually(t, func() bool { return w.running.Load() == 0 }, time.Minute, 10*time.Millisecond)
	assert.NotContains(t, w.log(), "request failed")
}
