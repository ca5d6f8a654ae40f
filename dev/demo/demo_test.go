package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/localtest"
	"github.com/fleetview-dev/fleetview/internal/history"
)

func TestTheDemosLinksLeadToItsFleet(t *testing.T) {
	for source, hasDrift := range map[string]bool{"fundament": true, "gardener": false} {
		t.Run(source, func(t *testing.T) {
			demo, get := localtest.StartDemo(t, source), localtest.Visitor(t)
			home, overview := get(demo.Link, http.StatusOK)
			assert.Equal(t, hasDrift, strings.Contains(overview, "/platform/drift"))
			assert.NotContains(t, overview, `class="banner`)
			for _, query := range []string{
				"source:exact", "status:hibernated", "status:error", "cause:seed_unhealthy", "cause:operation_stalled", "owner:tenant", "is:muted",
				"code:ERR_PROBLEMATIC_WEBHOOK", "condition:EveryNodeReady", "alert:critical", "image:1592", "kubelet:1.33+version:=1.34.5", "expires:<30d", "is:oversized",
			} {
				_, list := get(home.String()+"/clusters?query="+query, http.StatusOK)
				assert.Contains(t, list, `href="/platform/clusters/`, query)
			}

			// A month's first hours show nothing yet.
			month := "?month=" + time.Now().UTC().Add(-6*time.Hour).Format(history.MonthLayout)
			for path, wanted := range map[string][]string{
				"/availability" + month: {"Undecided", "its probe had never succeeded", "eu-central-1"},
				"/outages":              {"47 min"},
				"/usage" + month:        {"≥", "m5.4xlarge"},
				"/capacity":             {"s are oversized"},
				"/seeds":                {"GardenletReady is Unknown"},
				"/upgrades":             {"no next version", "not in the profile", "MaintenancePreconditionsSatisfied", "Image gardenlinux", ">Minor</span>"},
				"/events":               {"is now hibernated", "another seed", "Updated Kubernetes version", "Collection works again", "VcpuLimitExceeded"},
			} {
				_, page := get(home.String()+path, http.StatusOK)
				for _, text := range wanted {
					assert.Contains(t, page, text, path)
				}
			}

			public := regexp.MustCompile(`Public overview +(\S+)`).FindStringSubmatch(demo.Output())
			require.NotNil(t, public)
			_, page := get(public[1], http.StatusOK)
			assert.Contains(t, page, "<td")
		})
	}
}
