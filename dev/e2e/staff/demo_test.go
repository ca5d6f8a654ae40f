//go:build e2e

package staff_test

import (
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/browser"
	"github.com/fleetview-dev/fleetview/dev/localtest"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// The demo has what the sample fleet lacks: history, Gardener's reports, forced upgrades and events.
func TestTheDemosPages(t *testing.T) {
	demo, tab := localtest.StartDemo(t, "gardener"), browser.Open(t)
	require.Equal(t, http.StatusOK, tab.Visit(demo.Link))
	home := browser.Eval[string](tab, "location.href")
	assertInFirstScreen(t, tab, "#causes", "#coming", ".glances", "#collection")
	readAChartByKeyboard(t, tab)

	month := "?month=" + time.Now().UTC().Add(-6*time.Hour).Format(history.MonthLayout)
	for name, path := range map[string]string{
		"availability": "/availability" + month + "&page_size=25", "outages": "/outages?page_size=25", "checks": "/checks", "groups": "/clusters?by=provider",
		"attention": "/clusters?filter=needs_attention", "sizes": "/clusters?order_by=nodes&page_size=25",
		"overview": "", "trend": "?days=30", "clusters": "/clusters?query=version:<1.34&page_size=25", "organizations": "/organizations",
		"usage": "/usage" + month, "capacity": "/capacity", "events": "/events?page_size=25", "upgrades": "/upgrades?page_size=25", "seeds": "/seeds",
	} {
		require.Equal(t, http.StatusOK, tab.Visit(home+path), name)
		assertGardenersWords(t, tab, name)
		inEveryLook(t, tab, "demo-"+name)
	}
	tab.Visit(home + "/capacity?query=org:waterworks")
	assert.Contains(t, tab.Text("#verdicts"), "1 Shoot is oversized")
	tab.Visit(home + "/clusters")
	assert.Zero(t, browser.Eval[float64](tab, "scrollTo(0, 1000), document.querySelector('thead').getBoundingClientRect().top"), "the headings stay in view")

	for name, list := range map[string]string{"cluster": "/clusters?query=code:ERR_PROBLEMATIC_WEBHOOK", "organization": "/organizations?order_by=clusters"} {
		tab.Visit(home + list)
		require.Equal(t, http.StatusOK, tab.Click("tbody th a"), name)
		assertGardenersWords(t, tab, name)
		inEveryLook(t, tab, "demo-"+name)
	}
	assert.Empty(t, tab.Complaints())

	for _, path := range []string{"/clusters?query=zzz", "/clusters?query=org:archives&filter=needs_attention", "/events?query=-org:zzz", "/organizations?query=zzz", "/clusters/" + uuid.NewString()} {
		tab.Visit(home + path)
		assert.NotRegexp(t, `(?i)organization|cluster|_`, browser.Eval[string](tab, "document.querySelector('main').innerText"), path)
	}
}

func readAChartByKeyboard(t *testing.T, tab *browser.Tab) {
	browser.Run(tab, chromedp.SendKeys(chromedp.CSS(".plot"), kb.End+kb.ArrowLeft))
	row := browser.Eval[[]string](tab, "[...document.querySelector('#trend-numbers tbody').rows[1].cells].map(cell => cell.textContent)")
	assert.Regexp(t, "^"+row[0]+": "+row[1]+"(,|$)", tab.Text(".chart output"))
}

// assertGardenersWords leaves out what comes from outside, the search's syntax, and remedies that are folded away.
func assertGardenersWords(t *testing.T, tab *browser.Tab, name string) {
	text := browser.Eval[string](tab, `{
		const page = document.body.cloneNode(true);
		page.querySelectorAll('[dir=auto], code, script, li > details > small').forEach(element => element.remove());
		page.textContent }`)
	assert.Empty(t, regexp.MustCompile(`.{0,30}((?i:organization|cluster)|[a-zA-Z]+_[a-zA-Z]+|[≈≥≤]{2}).{0,30}`).FindAllString(text, -1), name)
}
