package api_test

import (
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/common/token"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/tokens"
)

func TestAStreamPushesNewNumbersAndKeepsItsRange(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(promsource.PerShoot)
	stream := w.open(w.as(w.viewer), "StreamOrgWorkloadMetrics", `{"windowSeconds": 7200, "stepSeconds": 3600}`)
	defer stream.Close()
	require.True(t, stream.Receive(), stream.Err())
	first := answerOf(t, stream.Msg())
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
		"when its token expires":     {12 * time.Second, func(*world) {}, connect.CodeUnauthenticated},
		"when the server shuts down": {time.Hour, func(w *world) { w.shutDown() }, connect.CodeUnavailable},
		"when its member is revoked": {time.Hour, func(w *world) { w.exec("UPDATE tenant.organizations_users SET status = 'revoked'") },
			connect.CodePermissionDenied},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).start(promsource.Mock)
			signed := tokens.Mint(secret, token.Tenant, token.Identity{
				Subject: w.admin, OrganizationIDs: []uuid.UUID{w.acme.ID}, Expires: time.Now().Add(c.lifetime),
			})
			stream := w.open(headers(signed, w.acme.ID.String()), "StreamProjectWorkloadMetrics", ids(w.web.ID, w.shop.ID))
			defer stream.Close()
			require.True(t, stream.Receive(), stream.Err())
			c.then(w)
			require.False(t, stream.Receive())
			assert.Equal(t, c.want, connect.CodeOf(stream.Err()), stream.Err())
		})
	}
}

func TestAStreamEndsWhenItsClientLeaves(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(promsource.Mock)
	stream := w.open(w.as(w.admin), "StreamClusterWorkloadMetrics", ids(w.web.ID, w.shop.ID))
	require.True(t, stream.Receive(), stream.Err())
	require.Equal(t, int32(1), w.running.Load())
	require.NoError(t, stream.Close())
	require.Eventually(t, func() bool { return w.running.Load() == 0 }, time.Minute, 10*time.Millisecond)
	assert.NotContains(t, w.log(), "request failed")
}
