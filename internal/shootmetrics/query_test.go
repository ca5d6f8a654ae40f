package shootmetrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/api"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

func TestEveryQueryIsShortAndNamesItsJobsAndCluster(t *testing.T) {
	// Gardener's technical ids have up to 30 characters, and older ones up to a namespace's 63.
	matcher := fmt.Sprintf("shoot_technical_id=%q", strings.Repeat("x", 63))
	queries := make(chan string, 100)
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		queries <- r.FormValue("query")
		resultType := map[string]string{"query": "vector", "query_range": "matrix"}[path.Base(r.URL.Path)]
		fmt.Fprintf(w, `{"status":"success","data":{"resultType":%q,"result":[]}}`, resultType)
	}))
	defer store.Close()
	client, err := api.NewClient(api.Config{Address: store.URL})
	require.NoError(t, err)
	target := promresolver.Target{Client: client, Matcher: matcher}

	usual := promresolver.Target{Client: client, Matcher: fmt.Sprintf("shoot_technical_id=%q", strings.Repeat("x", 40))}
	_, err = shootmetrics.ReadInventory(t.Context(), usual)
	require.Equal(t, shootmetrics.KindNoData, promresolver.KindOf(err))
	require.Len(t, queries, 1, "a snapshot is one request")
	for _, past := range []*shootmetrics.Past{{Target: usual, Nodes: 3}, {Target: target}} {
		_, err = past.NodeTime(t.Context(), lastHours(1))
		require.NoError(t, err)
		_, err = past.Details(t.Context(), lastHours(1))
		require.NoError(t, err)
		if past.Target.Matcher == usual.Matcher {
			require.Len(t, queries, 4, "and an hour is three, for any id that Gardener gives out today")
		}
	}
	_, err = shootmetrics.ReadInventory(t.Context(), target)
	require.Equal(t, shootmetrics.KindNoData, promresolver.KindOf(err))
	_, err = shootmetrics.ReadUsage(t.Context(), target)
	require.NoError(t, err)
	_, err = shootmetrics.ReadHistory(t.Context(), target, lastHour())
	require.NoError(t, err)
	var names []string
	for i := range 2000 {
		names = append(names, fmt.Sprintf("tnt-webshop--%050d", i))
	}
	_, err = shootmetrics.ReadNamespaceHistory(t.Context(), target, names, lastHour())
	require.NoError(t, err)

	close(queries)
	for query := range queries {
		assert.Less(t, len(query), 16<<10, "%.100s", query)
		expression, err := parser.NewParser(parser.Options{}).ParseExpr(query)
		require.NoError(t, err)
		selectors := parser.ExtractSelectors(expression)
		require.NotEmpty(t, selectors)
		for _, matchers := range selectors {
			assert.Regexp(t, `job=|"ALERTS"`, fmt.Sprint(matchers))
			assert.Regexp(t, matcher+"|"+usual.Matcher, fmt.Sprint(matchers))
		}
	}
}
