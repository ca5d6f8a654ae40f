package main

import (
	"fmt"

	"github.com/fleetview-dev/fleetview/dev/tokens"
)

func (d *demo) printGuide() {
	organization := d.fleet[0]
	fmt.Printf(`
The demo is running, and collects every minute. Some clusters are broken on purpose.

  Staff view (this link signs you in)  %s
  Public overview                      %s/platform
  The collector's metrics              %s
`, d.signInURL, d.services[publicAPI].URL, d.services[collector].MetricsURL)
	if tenants, running := d.services[tenantAPI]; running {
		fmt.Printf(`
A tenant's live metrics:

  curl -s %s/organization.v1.MetricsService/GetClusterWorkloadMetrics -H 'Content-Type: application/json' -H 'Fun-Organization: %s' -H 'Authorization: Bearer %s' -d '{"clusterId":"%s"}'
`, tenants.URL, organization.ID, tokens.Tenant(d.secret, organization.Members[0].User, organization.ID), organization.Clusters[0].ID)
	}
	fmt.Printf(`
The operator's commands, in a second terminal:

  . bin/dev/demo.env
  bin/dev/collector probe %s/%s
  bin/dev/collector history
  bin/dev/collector doctor

Ctrl-C stops everything.
`, organization.Name, organization.Clusters[0].Name)
}
