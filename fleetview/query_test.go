package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/process"
)

func shoot(project, name string, nodes int) *landscape.Shoot {
	s := &landscape.Shoot{Project: project, Namespace: "garden-of-" + project, Name: name}
	for i := range nodes {
		s.Nodes = append(s.Nodes, landscape.NewNode(fmt.Sprint("node-", i), "pool"))
	}
	return s
}

func ask(t *testing.T, l *landscape.Landscape, args ...string) process.Result {
	t.Helper()
	return process.Exec(t, "fleetview", nil, append([]string{"query", "--kubeconfig", l.Kubeconfig}, args...)...)
}

const nodes = `count(kube_node_info{job="kube-state-metrics"})`

func TestEveryFormatSaysWhoDidNotAnswer(t *testing.T) {
	t.Parallel()
	down, asleep, trial, fresh := shoot("zoo", "down", 1), shoot("zoo", "asleep", 1), shoot("zoo", "test", 1), shoot("zoo", "new", 0)
	down.Fault, asleep.Hibernated, trial.Testing = landscape.Unavailable, true, true
	fresh.Creating, fresh.NoSecret = true, true
	l := landscape.New(t, shoot("acme", "web", 2), shoot("acme", "bare", 0), shoot("zoo", "cage", 3), down, asleep, trial, fresh)

	result := ask(t, l, nodes, "-o", "json")
	assert.Equal(t, 3, result.ExitCode)
	var failed struct{ Failed []struct{ Error string } }
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &failed))
	assert.Contains(t, failed.Failed[0].Error, "503")
	assert.JSONEq(t, fmt.Sprintf(`{
		"results": [{"project": "acme", "shoot": "web", "labels": {}, "value": 2}, {"project": "zoo", "shoot": "cage", "labels": {}, "value": 3}],
		"failed": [{"project": "zoo", "shoot": "down", "kind": "unreachable", "error": %q}],
		"skipped": [{"project": "zoo", "shoot": "asleep", "reason": "hibernated"}, {"project": "zoo", "shoot": "new", "reason": "creating"},
			{"project": "zoo", "shoot": "test", "reason": "not_monitored"}]}`, failed.Failed[0].Error), result.Stdout)
	assert.Contains(t, result.Stderr, "Shoots: 3 answered (1 with no series), 1 failed, 3 skipped.")
	assert.Zero(t, asleep.Queries())

	for format, want := range map[string]string{
		"table": `^PROJECT +SHOOT +VALUE\nacme +web +2\nzoo +cage +3\n\nDID NOT ANSWER.*\nzoo/down +unreachable .*503`,
		"csv":   `^project,shoot,value,error\nacme,web,2,\nzoo,cage,3,\nzoo,down,,"unreachable: .*503`,
	} {
		result := ask(t, l, nodes, "-o", format)
		assert.Equal(t, 3, result.ExitCode)
		assert.Regexp(t, want, result.Stdout)
	}
}

func TestTheFlagsChooseTheShootsAlsoForAMemberAndInACentralStore(t *testing.T) {
	t.Parallel()
	live := shoot("acme", "live", 2)
	live.Edit = func(s *gardener.Shoot) { s.Labels["stage"] = "live" }
	l := landscape.New(t, live, shoot("acme", "dev", 1), shoot("zoo", "cage", 3))
	const header = "project,shoot,value,error\n"
	assert.Equal(t, header+"acme,live,2,\n", ask(t, l, nodes, "-ocsv", "-l", "stage in (live)").Stdout)

	none := ask(t, l, nodes, "-ojson", "-l", "stage=gone")
	assert.Zero(t, none.ExitCode)
	assert.JSONEq(t, `{"results": [], "failed": [], "skipped": []}`, none.Stdout)
	assert.Contains(t, none.Stderr, "No Shoot matches")

	central := process.Exec(t, "fleetview", process.Env{"KUBECONFIG": l.Kubeconfig, "PROMETHEUS_URL": l.CentralURL},
		"query", "-ocsv", `count(kube_node_info) + scalar(count(max_over_time(kube_node_info[1m])))`)
	assert.Equal(t, header+"acme,dev,2,\nacme,live,4,\nzoo,cage,6,\n", central.Stdout, central.Stderr)

	l.Garden.SetFault(landscape.GardenForMembers)
	assert.Equal(t, header+"acme,dev,1,\nacme,live,2,\n", ask(t, l, nodes, "-ocsv", "--project", "acme").Stdout)
}

