package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/pgtest"
	"github.com/fleetview-dev/fleetview/dev/process"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestTheBinaryLinksNoKubernetesGardenerJWTOrStaffCode(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	packages := strings.Fields(string(output))
	require.Contains(t, packages, "connectrpc.com/connect")

	for _, linked := range packages {
		assert.NotRegexp(t, `k8s\.io|gardener|jwt`, linked)
		if ours, ok := strings.CutPrefix(linked, "github.com/fleetview-dev/fleetview/"); ok {
			assert.Regexp(t, `^(platform-public-api(/.*)?|proto/platform/v1(/.*)?|migrations|internal/(database|fleet|fleetsource|pagerequest|rpcserver|service|settings|text|webui))$`, ours)
		}
	}
}

func TestAnUnmigratedDatabaseIsRefused(t *testing.T) {
	result := process.Exec(t, name, process.Env{"DATABASE_URL": pgtest.Empty(t).AdminURL(), "LISTEN_ADDR": "127.0.0.1:0"})
	assert.Equal(t, 1, result.ExitCode)
	assert.Contains(t, result.Stderr, "collector migrate")
}
