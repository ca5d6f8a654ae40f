package server_test

import (
	"encoding/csv"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/internal/webui"
)

// table returns the rows of a CSV file by the names of their columns.
func (s *service) table(path string) (rows []map[string]string) {
	s.t.Helper()
	records, err := csv.NewReader(strings.NewReader(s.get(path))).ReadAll()
	require.NoError(s.t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestEveryLinkedPageRendersAndKeepsNamesAsText(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	queue := []string{"/platform", "/platform/drift?include_resolved=true", "/platform/clusters/" + fleet.Find("orphaned").ID.String()}
	seen := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		document := s.document(queue[0])
		assert.Empty(t, elements(document, "img"), queue[0])
		assertNamesHaveTheirOwnDirection(t, elements(document, "main")[0], queue[0])
		for _, link := range elements(document, "a") {
			if href := attribute(link, "href"); !seen[href] && !strings.ContainsAny(href, "?#.") {
				seen[href], queue = true, append(queue, href)
			}
		}
	}
	assert.Len(t, seen, 13+4+16+1, "sections, live organizations, live clusters, and the deleted one with a finding")

	searched := s.fetch(s.client, "/platform/clusters?query=%22%3E%3Cimg%3E:x")
	assert.NotContains(t, searched.body, "<img")
	assert.Equal(t, webui.ContentSecurityPolicy+"; script-src 'self'", searched.header.Get("Content-Security-Policy"))
}

// A name may be written from right to left, and must not turn the text around it.
func assertNamesHaveTheirOwnDirection(t *testing.T, main *html.Node, path string) {
	names := []string{sample.MarkupName, sample.FormulaName, "acme", "Acme Corporation", "production", "webshop", "frontend", "general", "aws-eu1", "eu-west", "stray"}
	for node := range main.Descendants() {
		if node.Type == html.TextNode && slices.Contains(names, strings.TrimSpace(node.Data)) && attribute(node.Parent.Parent, "class") != "facts" {
			assert.Equal(t, "auto", attribute(node.Parent, "dir"), "%s in <%s> on %s", node.Data, node.Parent.Data, path)
		}
	}
}

func TestAStaleOrFailingClusterNeverLooksSimplyRunning(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	s := serve(t, fleet)
	for name, want := range map[string]string{"production": "Running", "routing": "Running, stale", "billing": "Running, collection failing"} {
		for _, path := range []string{"/platform/clusters?query=" + name, "/platform/clusters/" + fleet.Find(name).ID.String()} {
			page := s.get(path)
			assert.Contains(t, page, ">"+want+"</span>", path)
			assert.Equal(t, name == "production", strings.Contains(page, "badge good"), path)
		}
	}
}

func TestAnEmptyFleetSaysWhatComesNext(t *testing.T) {
	t.Parallel()
	s := serve(t, &sample.Fleet{})
	for path, want := range map[string]string{
		"": "no clusters yet", "/clusters": "no clusters yet", "/organizations": "no organizations yet", "/drift": "Drift is unknown",
		"/clusters?query=x": "No cluster matches", "/clusters?filter=needs_attention": "No cluster matches the filter &#39;needs attention&#39;",
	} {
		assert.Contains(t, s.get("/platform"+path), want)
	}
}

func TestAMistakeInAnAddressIsNamed(t *testing.T) {
	t.Parallel()
	s := serve(t, &sample.Fleet{})
	for path, want := range map[string]string{
		"/clusters?filter=odd": "filter: it takes", "/clusters?order_by=odd": "order_by: it takes", "/clusters?page_size=-1": "page_size: it takes",
		"/clusters?page_token=odd": "page_token: it is damaged", "/clusters?organization_id=odd": "not a UUID", "/clusters?query=%ff": "not UTF-8",
		"/clusters.csv?query=odd:1": "is not a field", "/organizations?query=%00": "NUL", "/organizations.csv?query=%00": "NUL",
		"/drift?kind=%00": "kind: it takes", "/drift?include_resolved=odd": "true or false",
		"/clusters?query=100%": "write %25 for a %", "/clusters.csv?query=100%": "write %25", "/organizations?query=a;b": "semicolon",
		"/clusters?reverse=1": "true or false", "/clusters.csv?excel=yes": "true or false", "/seeds?order_by=odd": "order_by: it takes", "/usage?order_by=odd": "order_by: it takes",
	} {
		got := s.fetch(s.client, "/platform"+path)
		assert.Equal(t, http.StatusBadRequest, got.status, path)
		assert.Contains(t, got.body, want, path)
	}
	for _, path := range []string{"/odd", "/clusters/odd", "/clusters/" + uuid.NewString(), "/organizations/" + systemOrganization.String()} {
		assert.Equal(t, http.StatusNotFound, s.fetch(s.client, "/platform"+path).status, path)
	}
	assert.Empty(t, s.log.String())
}

func TestDownloads(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	assert.Contains(t, s.fetch(s.client, "/platform/clusters.csv").header.Get("Content-Disposition"), "attachment")

	const path = "/platform/organizations.csv"
	assert.True(t, strings.HasPrefix(s.get(path), "id,name,"))
	assert.True(t, strings.HasPrefix(s.get(path+"?excel=true"), "\xef\xbb\xbfid,name,"), "Excel needs the byte order mark")

	rows := s.table("/platform/clusters.csv?filter=needs_attention&order_by=longest_in_trouble&page_size=1")
	require.Equal(t, []string{"warehouse ", "analytics 8", "edge "}, describe(rows, func(row map[string]string) string { return row["name"] + " " + row["nodes"] }))
	observed, err := time.Parse(time.RFC3339, rows[1]["observed"])
	require.NoError(t, err)
	assert.WithinDuration(t, sample.Ago(9*time.Minute), observed, waitTimeout)

	cluster, organization := s.table("/platform/clusters.csv?query=img")[0], s.table("/platform/organizations.csv?query=img")[0]
	assert.Equal(t, []string{sample.MarkupName, "'" + sample.FormulaName, ""}, []string{cluster["name"], cluster["organization"], cluster["pods"]})
	assert.Equal(t, []string{"'" + sample.FormulaName, sample.MarkupName, ""}, []string{organization["name"], organization["alias"], organization["pods"]})
	assert.Equal(t, cluster["observed"], organization["oldest_observed"])
}

func TestADownloadThatFailsMidwayDoesNotLookWhole(t *testing.T) {
	t.Parallel()
	s := serve(t, sample.Showcase())
	s.exec("ALTER TABLE fleetview.clusters RENAME status_message TO gone")
	got := s.fetch(s.client, "/platform/clusters.csv")
	assert.True(t, strings.HasPrefix(got.body, "id,name,"), "the heading is sent before the rows are read")
	require.Error(t, got.cut)
	assert.Contains(t, s.log.String(), "status_message does not exist")
}
