// Package localtest runs the program behind `make local`, for tests.
package localtest

import (
	"maps"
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
	link      = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\w+`)
)

// Local is the running program.
type Local struct {
	*process.Process
	// Link signs in.
	Link string
}

// Start returns when the first round is done. The program stops with the test.
func Start(t testing.TB, env process.Env) Local {
	t.Helper()
	binary, err := process.Build(t.Context(), "dev/local")
	require.NoError(t, err)
	running, err := process.Start(binary, env)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, running.StopWith(os.Interrupt), running.Output()) })
	for deadline := time.After(10 * time.Minute); !strings.Contains(running.Output(), "The first round is done"); {
		select {
		case <-running.Exited():
			require.FailNow(t, "it has ended", running.Output())
		case <-deadline:
			require.FailNow(t, "the first round does not end", running.Output())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return Local{running, link.FindString(running.Output())}
}
