package bothsources

import (
	"net/http"
	"testing"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	organizationv1 "github.com/fleetview-dev/fleetview/proto/organization/v1"
	"github.com/fleetview-dev/fleetview/proto/organization/v1/organizationv1connect"
)

func TestAnAdminGetsTheOrganizationsOwnReport(t *testing.T) {
	s := newSite(t, "fundament")
	p, acme := newPast(s), s.owners["acme"]
	s.history(0, nil)
	// One cluster is newer than the catalog, and of another Fundament keeps no row. No hour is final, even if a month has just ended.
	require.NoError(t, s.db.Exec(t.Context(), "UPDATE fleetview.history_status SET final_before = 'epoch'; UPDATE fleetview.organizations SET final_before = 'epoch'"))
	s.add("acme", "f")
	s.createdAt("f", p.at(180))
	s.exec(`WITH pools AS (DELETE FROM tenant.node_pools WHERE cluster_id = $1), syncs AS (DELETE FROM tenant.cluster_outbox WHERE cluster_id = $1)
		DELETE FROM tenant.clusters WHERE id = $1`, "b")

	client := organizationv1connect.NewUsageServiceClient(http.DefaultClient, process.Serve(t, "organization-api", process.Env{
		"DATABASE_URL": s.db.URL(database.LoginTenantAPI), "JWT_SECRET": secret, "PROMETHEUS_URL": "mock",
	}).URL)
	call := func(role string, organization uuid.UUID, token *string) (*connect.Response[organizationv1.GetUsageReportResponse], error) {
		request := connect.NewRequest(&organizationv1.GetUsageReportRequest{
			Start: timestamppb.New(p.start), End: timestamppb.New(p.end), PageSize: new(int32(3)), PageToken: token,
		})
		request.Header().Set("Authorization", "Bearer "+tokens.Tenant(secret, memberOf("acme", role), organization))
		request.Header().Set("Fun-Organization", organization.String())
		return client.GetUsageReport(t.Context(), request)
	}
	first, err := call("admin", acme, nil)
	require.NoError(t, err)
	second, err := call("admin", acme, first.Msg.NextPageToken)
	require.NoError(t, err)
	var rows []string
	for _, row := range append(first.Msg.GetClusters(), second.Msg.GetClusters()...) {
		rows = append(rows, row.GetClusterName()+" "+inMinutes(row))
	}
	assert.Equal(t, []string{"a 480 240/0/0", "b 480 240/0/0", "c 480 240/0/0", "d 480 240/0/0", "f unset 0/0/60"}, rows)
	assert.Equal(t, "≥1920 960/0/60", inMinutes(second.Msg.GetTotals()))
	assert.Nil(t, second.Msg.NextPageToken)

	_, err = call("viewer", acme, nil)
	assert.ErrorContains(t, err, "permission_denied: only the organization's admins")
	_, err = call("admin", s.owners["zeta"], nil)
	assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err))
}
