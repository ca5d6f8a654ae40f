//go:build e2e

// Package staff_test drives the staff pages of the real binary in Chromium. It
// leaves a screenshot of every page in every look in bin/screenshots/staff.
package staff_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/browser"
	"github.com/fleetview-dev/fleetview/dev/e2e/staff/sample"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const secret = "the secret of the page tests"

func TestStaffPages(t *testing.T) {
	db, fleet := pgtest.New(t), sample.Showcase()
	require.NoError(t, fleet.Insert(t.Context(), db.Admin))
	login := httptest.NewUnstartedServer(nil)
	home := process.Serve(t, "platform-admin-api", process.Env{
		"DATABASE_URL": db.URL(database.LoginStaffAPI), "JWT_SECRET": secret, "STAFF_LOGIN_URL": "http://" + login.Listener.Addr().String(),
	}).URL + "/platform"
	login.Config.Handler = tokens.SignIn(secret, home)
	login.Start()
	t.Cleanup(login.Close)

	tab := browser.Open(t)
	require.Equal(t, http.StatusUnauthorized, tab.Visit(home+"/clusters?query=billing"))
	inEveryLook(t, tab, "sign-in")
	require.Equal(t, http.StatusOK, tab.Click("a.primary"), "the link signs in and leads back")
	assert.Equal(t, []string{"billing"}, clusterNames(tab))

	tab.Visit(home)
	assertInFirstScreen(t, tab, "#causes", "#coming", ".glances", "#collection")
	followANumber(t, tab)
	searchByKeyboard(t, tab, home)
	pickASeed(t, tab, home)
	turnPages(t, tab, home)
	readOnAPhone(t, tab, home)

	pages := map[string]string{
		"overview": "", "organizations": "/organizations", "clusters": "/clusters", "drift": "/drift?include_resolved=true",
		"usage": "/usage", "capacity": "/capacity", "seeds": "/seeds", "events": "/events", "upgrades": "/upgrades",
		"availability": "/availability", "outages": "/outages", "checks": "/checks",
		"clusters-by-pods": "/clusters?order_by=pods&page_size=5&query=version:<2", "overview-trend": "?days=7",
		"clusters-empty":      "/clusters?query=nothing",
		"organization":        "/organizations/" + fleet.Organizations[0].ID.String(),
		"organization-markup": "/organizations/" + fleet.Organizations[2].ID.String(),
	}
	for file, name := range map[string]string{
		"cluster": "production", "cluster-stale": "routing", "cluster-approximate": "staging", "cluster-error": "warehouse",
		"cluster-contested": "100%_Größe", "cluster-markup": sample.MarkupName,
	} {
		pages[file] = "/clusters/" + fleet.Find(name).ID.String()
	}
	for name, path := range pages {
		require.Equal(t, http.StatusOK, tab.Visit(home+path), name)
		assert.Zero(t, browser.Eval[int](tab, "document.querySelectorAll('img, main script').length"), "%s: a name became markup", name)
		inEveryLook(t, tab, name)
	}
	tab.Visit(home + pages["cluster-markup"])
	assert.Equal(t, sample.FormulaName+"/"+sample.MarkupName, tab.Text("h1"))
	for _, complaint := range tab.Complaints() {
		assert.Contains(t, complaint, "401", "only the first visit may have failed")
	}

	require.NoError(t, db.Exec(t.Context(), "UPDATE fleetview.worker_heartbeats SET beat = now() - interval '1 day'"))
	require.Equal(t, http.StatusBadRequest, tab.Visit(home+"/clusters?query=colour:red"))
	assert.Contains(t, tab.Text("[role=alert]"), "No collector is running")
	inEveryLook(t, tab, "clusters-mistake")

	require.Equal(t, http.StatusNotFound, tab.Visit(home+"/nothing"))
	inEveryLook(t, tab, "not-found")

	policyStopsScripts(t, tab)
}

