package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/local/localtest"
)

func TestTheDemosLinksLeadToItsFleet(t *testing.T) {
	for source, hasDrift := range map[string]bool{"fundament": true, "gardener": false} {
		t.Run(source, func(t *testing.T) {
			demo, get := localtest.StartDemo(t, source), localtest.Visitor(t)
			home, overview := get(demo.Link, http.StatusOK)
			assert.Equal(t, hasDrift, strings.Contains(overview, "/platform/drift"))
			assert.NotContains(t, overview, "overdue")
			for _, query := range []string{"source:exact", "status:hibernated", "status:error"} {
				_, list := get(home.String()+"/clusters?query="+query, http.StatusOK)
				assert.Contains(t, list, `href="/platform/clusters/`, query)
			}

			public := regexp.MustCompile(`Public overview +(\S+)`).FindStringSubmatch(demo.Output())
			require.NotNil(t, public)
			_, page := get(public[1], http.StatusOK)
			assert.Contains(t, page, "<td")
		})
	}
}
