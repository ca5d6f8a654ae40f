package server_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/server"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/signin"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	secret      = "the secret of these tests"
	loginURL    = "https://dcim.example.com/login"
	origin      = "https://dcim.example.com"
	waitTimeout = 5 * time.Minute
)

// service is the handler on a real database under the staff role, with a signed-in client.
type service struct {
	t      *testing.T
	db     *pgtest.DB
	server *httptest.Server
	log    *syncBuffer
	client *http.Client
	api    fleetv1connect.FleetServiceClient
}

func serve(t *testing.T, fleet *sample.Fleet) *service {
	t.Helper()
	return serveFrom(t, pgtest.New(t), fleet, waitTimeout)
}

func serveFrom(t *testing.T, db *pgtest.DB, fleet *sample.Fleet, timeout time.Duration) *service {
	t.Helper()
	require.NoError(t, fleet.Insert(t.Context(), db.Admin))
	s := &service{t: t, db: db, log: &syncBuffer{}}
	s.server = httptest.NewUnstartedServer(server.New(server.Config{
		Pool: db.Pool(t, database.LoginStaffAPI), Logger: slog.New(slog.NewTextHandler(s.log, &slog.HandlerOptions{Level: slog.LevelWarn})), Timeout: timeout,
		SignIn: signin.Settings{JWTSecret: secret}, LoginURL: loginURL, AllowedOrigins: []string{origin},
	}))
	s.server.EnableHTTP2 = true
	s.server.StartTLS()
	t.Cleanup(s.server.Close)
	s.client = s.sending("Authorization", "Bearer "+tokens.Staff(secret))
	s.api = fleetv1connect.NewFleetServiceClient(s.client, s.server.URL)
	return s
}

type withHeader struct {
	name, value string
	next        http.RoundTripper
}

func (h withHeader) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(h.name, h.value)
	return h.next.RoundTrip(r)
}

// sending returns a client that adds a header to each request.
func (s *service) sending(name, value string) *http.Client {
	return &http.Client{Transport: withHeader{name, value, s.server.Client().Transport}}
}

type reply struct {
	status int
	header http.Header
	body   string
	// cut is set if the body ended early.
	cut error
}

// fetch asks as a browser does.
func (s *service) fetch(client *http.Client, path string) reply {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.server.URL+path, nil)
	require.NoError(s.t, err)
	request.Header.Set("Accept", "text/html")
	response, err := client.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{status: response.StatusCode, header: response.Header, body: string(body), cut: err}
}

// get returns a page that must be there.
func (s *service) get(path string) string {
	s.t.Helper()
	r := s.fetch(s.client, path)
	require.NoError(s.t, r.cut)
	require.Equal(s.t, http.StatusOK, r.status, "%s\n%s", path, s.log)
	return r.body
}

func (s *service) exec(statement string, arguments ...any) {
	s.t.Helper()
	_, err := s.db.Admin.Exec(s.t.Context(), statement, arguments...)
	require.NoError(s.t, err)
}

func (s *service) summary() *fleetv1.FleetSummary {
	s.t.Helper()
	response, err := s.api.GetFleetSummary(s.t.Context(), connect.NewRequest(&fleetv1.GetFleetSummaryRequest{}))
	require.NoError(s.t, err, s.log)
	return response.Msg.GetSummary()
}

func (s *service) cluster(id interface{ String() string }) *fleetv1.GetClusterResponse {
	s.t.Helper()
	response, err := s.api.GetCluster(s.t.Context(), connect.NewRequest(&fleetv1.GetClusterRequest{ClusterId: new(id.String())}))
	require.NoError(s.t, err, s.log)
	return response.Msg
}

// clusters follows a list to its end.
func (s *service) clusters(request *fleetv1.ListClustersRequest) (all []*fleetv1.Cluster) {
	s.t.Helper()
	for {
		response, err := s.api.ListClusters(s.t.Context(), connect.NewRequest(request))
		require.NoError(s.t, err, "%v\n%s", request, s.log)
		all = append(all, response.Msg.GetClusters()...)
		if request.PageToken = response.Msg.NextPageToken; request.GetPageToken() == "" {
			return all
		}
	}
}

func names[T interface{ GetName() string }](items []T) []string {
	found := []string{}
	for _, item := range items {
		found = append(found, item.GetName())
	}
	return found
}

type syncBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Write(data)
}

func (b *syncBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.String()
}
