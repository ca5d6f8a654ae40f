//go:build e2e

package staff_test

import (
	"net/http"
	"testing"
	"time"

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
	assert.LessOrEqual(t, browser.Eval[int64](tab, "document.documentElement.scrollHeight"), browser.Light.Height, "the overview is one screen")

	month := "?month=" + time.Now().UTC().Add(-6*time.Hour).Format(history.MonthLayout)
	for name, path := range map[string]string{
		"availability": "/availability" + month + "&page_size=25", "outages": "/outages?page_size=25", "checks": "/checks", "groups": "/clusters?by=provider",
		"overview": "", "trend": "?days=30", "clusters": "/clusters?query=version:<1.34&page_size=25", "organizations": "/organizations",
		"usage": "/usage" + month, "capacity": "/capacity", "events": "/events?page_size=25", "upgrades": "/upgrades?page_size=25", "seeds": "/seeds",
	} {
		require.Equal(t, http.StatusOK, tab.Visit(home+path), name)
		inEveryLook(t, tab, "demo-"+name)
	}
	tab.Visit(home + "/clusters")
	assert.Zero(t, browser.Eval[int64](tab, "(box => box.scrollWidth - box.clientWidth)(document.querySelector('#clusters').parentElement)"), "every column fits a desktop")

	for name, list := range map[string]string{"cluster": "/clusters?query=code:ERR_PROBLEMATIC_WEBHOOK", "organization": "/organizations?order_by=clusters"} {
		tab.Visit(home + list)
		require.Equal(t, http.StatusOK, tab.Click("tbody th a"), name)
		inEveryLook(t, tab, "demo-"+name)
	}
	assert.Empty(t, tab.Complaints())
}
