package fundamentsource_test

import (
	"io"
	"net/http"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const secret = "the secret of these tests"

// site is a fleet with the staff API in front of it.
type site struct {
	testfleet.Test
	t   *testing.T
	url string
	api fleetv1connect.FleetServiceClient
}

func newSite(t *testing.T, clusters int) site {
	t.Helper()
	t.Parallel()
	s := site{Test: testfleet.NewTest(t, pgtest.New(t), clusters), t: t}
	s.url = process.Serve(t, "platform-admin-api", process.Env{"DATABASE_URL": s.Database.URL(database.LoginStaffAPI), "JWT_SECRET": secret}).URL
	s.api = fleetv1connect.NewFleetServiceClient(s, s.url)
	return s
}

// Do sends a request as staff.
func (site) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+tokens.Staff(secret))
	return http.DefaultClient.Do(request)
}

// collector runs a command, which may report failing clusters, and returns what it printed.
func (s site) collector(env process.Env, args ...string) string {
	s.t.Helper()
	result := process.Exec(s.t, "collector", s.CollectorEnv(env), args...)
	require.Contains(s.t, []int{0, 3}, result.ExitCode, result.Stderr)
	return result.Stdout
}

func (s site) round() string { return s.collector(nil, "once") }

func (s site) change(i int, change func(*landscape.Shoot)) { s.Landscape.Update(s.Shoots[i], change) }

// exec runs a statement about the i-th cluster, whose id is $1.
func (s site) exec(i int, statement string) {
	s.t.Helper()
	_, err := s.Admin.Exec(s.t.Context(), statement, s.Clusters[i].ID)
	require.NoError(s.t, err)
}

func (s site) page(path string) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+path, nil)
	require.NoError(s.t, err)
	response, err := s.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, http.StatusOK, response.StatusCode, path)
	return string(body)
}

func (s site) clusterPage(i int) string {
	return s.page("/platform/clusters/" + s.Clusters[i].ID.String())
}

func (s site) summary() *fleetv1.FleetSummary {
	s.t.Helper()
	response, err := s.api.GetFleetSummary(s.t.Context(), connect.NewRequest(&fleetv1.GetFleetSummaryRequest{}))
	require.NoError(s.t, err)
	return response.Msg.GetSummary()
}

func (s site) cluster(i int) *fleetv1.GetClusterResponse {
	s.t.Helper()
	response, err := s.api.GetCluster(s.t.Context(), connect.NewRequest(&fleetv1.GetClusterRequest{ClusterId: new(s.Clusters[i].ID.String())}))
	require.NoError(s.t, err)
	return response.Msg
}

// findings lists the resolved ones too.
func (s site) findings() []*fleetv1.DriftFinding {
	s.t.Helper()
	response, err := s.api.ListDriftFindings(s.t.Context(), connect.NewRequest(&fleetv1.ListDriftFindingsRequest{IncludeResolved: new(true)}))
	require.NoError(s.t, err)
	return response.Msg.GetFindings()
}
