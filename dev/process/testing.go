package process

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Serve builds a deployable and runs it until the test ends. If the test
// fails, the end of the process's log is shown.
func Serve(t testing.TB, folder string, env Env, args ...string) *Process {
	t.Helper()
	binary, err := Build(t.Context(), folder)
	require.NoError(t, err)
	return serve(t, binary, env, args)
}

// ServeWithRaceDetector is Serve with a binary built with -race. After a data
// race, the process's Stop returns an error and its Output has the report.
func ServeWithRaceDetector(t testing.TB, folder string, env Env, args ...string) *Process {
	t.Helper()
	binary, err := Build(t.Context(), folder, "-race")
	require.NoError(t, err)
	return serve(t, binary, env, args)
}

func serve(t testing.TB, binary string, env Env, args []string) *Process {
	t.Helper()
	p, err := StartService(t.Context(), binary, env, args...)
	require.NoError(t, err)
	t.Cleanup(func() {
		p.Kill()
		if output := p.Output(); t.Failed() {
			const shown = 8 << 10
			t.Logf("end of the log of %s:\n%s", binary, output[max(0, len(output)-shown):])
		}
	})
	return p
}

// Exec builds a deployable and runs one of its commands to its end.
func Exec(t testing.TB, folder string, env Env, args ...string) Result {
	t.Helper()
	binary, err := Build(t.Context(), folder)
	require.NoError(t, err)
	result, err := Run(t.Context(), binary, env, args...)
	require.NoError(t, err, result.Stderr)
	return result
}
