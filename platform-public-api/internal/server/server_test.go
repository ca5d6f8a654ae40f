package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	platformv1 "github.com/fleetview-dev/fleetview/proto/platform/v1"
	"github.com/fleetview-dev/fleetview/proto/platform/v1/platformv1connect"
)

func TestTheAnswerHoldsListedCountsAndNothingElse(t *testing.T) {
	t.Parallel()
	clusters := func() []*fundamentdb.Cluster {
		return []*fundamentdb.Cluster{{Name: "secret", Projects: []*fundamentdb.Project{
			{Name: "secret", Namespaces: []*fundamentdb.Namespace{{Name: "secret-1"}, {Name: "secret-2"}}},
		}}}
	}
	s := newSite(t,
		&fundamentdb.Organization{Name: "acme", Alias: "Acme <b>", Listed: true, Clusters: clusters()},
		&fundamentdb.Organization{Name: "beta", Alias: "Beta", Listed: true, Clusters: clusters()},
		&fundamentdb.Organization{Name: "idle", Alias: "Idle", Listed: true},
		&fundamentdb.Organization{Name: "secret", Clusters: clusters()})

	answer := s.call(t, http.MethodGet, apiPath)
	assert.JSONEq(t, fmt.Sprintf(`{
		"totals": {"organizations": 3, "clusters": 2, "projects": 2, "namespaces": 4},
		"organizations": [
			{"name": "acme", "alias": "Acme <b>", "clusters": 1, "projects": 1, "namespaces": 2},
			{"name": "beta", "alias": "Beta", "clusters": 1, "projects": 1, "namespaces": 2},
			{"name": "idle", "alias": "Idle", "clusters": 0, "projects": 0, "namespaces": 0}],
		"generatedAt": %q}`, regexp.MustCompile(`\d{4}-[^"]+Z`).FindString(answer.body)), answer.body)

	page := s.call(t, http.MethodGet, "/platform")
	assert.Contains(t, page.body, "Acme &lt;b&gt;")
	assert.NotContains(t, page.body, "secret")
	for _, r := range []reply{answer, page} {
		assert.Regexp(t, `^public, max-age=([1-5]?\d)$`, strings.Join(r.header.Values("Cache-Control"), ";"))
		assert.Contains(t, r.header.Values("Vary"), "Accept-Encoding")
		assert.Empty(t, r.header.Values("Set-Cookie"))
	}
}

func TestEveryProtocolAndEncodingGetsTheSameAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t, many()...)
	none := connect.WithClientOptions()
	for _, protocol := range []connect.ClientOption{none, connect.WithHTTPGet(), connect.WithGRPC(), connect.WithGRPCWeb()} {
		for _, encoding := range []connect.ClientOption{none, connect.WithProtoJSON(), connect.WithSendGzip()} {
			client := platformv1connect.NewOverviewServiceClient(s.Client(), s.URL, protocol, encoding)
			response, err := client.GetPlatformOverview(t.Context(), connect.NewRequest(&platformv1.GetPlatformOverviewRequest{}))
			require.NoError(t, err)
			require.Len(t, response.Msg.GetOrganizations(), 100)
			assert.Equal(t, "organization-099", response.Msg.GetOrganizations()[99].GetName())
		}
	}
}

func TestGzipIsSentOnlyToThoseWhoAcceptIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, many()...)
	assert.Equal(t, "gzip", s.call(t, http.MethodGet, apiPath, "Accept-Encoding", "gzip").header.Get("Content-Encoding"))
	for accepted, want := range map[string]string{"gzip": "gzip", "br, GZIP; q=0.5": "gzip", "gzip;q=0": "", "identity": ""} {
		page := s.call(t, http.MethodGet, "/platform", "Accept-Encoding", accepted)
		assert.Equal(t, want, page.header.Get("Content-Encoding"), accepted)
		assert.Equal(t, want == "", strings.HasPrefix(page.body, "<!doctype html>"), accepted)
	}
}

func TestAThousandConcurrentVisitorsCostOneQuery(t *testing.T) {
	t.Parallel()
	s := newSite(t, many()...)
	var visitors sync.WaitGroup
	start := make(chan struct{})
	for i := range 1000 {
		visitors.Go(func() {
			request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, []string{apiPath, "/platform"}[i%2], nil)
			response := httptest.NewRecorder()
			<-start
			s.Config.Handler.ServeHTTP(response, request)
			assert.True(t, strings.Contains(response.Body.String(), "organization-099"), response.Code)
		})
	}
	close(start)
	visitors.Wait()
	assert.EqualValues(t, 1, s.queries.Load())
}

