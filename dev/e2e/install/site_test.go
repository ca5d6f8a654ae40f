//go:build e2e && linux

// Package install follows the guides with what `make images` and `make dist` build, as far as one machine without a container engine can.
package install

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/internal/localpg"
)

const namespace = "fleetview"

var platform = v1.Platform{OS: "linux", Architecture: runtime.GOARCH}

func runMake(t *testing.T, args ...string) (string, error) {
	root, err := process.Root()
	require.NoError(t, err)
	output, err := exec.CommandContext(t.Context(), "make", append([]string{"-C", root}, args...)...).CombinedOutput()
	return string(output), err
}

// startGarden has the Shoot garden-acme/web, with three nodes.
func startGarden(t *testing.T) *realstack.APIServer {
	api, err := realstack.StartAPIServer(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, api.Close()) })
	require.NoError(t, api.Populate(t.Context(), realstack.Workload{Nodes: []realstack.Node{{Name: "a", Pool: "one"}, {Name: "b", Pool: "one"}, {Name: "c", Pool: "one"}}}))
	monitoring, err := api.StartMonitoring(t.Context(), realstack.MonitoringOptions{})
	require.NoError(t, err)
	t.Cleanup(monitoring.Close)
	require.NoError(t, api.CreateProject(t.Context(), "garden-acme", ""))
	require.NoError(t, api.CreateShoot(t.Context(), realstack.Shoot{Namespace: "garden-acme", Name: "web", Workers: []string{"one"}}, monitoring))
	return api
}

func selfSigned(t *testing.T) (certificate, key []byte) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	require.NoError(t, err)
	return certificate, key
}

// startDatabase is like a cloud's: it has TLS, and an administrator who is no superuser.
func startDatabase(t *testing.T) (_ postgres.Database, ca []byte) {
	dir, err := os.MkdirTemp("", "fleetview-tls-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	ca, key := selfSigned(t)
	both := filepath.Join(dir, "server.pem")
	require.NoError(t, errors.Join(os.WriteFile(both, append(key, ca...), 0o600), localpg.HandOver(both), localpg.HandOver(dir)))
	server, err := postgres.Start(t.Context(), postgres.Options{Settings: []string{"ssl=on", "ssl_cert_file=" + both, "ssl_key_file=" + both}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	db := postgres.Database(server.URL)
	require.NoError(t, db.Exec(t.Context(), "CREATE ROLE admin LOGIN CREATEROLE PASSWORD 'p@ss/word'"))
	for _, name := range []string{"fleetview", "second"} {
		require.NoError(t, db.Exec(t.Context(), "CREATE DATABASE "+name+" OWNER admin"))
	}
	return db, ca
}

func eventually(t *testing.T, what string, check func(context.Context) error) {
	t.Helper()
	require.NoError(t, realstack.WaitFor(t.Context(), what, check))
}
