package api_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/kubename"
	"github.com/fleetview-dev/fleetview/internal/shoots"
	"github.com/fleetview-dev/fleetview/organization-api/internal/api"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
)

const (
	secret = "a secret for tests"
	origin = "https://console.example.com"
	// central stands for the landscape's central store, whose URL is not known beforehand.
	central gardenconn.Mode = "central"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// world is the organization acme with its cluster web, and the service in front of it.
// Change its rows and shoots, and then call start.
type world struct {
	t             *testing.T
	admin, viewer uuid.UUID
	acme, other   *fundamentdb.Organization
	web           *fundamentdb.Cluster
	// shop has a namespace under each naming scheme, and bare has none.
	shop, blog, bare *fundamentdb.Project
	shoots           []*landscape.Shoot
	selfService      bool

	db        *pgtest.DB
	landscape *landscape.Landscape
	server    *httptest.Server
	logFile   string
	shutDown  context.CancelFunc
	running   atomic.Int32 // requests
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, admin: uuid.New(), viewer: uuid.New()}
	w.shop = &fundamentdb.Project{ID: uuid.MustParse("019b4000-9000-7000-8000-000000000001"), Name: "webshop",
		Namespaces: []*fundamentdb.Namespace{{Name: "frontend"}, {Name: "api"}, {Name: "idle"}, {Name: "gone", Deleted: true}}}
	w.blog = &fundamentdb.Project{Name: "blog", Namespaces: []*fundamentdb.Namespace{{Name: "api"}}}
	w.bare = &fundamentdb.Project{Name: "bare"}
	w.acme = &fundamentdb.Organization{Name: "acme", Members: []fundamentdb.Member{{User: w.admin, Role: "admin"}, {User: w.viewer, Role: "viewer"}}}
	w.other = &fundamentdb.Organization{Name: "other", Clusters: []*fundamentdb.Cluster{{
		ID: uuid.New(), Name: "theirs", Projects: []*fundamentdb.Project{{Name: "theirs", Namespaces: []*fundamentdb.Namespace{{Name: "api"}}}},
	}}}

	w.addCluster("web", func(*landscape.Shoot) {})
	w.web = w.acme.Clusters[0]
	w.web.Projects = []*fundamentdb.Project{w.shop, w.blog, w.bare}
	w.shoots = append(w.shoots, newShoot(w.other.Clusters[0].ID))
	return w
}

func (w *world) addCluster(name string, change func(*landscape.Shoot)) *fundamentdb.Cluster {
	cluster := &fundamentdb.Cluster{ID: uuid.New(), Name: name, Pools: []*fundamentdb.Pool{{Name: "general", Min: 2, Max: 3}}}
	shoot := newShoot(cluster.ID)
	change(shoot)
	w.acme.Clusters, w.shoots = append(w.acme.Clusters, cluster), append(w.shoots, shoot)
	return cluster
}

// newShoot has both tenant jobs, two nodes, seven running pods and one that is pending.
func newShoot(cluster uuid.UUID) *landscape.Shoot {
	pool := kubename.Worker("general")
	shoot := &landscape.Shoot{
		ClusterID: cluster.String(), TenantMetrics: landscape.Up, TenantCadvisor: landscape.Up,
		Nodes: []landscape.Node{landscape.NewNode("a", pool), landscape.NewNode("b", pool)},
		Pods: []landscape.Pod{
			landscape.NewPod("kube-system", "dns", "a"),
			landscape.NewPod("webshopedbea-frontend", "one", "a"), landscape.NewPod("webshopedbea-frontend", "two", "b"),
			landscape.NewPod("tnt-webshop--api", "one", "b"), landscape.NewPod("tnt-webshop--gone", "one", "b"),
			landscape.NewPod("tnt-blog--api", "one", "b"), landscape.NewPod("api", "stranger", "b"),
		},
	}
	pending := landscape.NewPod("tnt-blog--api", "pending", "")
	pending.Phase = corev1.PodPending
	shoot.Pods = append(shoot.Pods, pending)
	return shoot
}

func stock(s *landscape.Shoot) {
	s.TenantMetrics, s.TenantCadvisor = landscape.Absent, landscape.Absent
}

func (w *world) start(mode gardenconn.Mode) *world {
	t := w.t
	w.db, w.landscape, w.logFile = pgtest.MigratedHost(t, pgtest.Health), landscape.New(t, w.shoots...), filepath.Join(t.TempDir(), "log")
	require.NoError(t, fundamentdb.Insert(t.Context(), w.db.Admin, w.acme, w.other))
	log, err := os.Create(w.logFile)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, log.Close()) })
	logger := slog.New(slog.NewTextHandler(log, nil))

	if mode == central {
		mode = gardenconn.Mode(w.landscape.CentralURL)
	}
	source, err := gardenconn.Open(gardenconn.Settings{Access: gardenconn.Access{Kubeconfig: w.landscape.Kubeconfig}}, gardenconn.Prometheus{Mode: mode}, logger, nil)
	require.NoError(t, err)
	t.Cleanup(source.Follow(t.Context()))

	serving, shutDown := context.WithCancel(t.Context())
	w.shutDown = shutDown
	handler := api.New(api.Options{
		Store: store.New(w.db.Pool(t, database.LoginTenantAPI)), Reader: live.NewReader(shoots.From(source), mode.Central(), logger),
		JWTSecret: secret, AllowedOrigins: []string{origin}, SelfService: w.selfService, Shutdown: serving.Done(), Logger: logger,
	})
	w.server = httptest.NewUnstartedServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		w.running.Add(1)
		defer w.running.Add(-1)
		handler.ServeHTTP(response, request)
	}))
	w.server.EnableHTTP2 = true
	w.server.StartTLS()
	t.Cleanup(w.server.Close)
	return w
}

func (w *world) log() string {
	text, err := os.ReadFile(w.logFile)
	require.NoError(w.t, err)
	return string(text)
}

func (w *world) queries() (total int64) {
	for _, shoot := range w.shoots {
		total += shoot.Queries()
	}
	return total
}

func (w *world) exec(statement string, arguments ...any) {
	_, err := w.db.Admin.Exec(w.t.Context(), statement, arguments...)
	require.NoError(w.t, err)
}

func (w *world) preflight(path, from string) http.Header {
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodOptions, w.server.URL+path, nil)
	require.NoError(w.t, err)
	request.Header = http.Header{
		"Origin": {from}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"content-type,fun-organization"},
	}
	response, err := w.server.Client().Do(request)
	require.NoError(w.t, err)
	require.NoError(w.t, response.Body.Close())
	return response.Header
}
