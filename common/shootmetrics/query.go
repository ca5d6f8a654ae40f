// Package shootmetrics holds all PromQL that Fleetview sends and the decoding of
// its answers, so that staff and tenants see the same numbers.
//
// Each reading is one request. Its parts are joined with `or` and told apart by
// a label, because the ingress pays a bcrypt check per request and one query
// sees one instant. Every selector names its job, and series are reduced to one
// per node or pod before they are counted. The queries run on Prometheus 2.34.
package shootmetrics

import (
	"fmt"
	"strings"
)

// The scrape jobs of a shoot's Prometheus.
const (
	JobKubeState     = "kube-state-metrics"
	JobKubelet       = "kube-kubelet"
	JobTenantMetrics = "tenant-metrics"
)

const partLabel = "part"

// part is one named expression of a query.
type part struct{ name, expression string }

func join(parts []part) string {
	labelled := make([]string, len(parts))
	for i, p := range parts {
		labelled[i] = fmt.Sprintf(`label_replace(%s, %q, %q, "", "")`, p.expression, partLabel, p.name)
	}
	return strings.Join(labelled, "\nor ")
}

// scope is promresolver's Target.Matcher. All selectors are built through it,
// so none can forget the job, or the cluster in a central store.
type scope string

func (s scope) selector(metric, job string, matchers ...string) string {
	all := append([]string{fmt.Sprintf("job=%q", job)}, matchers...)
	if s != "" {
		all = append(all, string(s))
	}
	return metric + "{" + strings.Join(all, ",") + "}"
}
