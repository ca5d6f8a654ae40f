package shootmetrics_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// readings are all the ways to ask a shoot.
var readings = map[string]func(context.Context, promresolver.Target) (any, error){
	"inventory": func(ctx context.Context, t promresolver.Target) (any, error) {
		return shootmetrics.ReadInventory(ctx, t)
	},
	"usage": func(ctx context.Context, t promresolver.Target) (any, error) { return shootmetrics.ReadUsage(ctx, t) },
	"history": func(ctx context.Context, t promresolver.Target) (any, error) {
		return shootmetrics.ReadHistory(ctx, t, firstHour)
	},
	"namespace history": func(ctx context.Context, t promresolver.Target) (any, error) {
		return shootmetrics.ReadNamespaceHistory(ctx, t, []string{"shop"}, firstHour)
	},
	"node time": func(ctx context.Context, t promresolver.Target) (any, error) {
		return (&shootmetrics.Past{Target: t, Nodes: 1}).NodeTime(ctx, history.Span{Start: firstHour.Start, End: firstHour.End})
	},
	"details": func(ctx context.Context, t promresolver.Target) (any, error) {
		return (&shootmetrics.Past{Target: t}).Details(ctx, history.Span{Start: firstHour.Start, End: firstHour.End})
	},
}

var firstHour = shootmetrics.Range{Start: time.Unix(0, 0), End: time.Unix(3600, 0), Step: time.Minute}

func TestEveryReadingRefusesTheWorstAnswers(t *testing.T) {
	t.Parallel()
	shoot := landscape.Crowded(1)
	l, target := usageTarget(t, shoot, false)
	for _, fault := range landscape.WorstAnswers {
		l.Update(shoot, func(s *landscape.Shoot) { s.Fault = fault })
		for name, read := range readings {
			_, err := read(t.Context(), target)
			assert.Equal(t, promresolver.KindBadResponse, promresolver.KindOf(err), "%s, fault %d: %v", name, fault, err)
		}
	}
}

// canned answers every request but a census with itself.
type canned string

func (canned) URL(path string, _ map[string]string) *url.URL { return &url.URL{Path: path} }

func (c canned) Do(_ context.Context, request *http.Request) (*http.Response, []byte, error) {
	if census := strings.Contains(request.FormValue("query"), "count(last_over_time("); census {
		return nil, []byte(replyOf("matrix", 0, nil)), nil
	}
	return nil, []byte(c), nil
}

func replyOf(resultType string, count int, series func(i int) string) string {
	all := make([]string, count)
	for i := range all {
		all[i] = series(i)
	}
	return fmt.Sprintf(`{"status":"success","data":{"resultType":%q,"result":[%s]}}`, resultType, strings.Join(all, ","))
}

func TestAnAnswerMayHoldOnlyWhatItsQueryCanReturn(t *testing.T) {
	t.Parallel()
	instant := func(count int, series string) string {
		return replyOf("vector", count, func(i int) string {
			return `{"metric":{` + strings.ReplaceAll(series, "#", fmt.Sprint(i)) + `},"value":[1,"1"]}`
		})
	}
	ranged := func(count int, values string) string {
		return replyOf("matrix", count, func(i int) string {
			return `{"metric":{"part":"` + fmt.Sprint(i) + `"},"values":[` + strings.ReplaceAll(values, "#", fmt.Sprint(i)) + `]}`
		})
	}
	for _, c := range []struct{ reading, body, want string }{
		{"inventory", instant(22_000, `"part":"#"`), "over 21700 series"},
		{"inventory", instant(1, `"namespace":"`+strings.Repeat("x", 254)+`"`), "a label of over 253 bytes"},
		{"usage", strings.Replace(instant(20_001, `"part":"tenant-metrics_pods","namespace":"#"`), "[", `[{"metric":{"part":"tenant-metrics"},"value":[1,"2"]},`, 1),
			"over 20000 namespaces"},
		{"history", ranged(701, `[60,"1"]`), "over 700 series"},
		{"history", ranged(64, `[#,"1"]`), "not in the range"},
		{"history", ranged(1, `[7200,"1"]`), "not in the range"},
		{"history", ranged(1, `[60,"1"],[60,"1"]`), "out of order"},
		{"history", ranged(1, ``), "not of numbers"},
		{"history", ranged(1, `[60,"1"]`) + "{}", "something follows its end"},
	} {
		_, err := readings[c.reading](t.Context(), promresolver.Target{Client: canned(c.body)})
		assert.Equal(t, promresolver.KindBadResponse, promresolver.KindOf(err), c.want)
		assert.ErrorContains(t, err, c.want)
	}
}

// FuzzAnswers holds every reading to this: it refuses what is no JSON, and returns no number that cannot be one.
func FuzzAnswers(f *testing.F) {
	parts := strings.Fields(`kube-state-metrics tenant-metrics nodes nodes_ready kubelets kubelets_reporting kubelet_pods recent_targets exporters
		cadvisors cadvisors_up cadvisors_reporting cpu cpu_nodes memory memory_nodes receive transmit tenant-metrics_pods tenant-metrics_running_pods
		own_tenant-metrics container_cpu container_memory young node_names node_cpu node_memory node_pods node_hostnames capacity allocatable
		pool_nodes pool_nodes_ready reserved overhead_requests init_order`)
	for resultType, samples := range map[string]string{"vector": `"value":[60.5,"2"]`, "matrix": `"values":[[0,"2"],[60,"2"]]`} {
		f.Add(replyOf(resultType, len(parts), func(i int) string {
			value := samples
			if parts[i] == "node_names" {
				value = strings.ReplaceAll(value, `"2"`, `"1"`)
			}
			return fmt.Sprintf(`{"metric":{"part":%q,"namespace":"0","node":"n","resource":"cpu","kind":"requests"},%s}`, parts[i], value)
		}))
		f.Add(replyOf(resultType, 2, func(int) string { return `{"metric":{"part":"nodes"},` + samples + "}" }))
	}
	f.Add(`{"status":"success","isPartial":false,"warnings":null,"stats":{"a":[1]},"data":{"result":[],"resultType":"vector"}}`)
	f.Add(`{"status":"error","error":"\ud800"}`)
	f.Add(`{"data":{"result":[{},{"histograms":[]},null]}}`)
	f.Add(`{"status":"success","data":{"resultType":"matrix","result":[{"values":[[1e400,"NaN"],["-Inf","0x1p-2"]]}]}}`)

	f.Fuzz(func(t *testing.T, body string) {
		for name, read := range readings {
			found, err := read(t.Context(), promresolver.Target{Client: canned(body)})
			if err != nil {
				require.Contains(t, []promresolver.Kind{promresolver.KindBadResponse, shootmetrics.KindNoData}, promresolver.KindOf(err), name)
				require.Less(t, len(err.Error()), 3000, name)
				continue
			}
			require.True(t, json.Valid([]byte(body)), name)
			encoded, err := json.Marshal(found) // refuses NaN and infinities
			require.NoError(t, err, name)
			require.NotRegexp(t, negative, string(encoded), name)
		}
	})
}

var negative = regexp.MustCompile(`[^\\]":-[0-9.]*[1-9]`)
