package pages

import (
	"net/http"
	"slices"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/pagerequest"
)

// route is a page or a file, with all the parameters that it takes.
type route struct {
	path       string
	handler    http.HandlerFunc
	parameters pagerequest.Parameters
}

func (s site) routes() []route {
	trend := pagerequest.Parameters{Names: []string{"days"}}
	clusters := []string{"query", "filter", "organization_id"}
	organizations := []string{"query"}
	upgrades := []string{"query", "within_days", "month", "minor", "organization_id"}
	checks := []string{"query", "organization_id", "check", "outcome"}
	usage := []string{"query", "by", "month", "organization_id"}
	events := []string{"query", "kind", "cluster_id", "organization_id", "seed", "start", "end"}
	outages := []string{"query", "cluster_id", "organization_id", "seed", "start", "end"}
	drift := []string{"kind", "cluster_id", "organization_id", "include_resolved", "unowned"}

	routes := []route{
		{"/platform", s.refreshing(s.page(overviewPage)), pagerequest.Parameters{Names: []string{"days", "refresh"}}},
		{"/platform/clusters", s.page(clustersPage), listTakes(slices.Concat(clusters, pickerNames, []string{"by", "view"}), append(pickerNames, "query", "by")...)},
		{"/platform/clusters.csv", s.clustersCSV, fileTakes(clusters)},
		{"/platform/clusters/{id}", s.page(clusterPage), trend},
		{"/platform/organizations", s.page(organizationsPage), listTakes(organizations, "query")},
		{"/platform/organizations.csv", s.organizationsCSV, fileTakes(organizations)},
		{"/platform/organizations/{id}", s.page(organizationPage), trend},
		{"/platform/usage", s.page(usagePage), listTakes(usage, "query", "by")},
		{"/platform/usage.csv", s.usageCSV, fileTakes(usage, "start", "end")},
		{"/platform/availability", s.page(s.availabilityPage), listTakes(usage, "query", "by")},
		{"/platform/availability.csv", s.availabilityCSV, fileTakes(usage, "start", "end")},
		{"/platform/outages", s.page(outagesPage), listTakes(outages, "query", "start", "end")},
		{"/platform/outages.csv", s.outagesCSV, fileTakes(outages)},
		{"/platform/capacity", s.page(capacityPage), listTakes(clusters, "query")},
		{"/platform/events", s.page(eventsPage), listTakes(events, "query", "kind", "start", "end")},
		{"/platform/events.csv", s.eventsCSV, fileTakes(events)},
		{"/platform/upgrades", s.page(upgradesPage), listTakes(upgrades, "query")},
		{"/platform/upgrades.csv", s.upgradesCSV, fileTakes(upgrades)},
		{"/platform/seeds", s.page(seedsPage), pagerequest.Parameters{Names: sortingParameters, MayBeEmpty: sortingParameters}},
		{"/platform/seeds.csv", s.seedsCSV, fileTakes(nil)},
		{"/platform/checks", s.page(checksPage), listTakes(checks, "query")},
		{"/platform/checks.csv", s.checksCSV, fileTakes(checks)},
	}
	if s.Source != fleet.Gardener {
		routes = append(routes, route{"/platform/drift", s.page(driftPage), listTakes(drift, "organization_id")})
	}
	return routes
}

var (
	sortingParameters = []string{"order_by", "reverse"}
	pagingParameters  = []string{"page_size", "page_token"}
)

// listTakes adds what every list with a pager takes. Those may be empty, because they select no rows.
func listTakes(filters []string, formFields ...string) pagerequest.Parameters {
	return pagerequest.Parameters{
		Names:      slices.Concat(filters, sortingParameters, pagingParameters),
		MayBeEmpty: slices.Concat(formFields, sortingParameters, pagingParameters),
	}
}

// fileTakes adds to the parameters of the file's page. A file has no form, so an empty filter is a script's unset variable.
func fileTakes(filters []string, own ...string) pagerequest.Parameters {
	return listTakes(slices.Concat(filters, own, []string{"excel"}))
}

// checked passes on only the requests whose parameters are right.
func (s site) checked(parameters pagerequest.Parameters, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := parameters.Check(r.URL.RawQuery); err != nil {
			s.report(w, r, mistakeInAddress(sentence(err.Error())))
			return
		}
		if _, err := pageOf(r); err != nil {
			s.fail(w, r, err)
			return
		}
		next(w, r)
	}
}