func TestAStalledDatabaseIsUnavailableUntilItRecovers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	lock, err := s.db.Admin.Begin(t.Context())
	require.NoError(t, err)
	_, err = lock.Exec(t.Context(), "LOCK tenant.organizations")
	require.NoError(t, err)

	for _, path := range []string{apiPath, "/platform"} {
		r := s.call(t, http.MethodGet, path)
		assert.Equal(t, http.StatusServiceUnavailable, r.status)
		assert.Equal(t, []string{"no-store"}, r.header.Values("Cache-Control"))
		assert.Contains(t, r.body, "overview is unavailable")
		assert.NotContains(t, r.body, "platform_overview")
		assert.NotContains(t, r.body, "<html", "this is a script")
	}

	require.NoError(t, lock.Rollback(t.Context()))
	assert.Contains(t, s.call(t, http.MethodGet, "/platform").body, "No organization is listed yet")
}

func TestRefusedRequestsAreNotCached(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, r := range []reply{
		s.call(t, http.MethodGet, "/nothing"),
		s.call(t, http.MethodPost, "/platform"),
		s.call(t, http.MethodGet, apiPath+"nonsense"),
		s.call(t, http.MethodGet, platformv1connect.OverviewServiceGetPlatformOverviewProcedure),
	} {
		assert.Equal(t, 4, r.status/100)
		assert.Equal(t, []string{"no-store"}, r.header.Values("Cache-Control"))
	}
	assert.Zero(t, s.queries.Load())
}

func TestOnlyAllowedOriginsMayCallAndNeverWithCredentials(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for from, want := range map[string]string{origin: origin, "https://stranger.example.org": "", "": ""} {
		for _, r := range []reply{
			s.call(t, http.MethodGet, apiPath, "Origin", from),
			s.call(t, http.MethodOptions, apiPath, "Origin", from,
				"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "connect-protocol-version,content-type"),
		} {
			assert.Equal(t, want, r.header.Get("Access-Control-Allow-Origin"))
			assert.Empty(t, r.header.Get("Access-Control-Allow-Credentials"))
			// Or a shared cache would hand one origin's answer to another.
			assert.Contains(t, strings.Join(r.header.Values("Vary"), ","), "Origin")
		}
	}
}

func TestThePageIsInTheOrderOfTheNamesThatItShows(t *testing.T) {
	t.Parallel()
	s := newSite(t,
		&fundamentdb.Organization{Name: "a", Alias: "Zebra", Listed: true}, &fundamentdb.Organization{Name: "b", Alias: "Team 10", Listed: true},
		&fundamentdb.Organization{Name: "c", Alias: "team 9", Listed: true}, &fundamentdb.Organization{Name: "d", Alias: "Élan", Listed: true},
		&fundamentdb.Organization{Name: "fjord", Alias: " ", Listed: true}, &fundamentdb.Organization{Name: "g", Alias: "eagle", Listed: true})
	var shown []string
	for _, match := range regexp.MustCompile(`class="name" dir="auto">([^<]*)`).FindAllStringSubmatch(s.call(t, http.MethodGet, "/platform").body, -1) {
		shown = append(shown, match[1])
	}
	assert.Equal(t, []string{"eagle", "Élan", "fjord", "team 9", "Team 10", "Zebra"}, shown)
}

func TestAWrongAddressGetsAStyledPageOrOneLine(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for path, want := range map[string]struct {
		status int
		reason string
	}{
		"/nothing":                    {http.StatusNotFound, "There is no page at this address."},
		"/platform/nothing":           {http.StatusNotFound, "There is no page at this address."},
		"/platform/nothing/":          {http.StatusNotFound, "There is no page at this address."},
		"/platform/style.css/x":       {http.StatusNotFound, "There is no page at this address."},
		"/platform?organization=acme": {http.StatusBadRequest, "The overview takes no parameters."},
		"/platform/?%zz":              {http.StatusBadRequest, "The overview takes no parameters."},
	} {
		page := s.call(t, http.MethodGet, path, "Accept", "text/html")
		assert.Equal(t, want.status, page.status, path)
		assert.Regexp(t, `(?s)rel="stylesheet".*<p>`+want.reason+` <a href="/platform">`, page.body, path)
		assert.Equal(t, "no-store", page.header.Get("Cache-Control"), path)

		line := s.call(t, http.MethodGet, path)
		assert.Equal(t, want.status, line.status, path)
		assert.Equal(t, want.reason+"\n", line.body, path)
	}
	assert.Contains(t, s.call(t, http.MethodGet, "/platform/").body, "No organization is listed yet")
}
