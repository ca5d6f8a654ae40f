package api_test

import (
	"fmt"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

func (w *world) publiclyListed() (names []string) {
	const query = "SELECT array_agg(name) FROM fleetview.public_overview()"
	require.NoError(w.t, w.db.Pool(w.t, database.LoginPublicAPI).QueryRow(w.t.Context(), query).Scan(&names))
	return names
}

func TestAnAdminOptsInAndTheLogSaysWho(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.selfService = true
	w.start(gardenconn.Mock)
	assert.Equal(t, answer{"listed": []byte("false"), "selfService": []byte("true")}, w.get("GetPublicListing", `{}`))

	for range 2 {
		assert.Equal(t, "true", w.get("SetPublicListing", `{"listed": true}`).field("listed"))
	}
	assert.Equal(t, "true", w.get("GetPublicListing", `{}`).field("listed"))
	assert.Equal(t, []string{"acme"}, w.publiclyListed())
	assert.Equal(t, 1, strings.Count(w.log(), fmt.Sprintf("organization_id=%s user_id=%s listed=true", w.acme.ID, w.admin)))
}

func TestWithoutSelfServiceOnlyOptingOutWorks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acme.Listed, w.other.Listed = true, true
	w.start(gardenconn.Mock)

	assert.Equal(t, "false", w.get("SetPublicListing", `{"listed": false}`).field("listed"))
	assert.Contains(t, w.log(), "listed=false")
	_, err := w.call(w.as(w.admin), "SetPublicListing", `{"listed": true}`)
	assert.Equal(t, connect.CodeFailedPrecondition, connect.CodeOf(err))
	assert.Equal(t, []string{"other"}, w.publiclyListed())
}
