package main

import (
	"net/http"
	"testing"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
	"github.com/fleetview-dev/fleetview/proto/organization/v1/organizationv1connect"
)

const secret = "a secret for tests"

func TestMain(m *testing.M) { pgtest.Main(m) }

// insertAcme writes an organization with one admin and the clusters.
func insertAcme(t *testing.T, db *pgtest.DB, clusters ...*fundamentdb.Cluster) *fundamentdb.Organization {
	t.Helper()
	acme := &fundamentdb.Organization{Name: "acme", Members: []fundamentdb.Member{{User: uuid.New(), Role: "admin"}}, Clusters: clusters}
	require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin, acme))
	return acme
}

func asAdmin[T any](organization *fundamentdb.Organization, message *T) *connect.Request[T] {
	request := connect.NewRequest(message)
	request.Header().Set("Authorization", "Bearer "+tokens.Tenant(secret, organization.Members[0].User, organization.ID))
	request.Header().Set("Fun-Organization", organization.ID.String())
	return request
}

func TestShutdownEndsStreamsAndDoesNotWaitForThem(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	acme := insertAcme(t, db, &fundamentdb.Cluster{Name: "web"})
	service := process.Serve(t, name, process.Env{
		"DATABASE_URL": db.URL(database.LoginTenantAPI), "JWT_SECRET": secret, "PROMETHEUS_URL": "mock", "SHUTDOWN_TIMEOUT": "1h",
	})

	_, err := organizationv1connect.NewPublicListingServiceClient(http.DefaultClient, service.URL).
		SetPublicListing(t.Context(), asAdmin(acme, &pb.SetPublicListingRequest{Listed: new(true)}))
	assert.Equal(t, connect.CodeFailedPrecondition, connect.CodeOf(err), "self-service is off by default")

	stream, err := organizationv1connect.NewMetricsServiceClient(http.DefaultClient, service.URL).
		StreamOrgWorkloadMetrics(t.Context(), asAdmin(acme, &pb.StreamOrgWorkloadMetricsRequest{}))
	require.NoError(t, err)
	defer stream.Close()
	require.True(t, stream.Receive(), stream.Err())
	assert.Len(t, stream.Msg().GetTimeSeries().GetPodCount(), 7*24*12+1, "a week, every five minutes")

	require.NoError(t, service.Stop())
	require.False(t, stream.Receive())
	assert.Equal(t, connect.CodeUnavailable, connect.CodeOf(stream.Err()))
	assert.ErrorContains(t, stream.Err(), "shutting down")
}

func TestAWrongSettingIsNamed(t *testing.T) {
	t.Parallel()
	result := process.Exec(t, name, process.Env{"PUBLIC_LISTING_SELF_SERVICE": "perhaps"})
	assert.Equal(t, 1, result.ExitCode)
	for _, variable := range []string{"PUBLIC_LISTING_SELF_SERVICE", "JWT_SECRET", "DATABASE_URL"} {
		assert.Contains(t, result.Stderr, variable)
	}
}
