package server_test

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/net/html"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/internal/database"
)

// asScript sends what curl does.
func (s *service) asScript(client *http.Client, path string) reply {
	return s.fetch(&http.Client{Transport: withHeader{"Accept", "*/*", client.Transport}}, path)
}

func assertOneLine(t *testing.T, got reply, status int, reason, path string) {
	t.Helper()
	assert.Equal(t, status, got.status, path)
	assert.Equal(t, "text/plain; charset=utf-8", got.header.Get("Content-Type"), path)
	assert.Empty(t, got.header.Get("Content-Disposition"), path)
	assert.Regexp(t, `^[^\n]{1,400}\n$`, got.body, path)
	assert.Contains(t, got.body, reason, path)
}

func TestEveryPageAndFileRefusesAParameterThatItDoesNotTake(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	for path, takes := range map[string]string{
		"":                   "days",
		"/clusters":          "query, filter, organization_id, status, purpose, seed, version, by, view, order_by, reverse, page_size, page_token",
		"/clusters.csv":      "query, filter, organization_id, excel,",
		"/capacity":          "query, filter, organization_id,",
		"/organizations":     "query, order_by,",
		"/organizations.csv": "query, excel,",
		"/upgrades":          "query, within_days, month, minor, organization_id, order_by,",
		"/upgrades.csv":      "query, within_days, month, minor, organization_id, excel,",
		"/usage":             "query, by, month, organization_id, order_by,",
		"/usage.csv":         "query, by, month, organization_id, start, end, excel,",
		"/events":            "query, kind, cluster_id, organization_id, seed, start, end,",
		"/events.csv":        "query, kind, cluster_id, organization_id, seed, start, end, excel,",
		"/drift":             "kind, cluster_id, organization_id, include_resolved, unowned,",
		"/checks":            "query, organization_id, check, outcome,",
		"/seeds":             "order_by, reverse.",
		"/clusters/" + fleet.Find("production").ID.String():    "days",
		"/organizations/" + fleet.Organizations[0].ID.String(): "days",
	} {
		path = "/platform" + path + "?organization=acme"
		reason := `no parameter "organization" here; this address takes ` + takes
		assertOneLine(t, s.asScript(s.client, path), http.StatusBadRequest, reason, path)

		page := s.fetch(s.client, path)
		assert.Equal(t, http.StatusBadRequest, page.status, path)
		assert.Contains(t, page.body, "<p>There is "+html.EscapeString(reason), path)
	}
}

func TestAScriptGetsOneLineAndTheRightStatus(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	acme := fleet.Organizations[0].ID.String()
	for path, reason := range map[string]string{
		"/seeds.csv?query=org:acme":                           `no parameter "query"`,
		"/upgrades.csv?Organization_id=" + acme:               `no parameter "Organization_id"`,
		"/upgrades.csv?" + acme:                               "no parameter",
		"/upgrades.csv?=" + acme:                              `no parameter ""`,
		"/upgrades.csv?a%0Ab=1":                               `no parameter "a\nb"`,
		"/upgrades.csv?organization_id=":                      "organization_id is empty",
		"/upgrades.csv?organization_id":                       "organization_id is empty",
		"/upgrades.csv?organization_id=acme":                  "not a UUID",
		"/upgrades.csv?within_days=0":                         "from 1 to",
		"/upgrades.csv?within_days=9?organization_id=" + acme: "from 1 to",
		"/upgrades.csv?within_days=9;organization_id=" + acme: "semicolon",
		"/upgrades?organization_id=":                          "organization_id is empty",
		"/clusters.csv?query=":                                "query is empty",
		"/clusters.csv?query=%20":                             "query is empty",
		"/clusters.csv?query=org:%22%22":                      "is empty",
		"/clusters.csv?query=org:":                            "query: ",
		"/clusters.csv?query=prod&query=org:acme":             "query is given 2 times",
		"/clusters.csv?page_size=all":                         "page_size: it takes",
		"/clusters?query=colour:red":                          "is not a field",
		"/organizations.csv?organization_id=" + acme:          `no parameter "organization_id"`,
		"/usage?start=2020-01-01&end=2020-01-02":              `no parameter "end"`,
		"/usage.csv?month=":                                   "month is empty",
		"/usage.csv?order_by=odd":                             "order_by: it takes",
		"/usage.csv?start=2020-01-01":                         "give both a start and an end",
		"/usage.csv?start=yesterday&end=2020-01-02":           "start: it takes",
		"/usage.csv?start=2020-01-02&end=2020-01-01":          "after the start",
		"/usage.csv?month=2020-01&end=2020-01-02":             "but not both",
	} {
		assertOneLine(t, s.asScript(s.client, "/platform"+path), http.StatusBadRequest, reason, path)
	}
	for _, path := range []string{"/platform/usage.csv", "/platform/usage"} {
		got := s.asScript(s.server.Client(), path)
		assertOneLine(t, got, http.StatusUnauthorized, "Authorization: Bearer", path)
		assert.Equal(t, "Bearer", got.header.Get("WWW-Authenticate"))
	}
	assertOneLine(t, s.asScript(s.client, "/platform/drift.csv"), http.StatusNotFound, "no page", "an unknown file")
	assert.Empty(t, s.log.String())

	s.exec("REVOKE ALL ON fleetview.worker_heartbeats FROM " + database.LoginStaffAPI)
	assertOneLine(t, s.asScript(s.client, "/platform/usage.csv"), http.StatusInternalServerError, "log says why", "a failure")
}

// submitted returns the address of a form whose fields are all left as they are.
func submitted(form *html.Node) string {
	values := url.Values{}
	for _, field := range slices.Concat(elements(form, "input"), elements(form, "select")) {
		values.Add(attribute(field, "name"), attribute(field, "value"))
	}
	return attribute(form, "action") + "?" + values.Encode()
}

func TestEveryAddressOfOurOwnLinksAndFormsIsTaken(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	s.backdateClusters()
	queue := []string{"/platform"}
	for _, list := range []string{"clusters", "organizations", "usage", "capacity", "events", "upgrades", "drift"} {
		queue = append(queue, "/platform/"+list+"?page_size=1&reverse=true")
	}
	// One address is enough for each parameter of a page, with a value and without.
	shapes := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		document := s.document(queue[0])
		var addresses []string
		for _, link := range elements(document, "a") {
			addresses = append(addresses, attribute(link, "href"))
		}
		for _, form := range elements(document, "form") {
			addresses = append(addresses, submitted(form))
		}
		for _, address := range addresses {
			parsed, err := url.Parse(address)
			if !assert.NoError(t, err) || !strings.HasPrefix(address, "/platform") {
				continue
			}
			fresh := false
			for name, values := range parsed.Query() {
				shape := parsed.Path + " " + name
				if values[0] == "" {
					shape += " empty"
				}
				fresh = fresh || !shapes[shape]
				shapes[shape] = true
			}
			if fresh || !shapes[parsed.Path] {
				shapes[parsed.Path] = true
				queue = append(queue, parsed.RequestURI())
			}
		}
	}
	assert.Subset(t, slices.Collect(maps.Keys(shapes)), []string{
		"/platform/usage.csv reverse", "/platform/usage.csv by", "/platform/clusters.csv excel", "/platform/clusters page_token",
		"/platform/events start empty", "/platform/drift organization_id empty", "/platform/capacity query empty",
	})
}
