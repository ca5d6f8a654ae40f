package server_test

import (
	"html"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
)

func TestSigningInLeadsBackToTheSameAddress(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	stranger, staff := &http.Client{Transport: s.server.Client().Transport, Jar: jar}, &http.Client{Transport: s.client.Transport, Jar: jar}

	const address = "/platform/clusters?query=version%3A%3C1.33&filter=stale"
	assert.Contains(t, s.fetch(stranger, address).body, `href="`+loginURL+"?return_to="+url.QueryEscape(s.server.URL+address)+`"`)
	// This login ignores return_to.
	assert.Contains(t, s.fetch(staff, "/platform").body, `value="version:&lt;1.33"`)
	assert.Contains(t, s.fetch(staff, "/platform").body, "Fleet overview", "it leads back only once")

	home, err := url.Parse(s.server.URL + "/platform")
	require.NoError(t, err)
	for _, elsewhere := range []string{"//127.0.0.1:1/platform/", "/platform/../\\127.0.0.1:1"} {
		jar.SetCookies(home, []*http.Cookie{{Name: "fleetview_return", Value: url.QueryEscape(elsewhere), Path: "/platform"}})
		assert.Contains(t, s.fetch(staff, "/platform").body, "Fleet overview", elsewhere)
	}
}

func TestAnOutageIsAlways503AndOffersTheSameAddress(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	s.get("/platform")
	other, name := pgtest.Empty(t), s.db.Admin.Config().ConnConfig.Database
	require.NoError(t, other.Exec(t.Context(), `ALTER DATABASE "`+name+`" ALLOW_CONNECTIONS false`))
	require.NoError(t, other.Exec(t.Context(), "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '"+name+"'"))

	// The first requests get the connections that were cut, and the later ones are refused new ones.
	for _, path := range []string{"/platform", "/platform/clusters?filter=stale&query=a", "/platform/clusters.csv", "/platform/usage.csv", "/platform/seeds"} {
		r := s.fetch(s.client, path)
		assert.Equal(t, http.StatusServiceUnavailable, r.status, path)
		assert.Contains(t, r.body, `href="`+html.EscapeString(path)+`">Try again`)
	}
	assert.Equal(t, http.StatusServiceUnavailable, s.post("/fleet.v1.FleetService/GetFleetSummary", "application/json", "{}").status)
}

func TestUnknownPathsAreStyledAndATrailingSlashRedirects(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	for _, path := range []string{"/odd", "/platformx", "/platform/odd", "/platform/odd/"} {
		r := s.fetch(s.client, path)
		assert.Equal(t, http.StatusNotFound, r.status, path)
		assert.Regexp(t, `(?s)rel="stylesheet".*<h1>Not found`, r.body, path)
	}
	assert.Contains(t, s.get("/platform/"), "Fleet overview")
	assert.Len(t, s.listed("/platform/clusters/?query=production"), 1)
}

func TestDriftCanBeLimitedToAnOrganizationOrACluster(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	options := elements(s.document("/platform/drift"), "option")
	require.Equal(t, []string{"All organizations", sample.FormulaName + " (1)", "acme (2)", "globex (2)"}, describe(options, textOf))
	assert.Len(t, s.listed("/platform/drift?organization_id="+attribute(options[3], "value")), 2)

	resolved := withAttribute(s.document("/platform/clusters/"+fleet.Find("staging").ID.String()), "id", "resolved")
	assert.Equal(t, "1 resolved finding", textOf(resolved))
	assert.Len(t, s.listed(attribute(resolved, "href")), 1)
}

func TestTheRowsOfAClustersPageAddUp(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s, id := serve(t, fleet), fleet.Find("production").ID
	s.exec("UPDATE fleetview.namespace_snapshots SET pods = 20; UPDATE fleetview.node_pool_snapshots SET nodes = 5, nodes_ready = 5")
	firstNumbers := func(table string) (rows []string) {
		for _, row := range elements(withAttribute(s.document("/platform/clusters/"+id.String()), "id", table), "tr")[1:] {
			rows = append(rows, strings.Fields(textOf(elements(row, "th")[0]))[0]+" "+textOf(withAttribute(row, "class", "number")))
		}
		return rows
	}
	assert.ElementsMatch(t, []string{"High 5", "general 5", "Nodes 2", "Total 12"}, firstNumbers("pools"))
	assert.Equal(t, []string{"ml 20", "training-jobs 20", "sandbox 0", "webshopWeb 40", "checkout 20", "frontend 20", "System 240", "Total 300"}, firstNumbers("namespaces"))
}
