package api_test

import (
	"net/http"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/token"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
	"github.com/fleetview-dev/fleetview/proto/organization/v1/organizationv1connect"
)

func TestEveryMethodRefusesThoseWhoDoNotBelong(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// Each is still on the project, and has a token that names the organization.
	former := map[string]fundamentdb.Member{
		"revoked": {Status: "revoked"}, "pending": {Status: "pending"}, "declined": {Status: "declined"}, "removed": {Deleted: true},
	}
	for name, member := range former {
		member.User, member.Role = uuid.New(), "admin"
		former[name], w.acme.Members = member, append(w.acme.Members, member)
		w.shop.Members = append(w.shop.Members, fundamentdb.Member{User: member.User, Role: "admin"})
	}
	w.start(gardenconn.PerShoot)
	acme, other, system := w.acme.ID.String(), w.other.ID.String(), uuid.MustParse("019b4000-0000-7000-8000-000000000000")
	w.exec("INSERT INTO tenant.organizations_users (organization_id, user_id, permission, status) VALUES ($1, $2, 'admin', 'accepted')", system, w.admin)
	good := tokens.Tenant(secret, w.admin, w.acme.ID)

	refusals := map[connect.Code]map[string]http.Header{
		connect.CodeUnauthenticated: {"no token": {"Fun-Organization": {acme}}, "staff": headers(tokens.Staff(secret), acme)},
		connect.CodeInvalidArgument: {
			"no header": {"Authorization": {"Bearer " + good}}, "malformed header": headers(good, "acme"),
			"two headers": {"Authorization": {"Bearer " + good}, "Fun-Organization": {acme, other}},
		},
		connect.CodePermissionDenied: {
			"a header outside the token": headers(good, other),
			"a token for another":        headers(tokens.Tenant(secret, w.admin, w.other.ID), acme),
			"a claim without a row":      headers(tokens.Tenant(secret, w.admin, w.other.ID), other),
			"the system organization":    headers(tokens.Tenant(secret, w.admin, system), system.String()),
		},
	}
	for _, bad := range tokens.Invalid(secret, token.Tenant) {
		refusals[connect.CodeUnauthenticated][bad.Name] = headers(bad.Token, acme)
	}
	for name, member := range former {
		refusals[connect.CodePermissionDenied][name] = w.as(member.User)
	}

	require.Len(t, methods(), 16)
	for method := range methods() {
		for want, callers := range refusals {
			for name, header := range callers {
				_, err := w.call(header, method, ids(w.web.ID, w.shop.ID))
				assert.Equal(t, want, connect.CodeOf(err), "%s, %s: %v", method, name, err)
			}
		}
	}
	assert.Zero(t, w.queries())

	for method := range methods() {
		w.get(method, ids(w.web.ID, w.shop.ID))
	}
	w.exec("UPDATE tenant.organizations SET deleted = now()")
	for method := range methods() {
		_, err := w.call(w.as(w.admin), method, ids(w.web.ID, w.shop.ID))
		assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err), method)
	}
}

func TestAnotherOrganizationsIDsAreAsIfTheyDidNotExist(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// Even an admin of both acts for one at a time.
	theirs := w.other.Clusters[0]
	w.other.Members, theirs.Projects[0].Members = w.acme.Members, w.acme.Members
	w.start(gardenconn.PerShoot)
	header := headers(tokens.Tenant(secret, w.admin, w.acme.ID, w.other.ID), w.acme.ID.String())

	checked := 0
	for name, method := range methods() {
		if fields := method.Input().Fields(); fields.ByName("cluster_id") == nil && fields.ByName("project_id") == nil {
			continue
		}
		checked++
		_, foreign := w.call(header, name, ids(theirs.ID, theirs.Projects[0].ID))
		_, missing := w.call(header, name, ids(uuid.New(), uuid.New()))
		require.Equal(t, connect.CodePermissionDenied, connect.CodeOf(foreign), name)
		require.EqualError(t, missing, foreign.Error(), name)
		for _, body := range []string{`{}`, `{"clusterId": "web", "projectId": "shop"}`} {
			_, err := w.call(header, name, body)
			optional := name == "ListOutages" && body == `{}`
			assert.Equal(t, !optional, connect.CodeOf(err) == connect.CodeInvalidArgument, name)
		}
	}
	assert.Equal(t, 8, checked)
	assert.Zero(t, w.queries())
}

func TestAViewerSeesClustersAndOnlyTheirOwnProjects(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.blog.Members = []fundamentdb.Member{{User: w.viewer, Role: "viewer"}}
	w.shop.Members = []fundamentdb.Member{{User: w.viewer, Role: "admin", Deleted: true}, {User: w.admin, Role: "viewer"}}
	w.start(gardenconn.Mock)

	for method := range methods() {
		forAdmins := strings.Contains(method, "Listing") || strings.HasSuffix(method, "Report") || method == "ListOutages"
		_, err := w.call(w.as(w.viewer), method, ids(w.web.ID, w.blog.ID))
		assert.Equal(t, forAdmins, err != nil, "%s: %v", method, err)
		_, err = w.call(w.as(w.viewer), method, ids(w.web.ID, w.shop.ID))
		assert.Equal(t, forAdmins || strings.Contains(method, "Project"), connect.CodeOf(err) == connect.CodePermissionDenied, method)
	}

	w.exec("UPDATE tenant.projects SET deleted = now() WHERE id = $1", w.blog.ID)
	_, err := w.call(w.as(w.admin), "GetProjectWorkloadMetrics", ids(w.web.ID, w.blog.ID))
	assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err))
	w.exec("UPDATE tenant.clusters SET deleted = now()")
	_, err = w.call(w.as(w.admin), "GetProjectWorkloadMetrics", ids(w.web.ID, w.shop.ID))
	assert.Equal(t, connect.CodePermissionDenied, connect.CodeOf(err))
}

func TestTheConsoleCallsWithItsCookieAndNothingIsCached(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start(gardenconn.Mock)
	request := connect.NewRequest(&pb.ListClustersRequest{})
	request.Header().Set("Cookie", token.Tenant.Cookie+"="+tokens.Tenant(secret, w.viewer, w.acme.ID))
	request.Header().Set("Fun-Organization", w.acme.ID.String())
	client := organizationv1connect.NewClusterServiceClient(w.server.Client(), w.server.URL, connect.WithHTTPGet())
	response, err := client.ListClusters(t.Context(), request)
	require.NoError(t, err)
	assert.Len(t, response.Msg.GetClusters(), 1)
	assert.Equal(t, "no-store", response.Header().Get("Cache-Control"))

	const path = organizationv1connect.PublicListingServiceSetPublicListingProcedure
	assert.Equal(t, "true", w.preflight(path, origin).Get("Access-Control-Allow-Credentials"))
	assert.Empty(t, w.preflight(path, "https://stranger.example.org").Get("Access-Control-Allow-Origin"))
}
