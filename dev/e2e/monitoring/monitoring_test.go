//go:build e2e

// Package monitoring_test holds the alert rules and the dashboard in
// deploy/monitoring to what real collectors export.
package monitoring_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var promQL = parser.NewParser(parser.Options{})

func inCheckout(t *testing.T, path string) string {
	root, err := process.Root()
	require.NoError(t, err)
	return filepath.Join(root, path)
}

func read(t *testing.T, path string) []byte {
	content, err := os.ReadFile(inCheckout(t, path))
	require.NoError(t, err)
	return content
}

func TestAlertRules(t *testing.T) {
	for command, file := range map[string]string{"check": "alerts.yaml", "test": "alerts_test.yaml"} {
		result, err := process.Run(t.Context(), inCheckout(t, "bin/tools/promtool"), process.Env{},
			command, "rules", inCheckout(t, "deploy/monitoring/"+file))
		require.NoError(t, err, "`make bin/tools/prometheus` builds promtool")
		assert.Zero(t, result.ExitCode, result.Stdout+result.Stderr)
	}
	for _, rule := range rules(t) {
		assert.Contains(t, string(read(t, "deploy/monitoring/alerts_test.yaml")), "alertname: "+rule.Alert, "every rule has a test")
	}
}

func TestQueriesNameOnlyMetricsThatExist(t *testing.T) {
	const clusters = 3
	f := testfleet.NewTest(t, pgtest.New(t), clusters)
	replicas := []*process.Process{
		process.Serve(t, "collector", f.CollectorEnv(nil), "run"), process.Serve(t, "collector", f.CollectorEnv(nil), "run"),
	}
	queries := dashboardQueries(t)
	for _, rule := range rules(t) {
		queries = append(queries, query{Expr: rule.Expr})
	}

	// Some series appear only after the first collection and the first reconcile.
	labelsOf := map[string][]string{}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var counted float64
		for _, replica := range replicas {
			samples := testfleet.Metrics(c, replica)
			counted += samples["fleetview_fleet_counted_clusters"]
			for series := range samples {
				labels, err := promQL.ParseMetric(series)
				require.NoError(c, err)
				name := labels.Get("__name__")
				for label := range labels.Map() {
					labelsOf[name] = append(labelsOf[name], label)
				}
			}
		}
		require.EqualValues(c, clusters, counted, "one of the two replicas exports the fleet's totals")
		for _, q := range queries {
			q.check(c, labelsOf)
		}
	}, testfleet.WaitTimeout, 200*time.Millisecond)

	manual := string(read(t, "docs/runbook.md"))
	for name := range labelsOf {
		if strings.HasPrefix(name, "fleetview_") {
			short := strings.TrimPrefix(strings.TrimPrefix(histogramSuffix.ReplaceAllString(name, ""), "fleetview_"), "fleet_")
			assert.Regexp(t, "`"+short+"[`{]", manual)
		}
	}
}

var (
	histogramSuffix = regexp.MustCompile(`_(bucket|sum|count)$`)
	legendLabel     = regexp.MustCompile(`\{\{(\w+)\}\}`)
)

type query struct{ Expr, LegendFormat string }

// check fails unless the query parses, and its metrics exist with every label that it uses.
func (q query) check(t require.TestingT, labelsOf map[string][]string) {
	expression, err := promQL.ParseExpr(strings.ReplaceAll(q.Expr, "$__rate_interval", "5m"))
	require.NoError(t, err, q.Expr)
	var used, available []string
	for _, match := range legendLabel.FindAllStringSubmatch(q.LegendFormat, -1) {
		used = append(used, match[1])
	}
	parser.Inspect(expression, func(node parser.Node, _ []parser.Node) error {
		switch node := node.(type) {
		case *parser.VectorSelector:
			assert.NotEmpty(t, labelsOf[node.Name], "no collector exports %s", node.Name)
			available = append(available, labelsOf[node.Name]...)
			for _, matcher := range node.LabelMatchers {
				used = append(used, matcher.Name)
			}
		case *parser.AggregateExpr:
			used = append(used, node.Grouping...)
		}
		return nil
	})
	assert.Empty(t, slices.DeleteFunc(used, func(label string) bool { return slices.Contains(available, label) }), "unknown labels in %s", q.Expr)
}

func dashboardQueries(t *testing.T) (queries []query) {
	var dashboard struct {
		Panels []struct {
			Type, Title string
			Targets     []query
		}
	}
	require.NoError(t, json.Unmarshal(read(t, "deploy/monitoring/dashboard.json"), &dashboard))
	require.NotEmpty(t, dashboard.Panels)
	for _, panel := range dashboard.Panels {
		require.Equal(t, panel.Type == "row", len(panel.Targets) == 0, panel.Title)
		queries = append(queries, panel.Targets...)
	}
	return queries
}

type rule struct{ Alert, Expr string }

func rules(t *testing.T) (all []rule) {
	var file struct{ Groups []struct{ Rules []rule } }
	require.NoError(t, yaml.Unmarshal(read(t, "deploy/monitoring/alerts.yaml"), &file))
	for _, group := range file.Groups {
		all = append(all, group.Rules...)
	}
	require.NotEmpty(t, all)
	return all
}