func TestAMistakeIsReportedOnceAndNoShootIsAsked(t *testing.T) {
	t.Parallel()
	web := shoot("acme", "web", 1)
	l := landscape.New(t, web, shoot("acme", "db", 1))
	for args, want := range map[string]string{
		"sum(up":              "not PromQL: 1:7",
		"nosuch(up)":          "unknown function",
		"up[5m]":              "gives a range vector",
		"up up":               "give one query",
		"up --project acne":   `no Project "acne"`,
		"up --project=":       "must not be empty",
		"up --selector=":      "must not be empty",
		"up -l a=(":           "--selector",
		"up -o yaml":          "table, csv or json",
		"up --limit 0":        "--limit",
		"up --context gardne": `no context "gardne"`,
	} {
		result := ask(t, l, strings.Fields(args)...)
		assert.Equal(t, 1, result.ExitCode, args)
		assert.Empty(t, result.Stdout, args)
		assert.Equal(t, 1, strings.Count(result.Stderr, "\n"), result.Stderr)
		assert.Contains(t, result.Stderr, want)
	}
	assert.Zero(t, web.Queries())
}

func TestNoAnswerIsUnboundedAndNoneSpoilsAnother(t *testing.T) {
	t.Parallel()
	shoots := []*landscape.Shoot{shoot("acme", "well", 2), shoot("acme", "large", 3)}
	for i, fault := range append([]landscape.Fault{landscape.Hang}, landscape.WorstAnswers...) {
		bad := shoot(fmt.Sprint("hostile-", i), "bad", 1)
		bad.Fault = fault
		shoots = append(shoots, bad)
	}
	result := ask(t, landscape.New(t, shoots...), "kube_node_info", "--limit", "2", "--timeout", "10s", "-o", "json")
	var report struct {
		Results, Failed []struct{ Shoot, Error string }
	}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report))
	assert.Len(t, report.Results, 2)
	require.Len(t, report.Failed, len(shoots)-1)
	assert.Contains(t, report.Failed[0].Error, "over 2 series")
}

func TestATenantsLabelsStayText(t *testing.T) {
	t.Parallel()
	l := landscape.New(t, shoot("acme", "web", 1))
	const query = `label_replace(label_replace(vector(1/0), "shoot", "=cmd()", "", ""), "note", "a\x1b[2J\nb", "", "")`
	assert.Regexp(t, `^PROJECT +SHOOT +note +label:shoot +VALUE\nacme +web +a\x{fffd}\[2J b +=cmd\(\) +\+Inf\n$`, ask(t, l, query).Stdout)
	records, err := csv.NewReader(strings.NewReader(ask(t, l, query, "-ocsv").Stdout)).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, "'=cmd()", records[1][3])
	assert.Contains(t, ask(t, l, "0/0", "-ojson").Stdout, `"value": "NaN"`)
}

func TestEachSeedGetsAFewRequestsAtOnceAndASlowOneHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	const shoots, atOnce = 20, 8
	var mutex sync.Mutex
	var arrivals []time.Time
	allAsked := make(chan struct{})
	var fleet []*landscape.Shoot
	for i := range shoots {
		slow := shoot("acme", fmt.Sprint("slow-", i), 1)
		// None answers until all have been asked.
		slow.Front = func(simulated http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mutex.Lock()
				arrivals = append(arrivals, time.Now())
				if len(arrivals) == shoots {
					close(allAsked)
				}
				mutex.Unlock()
				select {
				case <-allAsked:
					simulated.ServeHTTP(w, r)
				case <-r.Context().Done():
				}
			})
		}
		fleet = append(fleet, slow)
	}
	l := landscape.New(t, fleet...)
	_, err := process.Build(t.Context(), "fleetview")
	require.NoError(t, err)
	started := time.Now()
	result := ask(t, l, nodes)
	require.Zero(t, result.ExitCode, result.Stdout+result.Stderr)
	assert.Greater(t, arrivals[2*atOnce].Sub(started), 2*time.Second, "the third turn")
}
