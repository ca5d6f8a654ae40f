package main

import (
	"io"
	"maps"
	"net/http"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/token"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTheBinary(t *testing.T) {
	db := pgtest.New(t)
	require.NoError(t, sample.Showcase().Insert(t.Context(), db.Admin))
	env := process.Env{"DATABASE_URL": db.URL(database.LoginStaffAPI), "JWT_SECRET": "a secret"}

	for variable, value := range map[string]string{"JWT_SECRET": "", "STAFF_LOGIN_URL": "javascript:alert(1)", "STAFF_ACCEPT_MISSING_AUDIENCE": "perhaps"} {
		wrong := maps.Clone(env)
		wrong[variable] = value
		result := process.Exec(t, "platform-admin-api", wrong)
		assert.Equal(t, 1, result.ExitCode)
		assert.Contains(t, result.Stderr, variable)
	}

	// gRPC without TLS, as it arrives from an ingress.
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	running := process.Serve(t, "platform-admin-api", env)
	request := connect.NewRequest(&fleetv1.GetFleetSummaryRequest{})
	request.Header().Set("Authorization", "Bearer "+tokens.Staff(env["JWT_SECRET"]))
	response, err := fleetv1connect.NewFleetServiceClient(&http.Client{Transport: transport}, running.URL, connect.WithGRPC()).GetFleetSummary(t.Context(), request)
	require.NoError(t, err)
	assert.EqualValues(t, 16, response.Msg.GetSummary().GetClusters())
	transport.CloseIdleConnections()
	require.NoError(t, running.Stop())
}

func TestAStaffTokenWithoutAnAudience(t *testing.T) {
	url := pgtest.New(t).URL(database.LoginStaffAPI)
	for _, accept := range []string{"", "true"} {
		running := process.Serve(t, "platform-admin-api", process.Env{"DATABASE_URL": url, "JWT_SECRET": "a secret", "STAFF_ACCEPT_MISSING_AUDIENCE": accept})
		for _, path := range []string{"/platform", fleetv1connect.FleetServiceGetFleetSummaryProcedure + "?encoding=json&message=%7B%7D"} {
			get := func(signed string) (int, string) {
				request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, running.URL+path, nil)
				require.NoError(t, err)
				request.Header.Set("Cookie", "dcim_auth="+signed)
				response, err := http.DefaultClient.Do(request)
				require.NoError(t, err)
				defer response.Body.Close()
				body, err := io.ReadAll(response.Body)
				require.NoError(t, err)
				return response.StatusCode, string(body)
			}
			for _, kind := range []token.Kind{token.Staff, token.Tenant} {
				for _, bad := range tokens.Invalid("a secret", kind) {
					status, body := get(bad.Token)
					switch ofAugust := kind == token.Staff && bad.Name == "no audience"; {
					case ofAugust && accept != "", kind == token.Tenant && bad.Name == "the other kind":
						assert.Equal(t, http.StatusOK, status, bad.Name)
					case ofAugust:
						assert.Contains(t, body, "STAFF_ACCEPT_MISSING_AUDIENCE=true")
						fallthrough
					default:
						assert.Equal(t, http.StatusUnauthorized, status, "%s, %s", kind.Issuer, bad.Name)
					}
				}
			}
		}
	}
}
