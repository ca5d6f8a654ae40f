package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	"connectrpc.com/grpcreflect"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/token"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

// everyPath returns each page, each file, and each method as a GET.
func everyPath(fleet *sample.Fleet) []string {
	organization, cluster := fleet.Organizations[0].ID.String(), fleet.Find("production").ID.String()
	paths := []string{
		"/platform", "/platform/organizations", "/platform/organizations/" + organization, "/platform/clusters",
		"/platform/clusters/" + cluster, "/platform/drift", "/platform/clusters.csv", "/platform/organizations.csv",
		"/platform/checks", "/platform/checks.csv",
	}
	messages := map[protoreflect.Name]string{"GetCluster": `"clusterId":"` + cluster + `"`, "GetOrganization": `"organizationId":"` + organization + `"`}
	messages["GroupClusters"] = `"by":"seed"`
	methods := fleetv1.File_fleet_v1_fleet_proto.Services().Get(0).Methods()
	for i := range methods.Len() {
		name := methods.Get(i).Name()
		paths = append(paths, fmt.Sprintf("/%s/%s?encoding=json&message=%s", fleetv1connect.FleetServiceName, name, url.QueryEscape("{"+messages[name]+"}")))
	}
	return paths
}

func TestOnlyAStaffTokenGetsIn(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	for _, path := range everyPath(fleet) {
		admitted := s.fetch(s.sending("Cookie", "dcim_auth="+tokens.Staff(secret)), path)
		assert.Equal(t, http.StatusOK, admitted.status, path)
		assert.Equal(t, "no-store", admitted.header.Get("Cache-Control"), path)

		anonymous := s.fetch(s.server.Client(), path)
		assert.Equal(t, http.StatusUnauthorized, anonymous.status, path)
		if strings.HasPrefix(path, "/platform") {
			assert.Contains(t, anonymous.body, `href="`+loginURL)
		}
		for _, bad := range tokens.Invalid(secret, token.Staff) {
			for _, client := range []*http.Client{s.sending("Authorization", "Bearer "+bad.Token), s.sending("Cookie", "dcim_auth="+bad.Token)} {
				refused := s.fetch(client, path)
				assert.Equal(t, http.StatusUnauthorized, refused.status, "%s: %s", path, bad.Name)
				assert.Contains(t, refused.body, bad.Reason, "%s: %s", path, bad.Name)
			}
		}
	}
}

func TestEveryProtocolAndReflection(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	for _, protocol := range []connect.ClientOption{connect.WithProtoJSON(), connect.WithGRPC(), connect.WithGRPCWeb()} {
		request := connect.NewRequest(&fleetv1.GetFleetSummaryRequest{})
		response, err := fleetv1connect.NewFleetServiceClient(s.client, s.server.URL, protocol).GetFleetSummary(t.Context(), request)
		require.NoError(t, err)
		assert.EqualValues(t, 16, response.Msg.GetSummary().GetClusters())
		_, err = fleetv1connect.NewFleetServiceClient(s.server.Client(), s.server.URL, protocol).GetFleetSummary(t.Context(), request)
		assert.Equal(t, connect.CodeUnauthenticated, connect.CodeOf(err))
	}

	reflect := func(client *http.Client) ([]protoreflect.FullName, error) {
		stream := grpcreflect.NewClient(client, s.server.URL).NewStream(t.Context())
		defer stream.Close()
		return stream.ListServices()
	}
	services, err := reflect(s.client)
	require.NoError(t, err)
	assert.Equal(t, []protoreflect.FullName{fleetv1connect.FleetServiceName}, services)
	_, err = reflect(s.server.Client())
	assert.Equal(t, connect.CodeUnauthenticated, connect.CodeOf(err))

	header := s.fetch(s.sending("Origin", origin), fleetv1connect.FleetServiceGetFleetSummaryProcedure).header
	assert.Equal(t, "true", header.Get("Access-Control-Allow-Credentials"))
}

func TestTheStaffRoleCannotWriteOrReadPeople(t *testing.T) {
	t.Parallel()
	for _, db := range []*pgtest.DB{pgtest.New(t), pgtest.MigratedHost(t)} {
		rows, _ := db.Admin.Query(t.Context(), `SELECT c.oid::regclass::text, quote_ident(attname) FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
			WHERE relkind = 'r' AND attnum > 0 AND NOT attisdropped AND attidentity = '' AND attgenerated = ''
			AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')`)
		columns, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Table, Name string }])
		require.NoError(t, err)
		require.Greater(t, len(columns), 100)
		statements := map[string]bool{
			"SELECT FROM tenant.users": true, "SELECT FROM tenant.organizations_users": true, "SELECT FROM tenant.project_members": true,
			"SELECT FROM tenant.clusters": true, "SELECT FROM fleetview.fundament_clusters()": true, "CREATE TABLE fleetview.mine ()": true,
		}
		for _, c := range columns {
			for _, statement := range []string{"INSERT INTO %[1]s (%[2]s) VALUES (NULL)", "UPDATE %[1]s SET %[2]s = NULL", "DELETE FROM %[1]s", "TRUNCATE %[1]s"} {
				statements[fmt.Sprintf(statement, c.Table, c.Name)] = true
			}
		}
		staff := db.Pool(t, database.LoginStaffAPI)
		for statement := range statements {
			_, err := staff.Exec(t.Context(), statement)
			require.ErrorContains(t, err, "permission denied", statement)
		}
		for _, role := range []string{database.LoginPublicAPI, database.LoginTenantAPI} {
			for _, view := range []string{"cluster_states", "worker_states", "clusters", "organizations"} {
				_, err := db.Pool(t, role).Exec(t.Context(), "SELECT FROM fleetview."+view)
				require.ErrorContains(t, err, "permission denied", "%s reads %s", role, view)
			}
		}
	}
}

func TestDatabaseErrorsStayInTheLog(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	s.exec("REVOKE ALL ON fleetview.worker_heartbeats FROM " + database.LoginStaffAPI)
	for _, path := range everyPath(fleet) {
		failed := s.fetch(s.client, path)
		assert.Equal(t, http.StatusInternalServerError, failed.status, path)
		assert.NotRegexp(t, "worker_heartbeats|permission|SQLSTATE", failed.body, path)
	}
	assert.Equal(t, len(everyPath(fleet)), strings.Count(s.log.String(), "permission denied"))
}

func TestAStalledDatabaseHoldsNobodyForever(t *testing.T) {
	t.Parallel()
	s := serveFrom(t, pgtest.New(t), &sample.Fleet{}, 100*time.Millisecond)
	require.NoError(t, pgx.BeginFunc(t.Context(), s.db.Admin, func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), "LOCK fleetview.clusters")
		require.NoError(t, err)
		_, err = s.api.GetFleetSummary(t.Context(), connect.NewRequest(&fleetv1.GetFleetSummaryRequest{}))
		assert.Equal(t, connect.CodeDeadlineExceeded, connect.CodeOf(err))
		assert.Equal(t, http.StatusServiceUnavailable, s.fetch(s.client, "/platform").status)
		assert.Equal(t, http.StatusServiceUnavailable, s.fetch(s.client, "/platform/clusters.csv").status)
		return nil
	}))
}
