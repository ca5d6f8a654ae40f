package gardenersource

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/testfleet"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const secret = "the secret of these tests"

// site is a garden without Fundament, and a database for it.
type site struct {
	*landscape.Landscape
	t  *testing.T
	db *pgtest.DB
}

func newSite(t *testing.T, shoots ...*landscape.Shoot) site {
	t.Helper()
	t.Parallel()
	return site{landscape.New(t, shoots...), t, pgtest.Gardener(t)}
}

// shoot has two nodes in the pool general, none in gpu, and exact pods: one in each namespace that is named.
func shoot(project, name string, namespaces ...string) *landscape.Shoot {
	s := &landscape.Shoot{
		Project: project, Namespace: "garden-of-" + project, Name: name, TenantMetrics: landscape.Up,
		Workers: []landscape.Worker{{Name: "general", MachineType: "large", Minimum: 2, Maximum: 5}, {Name: "gpu", MachineType: "huge", Maximum: 1}},
		Nodes:   []landscape.Node{landscape.NewNode("a", "general"), landscape.NewNode("b", "general")},
	}
	setPods(s, namespaces...)
	return s
}

func setPods(s *landscape.Shoot, namespaces ...string) {
	s.Pods = nil
	for i, namespace := range namespaces {
		s.Pods = append(s.Pods, landscape.NewPod(namespace, fmt.Sprint("pod-", i), "a"))
	}
}

// stock is shoot without our extension.
func stock(project, name string) *landscape.Shoot {
	s := shoot(project, name, "kube-system", "hidden")
	s.TenantMetrics = landscape.Absent
	return s
}

func (s site) env(role string, more ...process.Env) process.Env {
	env := process.Env{"FLEET_SOURCE": "gardener", "DATABASE_URL": s.db.AdminURL(), "GARDENER_KUBECONFIG": s.Kubeconfig}
	if role != administrator {
		env["DATABASE_URL"] = s.db.URL(role)
	}
	for _, settings := range more {
		maps.Copy(env, settings)
	}
	return env
}

const administrator, collector = "", database.LoginCollector

// run runs a command of the collector, and returns all that it printed.
func run(t *testing.T, wantStatus int, env process.Env, args ...string) string {
	t.Helper()
	result := process.Exec(t, "collector", env, args...)
	require.Equal(t, wantStatus, result.ExitCode, "collector %v\n%s%s", args, result.Stdout, result.Stderr)
	return result.Stdout + result.Stderr
}

func (s site) once() {
	s.t.Helper()
	run(s.t, 0, s.env(collector, process.Env{"INVENTORY_TIMEOUT": "3m"}), "once")
}

// rows returns the single column of a query, sorted.
func (s site) rows(query string) (rows []string) {
	s.t.Helper()
	require.NoError(s.t, s.db.Admin.QueryRow(s.t.Context(), "SELECT ARRAY(SELECT value::text FROM ("+query+") rows (value) ORDER BY 1)").Scan(&rows))
	return rows
}

func (s site) await(query string, want ...string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(c *assert.CollectT) { assert.ElementsMatch(c, want, s.rows(query), query) }, testfleet.WaitTimeout, 100*time.Millisecond)
}

func awaitOutput(t *testing.T, running *process.Process, text string) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(running.Output(), text) }, testfleet.WaitTimeout, 100*time.Millisecond, text)
}

const liveClusters = "SELECT o.name || '/' || c.name FROM fleetview.clusters c JOIN fleetview.organizations o ON o.id = c.organization_id WHERE c.live"

func (s site) staffAPI() string {
	s.t.Helper()
	return process.Serve(s.t, "platform-admin-api", s.env(database.LoginStaffAPI, process.Env{"JWT_SECRET": secret})).URL
}

// get sends a staff token.
func get(t *testing.T, wantStatus int, url string) string {
	t.Helper()
	body, _ := getWithHeader(t, wantStatus, url)
	return body
}

func getWithHeader(t *testing.T, wantStatus int, url string) (string, http.Header) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+tokens.Staff(secret))
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, wantStatus, response.StatusCode, "%s\n%s", url, body)
	return string(body), response.Header
}
