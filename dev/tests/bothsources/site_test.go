package bothsources

import (
	"io"
	"maps"
	"net/http"
	"testing"
	"time"

	"connectrpc.com/connect"
	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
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

// site has the organizations acme, with the clusters a to d, and zeta, with e.
type site struct {
	*landscape.Landscape
	t           *testing.T
	source, url string
	db          *pgtest.DB
	api         fleetv1connect.FleetServiceClient
	shoots      map[string]*landscape.Shoot
	// owners has the organizations' ids, by name.
	owners map[string]uuid.UUID
}

func withBothSources(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	for _, source := range []string{"fundament", "gardener"} {
		t.Run(source, func(t *testing.T) { test(t, newSite(t, source)) })
	}
}

func newSite(t *testing.T, source string) *site {
	t.Helper()
	t.Parallel()
	s := &site{Landscape: landscape.New(t), t: t, source: source, shoots: map[string]*landscape.Shoot{}, owners: map[string]uuid.UUID{}}
	if s.fundament() {
		s.db = pgtest.MigratedHost(t, pgtest.Health)
	} else {
		s.db = pgtest.Gardener(t)
	}
	for _, name := range []string{"acme", "zeta"} {
		if s.owners[name] = landscape.ProjectUID(name); s.fundament() {
			require.NoError(t, fundamentdb.Insert(t.Context(), s.db.Admin, &fundamentdb.Organization{ID: s.owners[name], Name: name, Members: []fundamentdb.Member{
				{User: memberOf(name, "admin"), Role: "admin"}, {User: memberOf(name, "viewer"), Role: "viewer"},
			}}))
		}
	}
	for name, owner := range map[string]string{"a": "acme", "b": "acme", "c": "acme", "d": "acme", "e": "zeta"} {
		s.add(owner, name)
	}
	s.use(process.Serve(t, "platform-admin-api", s.staffEnv()))
	return s
}

func (s *site) staffEnv() process.Env {
	return process.Env{
		"DATABASE_URL":           s.db.URL(database.LoginStaffAPI),
		"JWT_SECRET":             secret,
		"FLEET_SOURCE":           s.source,
		"GARDENER_DASHBOARD_URL": "https://dashboard.example.com/",
	}
}

func (s *site) tenantEnv() process.Env {
	return process.Env{"DATABASE_URL": s.db.URL(database.LoginTenantAPI), "JWT_SECRET": secret, "PROMETHEUS_URL": "mock"}
}

// use sends the site's requests to this staff API.
func (s *site) use(staffAPI *process.Process) {
	s.url = staffAPI.URL
	s.api = fleetv1connect.NewFleetServiceClient(s, s.url)
}

func memberOf(organization, role string) uuid.UUID {
	return uuid.NewSHA1(uuid.Nil, []byte(organization+role))
}

func (s *site) fundament() bool { return s.source == "fundament" }

func (s *site) add(owner, name string) {
	shoot := &landscape.Shoot{
		Namespace: "garden-" + owner, Name: name, Organization: s.owners[owner], Created: time.Now(),
		Workers: []landscape.Worker{{Name: "genee16d", MachineType: "m5.xlarge", Minimum: 1, Maximum: 3}},
		Nodes:   []landscape.Node{landscape.NewNode("one", "genee16d"), landscape.NewNode("two", "genee16d")},
	}
	if s.fundament() {
		cluster := &fundamentdb.Cluster{Name: name, Created: shoot.Created, Pools: []*fundamentdb.Pool{{Name: "general", Min: 1, Max: 3}}}
		require.NoError(s.t, fundamentdb.InsertClusters(s.t.Context(), s.db.Admin, s.owners[owner], cluster))
		shoot.ClusterID = cluster.ID.String()
	} else {
		shoot.Project = owner
	}
	s.shoots[name] = shoot
	require.NoError(s.t, s.Add(shoot))
}

func (s *site) id(name string) string {
	if s.fundament() {
		return s.shoots[name].ClusterID
	}
	return s.shoots[name].UID()
}

func (s *site) change(name string, change func(*landscape.Shoot)) { s.Update(s.shoots[name], change) }

func (s *site) edit(name string, edit func(*gardener.Shoot)) {
	s.change(name, func(shoot *landscape.Shoot) { shoot.Edit = edit })
}

func (s *site) exec(statement, cluster string) {
	s.t.Helper()
	_, err := s.db.Admin.Exec(s.t.Context(), statement, s.id(cluster))
	require.NoError(s.t, err)
}

func (s *site) env(more process.Env) process.Env {
	env := process.Env{
		"FLEET_SOURCE": s.source, "DATABASE_URL": s.db.URL(database.LoginCollector), "GARDENER_KUBECONFIG": s.Kubeconfig,
		"INVENTORY_TIMEOUT": "3m", "HISTORY_BACKFILL": "0",
		"PROMETHEUS_ALLOWED_HOSTS": "127.0.0.1", // so that collection goes on without the right to Seeds
	}
	maps.Copy(env, more)
	return env
}

// once accepts that some clusters fail.
func (s *site) once() {
	s.t.Helper()
	result := process.Exec(s.t, "collector", s.env(nil), "once")
	require.Contains(s.t, []int{0, 3}, result.ExitCode, result.Stderr)
	require.NotContains(s.t, result.Stdout+result.Stderr, "sync the catalog")
}

// run reconciles and collects only at its start, so that whatever shows later has come from the watch.
func (s *site) run(more ...process.Env) *process.Process {
	env := s.env(process.Env{"CATALOG_INTERVAL": "1s", "RECONCILE_INTERVAL": "8760h", "INVENTORY_INTERVAL": "8760h"})
	for _, settings := range more {
		maps.Copy(env, settings)
	}
	return process.Serve(s.t, "collector", env, "run")
}

// Do sends a request as staff.
func (*site) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+tokens.Staff(secret))
	return http.DefaultClient.Do(request)
}

