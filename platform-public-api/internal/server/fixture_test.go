package server_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/overview"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/server"
	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
	"github.com/fleetview-dev/fleetview/proto/platform/v1/platformv1connect"
)

const (
	apiPath = platformv1connect.OverviewServiceGetPlatformOverviewProcedure + "?encoding=json&message=%7B%7D"
	origin  = "https://www.example.com"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type site struct {
	*httptest.Server
	db      *pgtest.DB
	queries atomic.Int32
}

func newSite(t *testing.T, organizations ...*fundamentdb.Organization) *site {
	t.Helper()
	s := &site{db: pgtest.New(t)}
	require.NoError(t, fundamentdb.Insert(t.Context(), s.db.Admin, organizations...))
	query, logger := overview.FromDatabase(s.db.Pool(t, database.LoginPublicAPI)), slog.New(slog.DiscardHandler)
	cache := overview.NewCache(func(ctx context.Context) ([]*platformv1.ListedOrganization, error) {
		s.queries.Add(1)
		return query(ctx)
	}, logger)
	s.Server = httptest.NewUnstartedServer(server.New(cache, []string{origin}, logger))
	s.EnableHTTP2 = true
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

type reply struct {
	status int
	header http.Header
	body   string
}

// call takes headers as pairs of name and value.
func (s *site) call(t *testing.T, method, path string, headers ...string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, nil)
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.Client().Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{response.StatusCode, response.Header, string(body)}
}

// many returns enough organizations for an answer to be worth compressing.
func many() []*fundamentdb.Organization {
	organizations := make([]*fundamentdb.Organization, 100)
	for i := range organizations {
		organizations[i] = &fundamentdb.Organization{Name: fmt.Sprintf("organization-%03d", i), Listed: true}
	}
	return organizations
}
