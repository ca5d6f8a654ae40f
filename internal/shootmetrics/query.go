// Package shootmetrics holds all PromQL that Fleetview sends and the decoding of
// its answers, so that staff and tenants see the same numbers.
//
// A reading of the present is one request, unless that would be too long for a store. Its parts are joined with `or` and told apart by
// a label, because the ingress pays a bcrypt check per request and one query
// sees one instant. Every selector but that of the alerts names its job, and series are reduced to one
// per node or pod before they are counted.
//
// A reading of the past is cut into requests by what they cost the shoot's Prometheus: see Past.
//
// The queries give the same numbers on Prometheus 2.34, Prometheus 3 and
// VictoriaMetrics, which dev/e2e/conformance checks. They avoid what differs
// among those: the lookback of a bare selector, and rate over a young series.
package shootmetrics

import (
	"fmt"
	"strconv"
	"strings"
)

// The scrape jobs of a shoot's Prometheus.
const (
	JobKubeState     = "kube-state-metrics"
	JobKubelet       = "kube-kubelet"
	JobTenantMetrics = "tenant-metrics"
)

// maxQueryBytes is the default of VictoriaMetrics's -search.maxQueryLen.
const maxQueryBytes = 16 << 10

const partLabel = "part"

// part is one named expression of a query. One without a name holds parts that are joined already.
type part struct{ name, expression string }

func join(parts []part) string {
	labelled := make([]string, len(parts))
	for i, p := range parts {
		labelled[i] = p.expression
		if p.name != "" {
			labelled[i] = fmt.Sprintf(`label_replace(%s,%q,%q,"","")`, p.expression, partLabel, p.name)
		}
	}
	return strings.Join(labelled, "\nor ")
}

// pack joins the parts into as few queries as a store will take, in their order.
func pack(parts []part) (queries []string) {
	for len(parts) > 0 {
		taken := len(parts)
		for taken > 1 && len(join(parts[:taken])) >= maxQueryBytes {
			taken--
		}
		queries = append(queries, join(parts[:taken]))
		parts = parts[taken:]
	}
	return queries
}

// scope is promresolver's Target.Matcher. All selectors are built through it,
// so none can forget the job, or the cluster in a central store.
type scope string

func (s scope) selector(metric, job string, matchers ...string) string {
	is := "="
	if strings.Contains(job, "|") {
		is = "=~"
	}
	all := append([]string{"job" + is + strconv.Quote(job)}, matchers...)
	if s != "" {
		all = append(all, string(s))
	}
	return metric + "{" + strings.Join(all, ",") + "}"
}

// fresh selects the series that count: the selector leaves out those that a
// staleness marker has ended, and recent those that ended without one.
func fresh(selector string) string { return fmt.Sprintf("(%s and %s)", selector, recent(selector)) }

// recent is the last value within three of Gardener's scrape intervals. It ignores
// staleness markers, so it suits a property of something that fresh has selected.
func recent(selector string) string { return fmt.Sprintf("last_over_time(%s[3m])", selector) }

// outdated selects the series that fresh leaves out though no staleness marker has ended them.
func outdated(selector string) string { return fmt.Sprintf("timestamp(%s)<=time()-180", selector) }

func sum(series string) string { return "sum(" + series + ")" }

// countOf counts the distinct values of some labels.
func countOf(labels, series string) string {
	return fmt.Sprintf("count(group by(%s)(%s))", labels, series)
}