func (s *site) page(path string) string {
	s.t.Helper()
	return s.get(http.StatusOK, path)
}

func (s *site) get(status int, path string) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+"/platform"+path, nil)
	require.NoError(s.t, err)
	response, err := s.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Equal(s.t, status, response.StatusCode, path)
	return string(body)
}

func (s *site) cluster(name string) *fleetv1.GetClusterResponse {
	s.t.Helper()
	response, err := s.api.GetCluster(s.t.Context(), connect.NewRequest(&fleetv1.GetClusterRequest{ClusterId: new(s.id(name))}))
	require.NoError(s.t, err)
	return response.Msg
}

func (s *site) summary() *fleetv1.FleetSummary {
	s.t.Helper()
	response, err := s.api.GetFleetSummary(s.t.Context(), connect.NewRequest(&fleetv1.GetFleetSummaryRequest{}))
	require.NoError(s.t, err)
	return response.Msg.GetSummary()
}

// list returns the clusters' names in one word.
func (s *site) list(request *fleetv1.ListClustersRequest) (names string, unsearched int32) {
	s.t.Helper()
	response, err := s.api.ListClusters(s.t.Context(), connect.NewRequest(request))
	require.NoError(s.t, err, request)
	for _, cluster := range response.Msg.GetClusters() {
		names += cluster.GetName()
	}
	return names, response.Msg.GetClustersUnsearched()
}

func (s *site) finds(want map[string]string) {
	s.t.Helper()
	for query, names := range want {
		found, _ := s.list(&fleetv1.ListClustersRequest{Query: &query})
		assert.Equal(s.t, names, found, query)
	}
}

func (s *site) await(query, want string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(c *assert.CollectT) {
		found, _ := s.list(&fleetv1.ListClustersRequest{Query: &query})
		assert.Equal(c, want, found, query)
	}, testfleet.WaitTimeout, 100*time.Millisecond)
}
