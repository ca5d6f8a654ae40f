package shootmetrics_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/api"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// observed calls a function with each request before it sends that.
type observed struct {
	api.Client
	before func(request *http.Request, form url.Values)
}

func (o observed) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	body, err := request.GetBody()
	if err != nil {
		return nil, nil, err
	}
	encoded, err := io.ReadAll(body)
	if err != nil {
		return nil, nil, err
	}
	form, err := url.ParseQuery(string(encoded))
	if err != nil {
		return nil, nil, err
	}
	o.before(request, form)
	return o.Client.Do(ctx, request)
}

func selectorsOf(t *testing.T, query string) (selectors []string) {
	expression, err := parser.NewParser(parser.Options{}).ParseExpr(query)
	require.NoError(t, err)
	for _, matchers := range parser.ExtractSelectors(expression) {
		for _, matcher := range matchers {
			assert.NotEqual(t, "pod", matcher.Name, "Prometheus would load the names of all pods in its blocks")
		}
		selectors = append(selectors, (&parser.VectorSelector{LabelMatchers: matchers}).String())
	}
	return selectors
}

func number(t *testing.T, text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return value
}

// mixedShoot has several objects of each kind, so that a selector with a single series is one that does not grow.
func mixedShoot() *landscape.Shoot {
	shoot := &landscape.Shoot{ClusterID: uuid.NewString(), TenantMetrics: landscape.Up, TenantCadvisor: landscape.Up}
	for i := range 2 {
		shoot.Nodes = append(shoot.Nodes, landscape.NewNode(fmt.Sprint("node-", i), "pool"))
	}
	for i := range 12 {
		pod := landscape.NewPod([]string{"shop", "shop", "blog", "kube-system"}[i%4], fmt.Sprint("pod-", i), fmt.Sprint("node-", i%2))
		pod.CPURequest = 0.1
		pod.MemoryRequest = 1 << 20
		shoot.Pods = append(shoot.Pods, pod)
	}
	return shoot
}

func lastHours(hours int) history.Span {
	end := history.Hour.Floor(time.Now())
	return history.Span{Start: end.Add(-time.Duration(hours) * time.Hour), End: end}
}

// The series of a request are counted by Prometheus's parser and engine. What each costs there is the benchmark's to show.
func TestNoRequestOpensMoreSeriesThanItsStepsAllow(t *testing.T) {
	t.Parallel()
	_, plain := usageTarget(t, mixedShoot(), false)
	counts := map[string]float64{}
	seriesOf := func(selector string) float64 {
		if _, known := counts[selector]; !known {
			found, _, _, err := plain.API.Query(t.Context(), selector, time.Time{})
			require.NoError(t, err)
			counts[selector] = float64(len(found.(model.Vector)))
		}
		return counts[selector]
	}
	span := lastHours(2)
	over := shootmetrics.Range{Start: span.Start, End: span.End, Step: 10 * time.Minute}
	readings := map[string]func(promresolver.Target) error{
		"node time": func(target promresolver.Target) error {
			_, err := (&shootmetrics.Past{Target: target}).NodeTime(t.Context(), span)
			return err
		},
		"details": func(target promresolver.Target) error {
			_, err := (&shootmetrics.Past{Target: target}).Details(t.Context(), span)
			return err
		},
		"a cluster's history": func(target promresolver.Target) error {
			_, err := shootmetrics.ReadHistory(t.Context(), target, over)
			return err
		},
		"a namespace's history": func(target promresolver.Target) error {
			_, err := shootmetrics.ReadNamespaceHistory(t.Context(), target, []string{"shop"}, over)
			return err
		},
	}

	for name, read := range readings {
		for _, factor := range []int{60, 200, 600} {
			target := plain
			var most float64
			target.Client = observed{landscape.Inflated(plain.Client, factor), func(_ *http.Request, form url.Values) {
				var series float64
				for _, selector := range selectorsOf(t, form.Get("query")) {
					if name == "node time" {
						assert.NotRegexp(t, "kube_pod|container", selector, "the bill opens no pod's series")
					}
					if count := seriesOf(selector); count > 1 {
						series += count * float64(factor)
					}
				}
				points := (number(t, form.Get("end"))-number(t, form.Get("start")))/number(t, form.Get("step")) + 1
				most = max(most, series*(1300+24*points)/(1<<20))
			}}
			require.NoError(t, read(target), name)
			assert.LessOrEqual(t, most, 115.0, "%s, %d times as large", name, factor)
			assert.Greater(t, most, 10.0, "%s, %d times as large, is cut up more than it needs", name, factor)
		}
	}
}

func TestASmallShootsHourTakesThreeRequests(t *testing.T) {
	t.Parallel()
	shoot := mixedShoot()
	_, target := usageTarget(t, shoot, false)
	past := shootmetrics.Past{Target: target, Nodes: len(shoot.Nodes)}
	_, err := past.NodeTime(t.Context(), lastHours(1))
	require.NoError(t, err)
	_, err = past.Details(t.Context(), lastHours(1))
	require.NoError(t, err)
	assert.Equal(t, int64(3), shoot.Queries())
	assert.Equal(t, 3, past.Requests)
}

func TestAHistoryThatRunsOutOfTimeHasItsNewestMoments(t *testing.T) {
	t.Parallel()
	_, target := usageTarget(t, mixedShoot(), false)
	span := lastHours(48)
	over := shootmetrics.Range{Start: span.Start, End: span.End, Step: 30 * time.Minute}
	ctx := &expiring{Context: t.Context(), done: make(chan struct{})}
	target.Client = observed{landscape.Inflated(target.Client, 600), func(_ *http.Request, form url.Values) {
		if strings.HasPrefix(form.Get("end"), fmt.Sprint(span.End.Add(-3*time.Hour).Unix())) {
			close(ctx.done)
		}
	}}
	history, err := shootmetrics.ReadHistory(ctx, target, over)
	require.ErrorIs(t, err, shootmetrics.ErrCutShort)
	require.Len(t, history, 6)
	for i, moment := range history {
		assert.WithinDuration(t, span.End.Add(time.Duration(i-5)*over.Step), moment.At, 0)
		assert.Equal(t, new(12.0), moment.Pods)
	}
}

// expiring is a context whose deadline passes when done is closed.
type expiring struct {
	context.Context
	done chan struct{}
}

func (e *expiring) Done() <-chan struct{} { return e.done }

func (e *expiring) Err() error {
	select {
	case <-e.done:
		return context.DeadlineExceeded
	default:
		return nil
	}
}
