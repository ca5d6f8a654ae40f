package main

import (
	"maps"
	"net/http"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTheBinary(t *testing.T) {
	db := pgtest.New(t)
	require.NoError(t, sample.Showcase().Insert(t.Context(), db.Admin))
	env := process.Env{"DATABASE_URL": db.URL(database.RoleStaffAPI), "JWT_SECRET": "a secret"}

	for variable, value := range map[string]string{"JWT_SECRET": "", "STAFF_LOGIN_URL": "javascript:alert(1)"} {
		wrong := maps.Clone(env)
		wrong[variable] = value
		result := process.Exec(t, name, wrong)
		assert.Equal(t, 1, result.ExitCode)
		assert.Contains(t, result.Stderr, variable)
	}

	// gRPC without TLS, as it arrives from an ingress.
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	running := process.Serve(t, name, env)
	request := connect.NewRequest(&fleetv1.GetFleetSummaryRequest{})
	request.Header().Set("Authorization", "Bearer "+tokens.Staff(env["JWT_SECRET"]))
	response, err := fleetv1connect.NewFleetServiceClient(&http.Client{Transport: transport}, running.URL, connect.WithGRPC()).GetFleetSummary(t.Context(), request)
	require.NoError(t, err)
	assert.EqualValues(t, 16, response.Msg.GetSummary().GetClusters())
	transport.CloseIdleConnections()
	require.NoError(t, running.Stop())
}