func readOnAPhone(t *testing.T, tab *browser.Tab, home string) {
	tab.SetLook(browser.Phone)
	defer tab.SetLook(browser.Light)
	const inView = `(cell => { const box = cell.getBoundingClientRect(); return box.left >= 0 && box.right <= innerWidth })`
	for _, list := range []string{"/clusters?order_by=pods", "/clusters?order_by=namespaces", "/organizations?order_by=growth", "/capacity", "/usage?order_by=core_hours"} {
		tab.Visit(home + list)
		assert.True(t, browser.Eval[bool](tab, inView+`(document.querySelector('tbody tr').cells[document.querySelector('[aria-sort]').cellIndex])`), "the number of %s", list)
		assert.Positive(t, browser.Eval[float64](tab, `(scroll => { scroll.scrollLeft = 9999; return scroll.scrollLeft })(document.querySelector('.scroll'))`), list)
		assert.True(t, browser.Eval[bool](tab, inView+`(document.querySelector('tbody th'))`), "the name of %s", list)
	}
	tab.Visit(home + "/clusters?query=version:<2")
	assert.True(t, browser.Eval[bool](tab, inView+`(document.querySelector('tbody tr').cells[2])`), "the version in a search by version")
}

func followANumber(t *testing.T, tab *browser.Tab) {
	assert.Equal(t, "3", tab.Text("#causes h2 a"))
	tab.Click("#causes h2 a")
	assert.Equal(t, []string{"warehouse", "analytics", "edge"}, clusterNames(tab))
}

func searchByKeyboard(t *testing.T, tab *browser.Tab, home string) {
	tab.Visit(home + "/clusters?filter=stale")
	tab.Follow(chromedp.SendKeys(chromedp.CSS("input[type=search]"), "version:<1.33 -track"+kb.Enter))
	assert.Equal(t, []string{"routing"}, clusterNames(tab), "the search keeps the filter")
	tab.Follow(chromedp.Reload())
	assert.Equal(t, []string{"routing"}, clusterNames(tab), "and both live in the URL")
	assert.Equal(t, "Running, stale", tab.Text(".badge"))
}

func pickASeed(t *testing.T, tab *browser.Tab, home string) {
	tab.Visit(home + "/clusters?query=production+OR+routing")
	browser.Eval[string](tab, "document.querySelector('[name=seed]').value = 'aws-eu1'")
	tab.Click(".search button")
	assert.Equal(t, []string{"production"}, clusterNames(tab))
	assert.Equal(t, []string{"aws-eu1", "(production OR routing)"}, browser.Eval[[]string](tab, "['[name=seed]', '[type=search]'].map(field => document.querySelector(field).value)"))
}

func assertInFirstScreen(t *testing.T, tab *browser.Tab, selectors ...string) {
	t.Helper()
	for _, selector := range selectors {
		assert.True(t, browser.Eval[bool](tab, "document.querySelector('"+selector+"').getBoundingClientRect().bottom + scrollY <= innerHeight"),
			"%s on %s", selector, browser.Eval[string](tab, "location.pathname"))
	}
}

func turnPages(t *testing.T, tab *browser.Tab, home string) {
	tab.Visit(home + "/clusters?page_size=2&view=capacity")
	tab.Click("#nodes a")
	assert.Equal(t, []string{"production", "analytics"}, clusterNames(tab))
	tab.Click("a[rel=next]")
	assert.Equal(t, []string{"routing", "tracking"}, clusterNames(tab))
	assert.Equal(t, "3–4 of 16", tab.Text("#position"))
	tab.Click("a[rel=prev]")
	assert.Equal(t, []string{"production", "analytics"}, clusterNames(tab))
}

func policyStopsScripts(t *testing.T, tab *browser.Tab) {
	assert.False(t, browser.Eval[bool](tab, `{
		const script = document.createElement('script');
		script.textContent = 'window.ran = true';
		document.body.append(script);
		window.ran === true }`))
}

func clusterNames(tab *browser.Tab) []string {
	return browser.Eval[[]string](tab, "[...document.querySelectorAll('#clusters tbody th b')].map(a => a.textContent)")
}

func inEveryLook(t *testing.T, tab *browser.Tab, name string) {
	root, err := process.Root()
	require.NoError(t, err)
	backgrounds := map[string]string{}
	for _, look := range []browser.Look{browser.Phone, browser.Dark, browser.Light} {
		tab.SetLook(look)
		assert.False(t, tab.Overflows(), "%s scrolls sideways in the %s look", name, look.Name)
		backgrounds[look.Name] = browser.Eval[string](tab, "getComputedStyle(document.body).backgroundColor")
		if look != browser.Phone {
			assert.Empty(t, tab.Barriers(), "%s in the %s look", name, look.Name)
		}
		tab.Screenshot(filepath.Join(root, "bin", "screenshots", "staff", name+"-"+look.Name+".png"))
	}
	assert.NotEqual(t, backgrounds["light"], backgrounds["dark"], name)
}
