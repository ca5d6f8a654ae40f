package server_test

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/internal/webui"
)

func (s *service) document(path string) *html.Node {
	s.t.Helper()
	document, err := html.Parse(strings.NewReader(s.get(path)))
	require.NoError(s.t, err)
	return document
}

func elements(root *html.Node, name string) []*html.Node {
	return slices.DeleteFunc(slices.Collect(root.Descendants()), func(n *html.Node) bool { return n.Type != html.ElementNode || n.Data != name })
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for child := range n.Descendants() {
		if child.Type == html.TextNode {
			text.WriteString(child.Data)
		}
	}
	return strings.TrimSpace(text.String())
}

// listed returns the rows of a list page, each cell's first element by the id of its column.
func (s *service) listed(path string) (rows []map[string]string) {
	var columns []string
	for i, row := range elements(s.document(path), "tr") {
		if row.Parent.Data == "tfoot" {
			continue
		}
		cells := map[string]string{}
		for j, cell := range slices.Concat(elements(row, "th"), elements(row, "td")) {
			if i == 0 {
				columns = append(columns, attribute(cell, "id"))
			} else if columns[j] != "" && cell.FirstChild != nil {
				cells[columns[j]] = textOf(cell.FirstChild)
			}
		}
		if i > 0 {
			rows = append(rows, cells)
		}
	}
	return rows
}

// total returns a list's total row, by the ids of its columns.
func (s *service) total(path string) map[string]string {
	document, cells := s.document(path), map[string]string{}
	headings := elements(elements(document, "thead")[0], "th")
	for i, cell := range elements(elements(document, "tfoot")[0], "td") {
		cells[attribute(headings[i+1], "id")] = textOf(cell)
	}
	return cells
}

// sum adds up a column as the pages would write it.
func sum(t *testing.T, rows []map[string]string, column string) string {
	var total int64
	for _, row := range rows {
		require.Contains(t, row, column)
		if digits := strings.NewReplacer(",", "", "≈", "", "–", "").Replace(row[column]); digits != "" {
			value, err := strconv.ParseInt(digits, 10, 64)
			require.NoError(t, err)
			total += value
		}
	}
	switch column {
	case "cpu_allocatable_m":
		return webui.Cores(total)
	case "memory_allocatable_mi":
		return webui.Memory(total)
	}
	return webui.Number(total)
}

var figure = regexp.MustCompile(`^[≈≥]?([\d,]+(?:\.\d)?(?: [MGT]iB)?)$`)

func TestEachNumberEqualsTheListBehindIt(t *testing.T) {
	t.Parallel()
	fleet := sample.Showcase()
	// Values that a careless search would mistake for one another.
	fleet.Cluster(fleet.Organizations[1], &fundamentdb.Cluster{Name: "shouting", Region: "US-EAST"}, &sample.Shoot{Version: "1.33", Seed: "gcp-us11"},
		&sample.Snapshot{ErrorKind: "unreachable", Error: "tls"})
	fleet.Cluster(fleet.Organizations[1], &fundamentdb.Cluster{Name: "wild", Region: "us*"}, &sample.Shoot{Version: "v1.33.5"}, nil)
	s := serve(t, fleet)

	checked := map[string]bool{}
	for _, page := range []string{"/platform", "/platform/organizations", "/platform/organizations/" + fleet.Organizations[1].ID.String()} {
		for _, link := range elements(s.document(page), "a") {
			shown, href := figure.FindStringSubmatch(textOf(link)), attribute(link, "href")
			if shown == nil || attribute(link.Parent, "class") == "choices" || checked[href+shown[1]] {
				continue
			}
			checked[href+shown[1]] = true
			target, err := url.Parse(href)
			require.NoError(t, err)
			if target.Fragment == "" {
				assert.Equal(t, shown[1], webui.Number(len(s.listed(href))), href)
				continue
			}
			if strings.HasPrefix(shown[1], "0") && len(s.listed(href)) == 0 {
				continue // an empty list has no total row
			}
			assert.Equal(t, shown[1], sum(t, s.table(target.Path+".csv?"+target.RawQuery), target.Fragment), "the file of %s", href)
			// The stale part of a total is whole, though the list of stale clusters may have one that was never collected.
			total := s.total(href)[target.Fragment]
			if target.Query().Get("filter") == "stale" {
				total = strings.Replace(total, "≥", "≈", 1)
			}
			assert.Equal(t, textOf(link), total, "the total row of %s", href)
			// The list rounds CPU and memory in each row.
			if !strings.HasPrefix(target.Fragment, "cpu") && !strings.HasPrefix(target.Fragment, "memory") {
				assert.Equal(t, shown[1], sum(t, s.listed(href), target.Fragment), href)
			}
		}
	}
	assert.Greater(t, len(checked), 150)
}

func TestEachNumberOnTheOverviewIsALink(t *testing.T) {
	t.Parallel()
	for node := range serve(t, sample.Showcase()).document("/platform").Descendants() {
		inTrend := slices.ContainsFunc(slices.Collect(node.Ancestors()), func(n *html.Node) bool { return attribute(n, "id") == "trend" })
		if node.Type == html.TextNode && !inTrend && figure.MatchString(strings.TrimSpace(node.Data)) {
			assert.Equal(t, "a", node.Parent.Data, node.Data)
		}
	}
}
