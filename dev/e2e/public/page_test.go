//go:build e2e

// Package public_test opens the public page of the real binary in Chromium.
// It leaves a screenshot of each state in bin/screenshots.
package public_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/browser"
	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func serve(t *testing.T, db *pgtest.DB) (pageURL string) {
	t.Helper()
	return process.Serve(t, "platform-public-api", process.Env{"DATABASE_URL": db.URL(database.LoginPublicAPI)}).URL + "/platform"
}

func checkEachLook(t *testing.T, tab *browser.Tab, state string) {
	t.Helper()
	root, err := process.Root()
	require.NoError(t, err)
	for _, look := range []browser.Look{browser.Light, browser.Dark, browser.Phone} {
		tab.SetLook(look)
		assert.False(t, tab.Overflows(), look.Name)
		assert.Empty(t, tab.Barriers(), "%s in the %s look", state, look.Name)
		tab.Screenshot(filepath.Join(root, "bin", "screenshots", "public-"+state+"-"+look.Name+".png"))
	}
}

// listed returns an organization with so many clusters, projects in each, and namespaces in each of those.
func listed(name, alias string, clusters, projects, namespaces int) *fundamentdb.Organization {
	organization := &fundamentdb.Organization{Name: name, Alias: alias, Listed: true}
	for c := range clusters {
		cluster := &fundamentdb.Cluster{Name: fmt.Sprint("cluster-", c)}
		for p := range projects {
			project := &fundamentdb.Project{Name: fmt.Sprint("project-", p)}
			for n := range namespaces {
				project.Namespaces = append(project.Namespaces, &fundamentdb.Namespace{Name: fmt.Sprint("namespace-", n)})
			}
			cluster.Projects = append(cluster.Projects, project)
		}
		organization.Clusters = append(organization.Clusters, cluster)
	}
	return organization
}

func TestPublicPageComparesOrganizationsAndKeepsMarkupAsText(t *testing.T) {
	const markup = `<img src=x onerror="document.title='x'"></th><script>document.title='x'</script>`
	db := pgtest.New(t)
	require.NoError(t, fundamentdb.Insert(t.Context(), db.Admin,
		listed("harbour", "Harbour Authority", 24, 9, 6), listed("library", "National Library", 6, 4, 3),
		listed("water", "Regional Water Board of the Northern Lakes", 12, 13, 2), listed("newcomer", "newcomer", 0, 0, 0),
		listed("markup", markup, 2, 3, 4)))
	tab := browser.Open(t)
	require.Equal(t, http.StatusOK, tab.Visit(serve(t, db)))

	assert.Equal(t, []string{"5", "44", "402", "1,704"},
		browser.Eval[[]string](tab, `[...document.querySelectorAll(".tile .value")].map(e => e.innerText)`))
	assert.ElementsMatch(t, []float64{1, 0.25, 0.5, 0, 2.0 / 24},
		browser.Eval[[]float64](tab, `[...document.querySelectorAll("td:nth-child(2) meter")].map(m => m.value / m.max)`))
	assert.Contains(t, tab.Text("tbody"), markup)
	assert.Zero(t, browser.Eval[int](tab, `document.querySelectorAll("img, script").length`))
	assert.Empty(t, browser.Eval[string](tab, "document.cookie"))
	checkEachLook(t, tab, "listed")
	assert.Empty(t, tab.Complaints())

	require.Equal(t, http.StatusOK, tab.Click("footer a"))
	assert.Contains(t, tab.Text("body"), `"generatedAt"`)
}

func TestPublicPageSaysWhenItIsUnavailableOrEmpty(t *testing.T) {
	db := pgtest.New(t)
	pageURL, tab := serve(t, db), browser.Open(t)

	require.NoError(t, db.Exec(t.Context(), "ALTER FUNCTION fleetview.public_overview RENAME TO away"))
	require.Equal(t, http.StatusServiceUnavailable, tab.Visit(pageURL))
	assert.Equal(t, "The overview is unavailable", tab.Text("h2"))
	checkEachLook(t, tab, "unavailable")

	require.NoError(t, db.Exec(t.Context(), "ALTER FUNCTION fleetview.away RENAME TO public_overview"))
	require.Equal(t, http.StatusOK, tab.Click("main a"))
	assert.Equal(t, "No organization is listed yet", tab.Text("h2"))
	checkEachLook(t, tab, "empty")

	require.Equal(t, http.StatusNotFound, tab.Visit(pageURL+"/nothing"))
	checkEachLook(t, tab, "not-found")
}
