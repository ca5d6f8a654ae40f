// Package localtest runs `fleetview up` and the program behind `make demo`, for tests.
package localtest

import (
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/process"
)

// Env has what the program needs to build and to find PostgreSQL, a data folder of the test's own, and more on top.
func Env(t testing.TB, more process.Env) process.Env {
	t.Helper()
	// Not t.TempDir: as root, PostgreSQL runs as another user, who must get through the parents.
	data, err := os.MkdirTemp("", "fleetview-local-")
	require.NoError(t, err)
	require.NoError(t, os.Chmod(data, 0o755))
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(data)) })
	env := process.Env{"FLEETVIEW_DATA": data}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); inherited.MatchString(name) {
			env[name] = value
		}
	}
	maps.Copy(env, more)
	return env
}

var (
	inherited = regexp.MustCompile(`^(PATH|HOME|TMPDIR|XDG_CACHE_HOME|FLEETVIEW_CACHE|POSTGRES_.*|C?GO.*)$`)
	link      = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\w*`)
)

// Local is the running program.
type Local struct {
	*process.Process
	// Link signs in.
	Link string
}

// Start returns when the first round is done. The program stops with the test.
func Start(t testing.TB, env process.Env, args ...string) Local {
	t.Helper()
	return start(t, "fleetview", "The first round is done", env, append([]string{"up"}, args...)...)
}

// StartDemo returns when the demo is running. It stops with the test.
func StartDemo(t testing.TB, source string) Local {
	t.Helper()
	return start(t, "dev/demo", "Ctrl-C stops everything", Env(t, nil), "-source", source)
}

func start(t testing.TB, folder, ready string, env process.Env, args ...string) Local {
	t.Helper()
	binary, err := process.Build(t.Context(), folder)
	require.NoError(t, err)
	running, err := process.Start(binary, env, args...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, running.StopWith(os.Interrupt), running.Output()) })
	for deadline := time.After(10 * time.Minute); !strings.Contains(running.Output(), ready); {
		select {
		case <-running.Exited():
			require.FailNow(t, "it has ended", running.Output())
		case <-deadline:
			require.FailNow(t, "it does not get ready", running.Output())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return Local{running, link.FindString(running.Output())}
}

// Visitor returns a function that gets a page as a browser would, with redirects and cookies.
func Visitor(t testing.TB) func(address string, wantStatus int) (landed *url.URL, body string) {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return func(address string, wantStatus int) (*url.URL, string) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		require.NoError(t, err)
		response, err := (&http.Client{Jar: jar}).Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Equal(t, wantStatus, response.StatusCode, address)
		return response.Request.URL, string(body)
	}
}
