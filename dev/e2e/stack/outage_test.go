//go:build e2e

package stack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
	"github.com/fleetview-dev/fleetview/dev/tcprelay"
)

// rewrite returns a changed copy of a kubeconfig.
func rewrite(t *testing.T, kubeconfig string, change func(*clientcmdapi.Cluster, *clientcmdapi.AuthInfo)) string {
	config, err := clientcmd.LoadFromFile(kubeconfig)
	require.NoError(t, err)
	current, path := config.Contexts[config.CurrentContext], filepath.Join(t.TempDir(), "kubeconfig")
	change(config.Clusters[current.Cluster], config.AuthInfos[current.AuthInfo])
	require.NoError(t, clientcmd.WriteToFile(*config, path))
	return path
}

// line is one identity's way to an API server, which a test can cut.
type line struct {
	*tcprelay.Relay
	kubeconfig, server string
}

func newLine(t *testing.T, identity realstack.Identity) line {
	server, err := url.Parse(identity.Config.Host)
	require.NoError(t, err)
	l := line{Relay: tcprelay.New(t, server.Host), server: server.Host}
	l.kubeconfig = rewrite(t, identity.Kubeconfig, func(cluster *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) { cluster.Server = "https://" + l.Address })
	return l
}

func (l line) fix() { l.Point(l.server) }

func awaitStatus(t *testing.T, url string, want int) {
	t.Helper()
	eventually(t, fmt.Sprint(url, " to answer ", want), func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err, "the process has ended")
		if response.StatusCode != want {
			err = fmt.Errorf("it answers %d", response.StatusCode)
		}
		return errors.Join(err, response.Body.Close())
	})
}

func TestGardenAccessOutlastsAnOutageOfTheGarden(t *testing.T) {
	t.Parallel()
	g := startGuardedGarden(t)
	garden := newLine(t, g.access)
	start := func() *process.Process {
		return process.Serve(t, "garden-access", chartSettings(t, "garden-access", realstack.Identity{Kubeconfig: garden.kubeconfig}))
	}
	access := start()
	g.addProject(t, "garden-stays", "old")
	g.addProject(t, "garden-leaves", "old")
	stays, leaves := secret("garden-stays", "old.monitoring"), secret("garden-leaves", "old.monitoring")
	g.waitForAccess(t, stays, true)
	g.waitForAccess(t, leaves, true)

	garden.Cut()
	g.addShoot(t, "garden-stays", "new")
	g.unlabel(t, "garden-leaves")
	awaitStatus(t, access.URL+"/livez", http.StatusOK)
	garden.fix()
	g.waitForAccess(t, secret("garden-stays", "new.monitoring"), true)
	g.waitForAccess(t, leaves, false)

	// One that starts during an outage knows no Project yet, and must not take that for there being none.
	before := role("garden-stays")
	require.NoError(t, g.Client.Get(t.Context(), client.ObjectKeyFromObject(before), before))
	require.NoError(t, access.Stop())
	garden.Cut()
	access = start()
	awaitStatus(t, access.URL+"/readyz", http.StatusServiceUnavailable)
	garden.fix()
	awaitStatus(t, access.URL+"/readyz", http.StatusOK)
	g.addProject(t, "garden-later", "new")
	g.waitForAccess(t, secret("garden-later", "new.monitoring"), true)
	after := role("garden-stays")
	require.NoError(t, g.Client.Get(t.Context(), client.ObjectKeyFromObject(after), after))
	assert.Equal(t, before.ResourceVersion, after.ResourceVersion)
}

func TestTheExtensionOutlastsAShortOutageAndHandsOverInALongOne(t *testing.T) {
	t.Parallel()
	api := startAPIServer(t)
	identity, err := api.ServiceAccount(t.Context(), realstack.ExtensionNamespace, "gardener-extension-tenant-metrics")
	require.NoError(t, err)
	seed := newLine(t, identity)
	leader, err := api.StartExtension(t.Context(), process.Env{"SEED_KUBECONFIG": seed.kubeconfig})
	keepRunning(t, leader, err)
	s := newSeedShoot(t, api, "steady")
	s.deployPrometheus("ca-1")
	s.operate("reconcile")
	kept := s.managedResources()

	seed.Cut()
	awaitStatus(t, leader.URL+"/readyz", http.StatusServiceUnavailable)
	awaitStatus(t, leader.URL+"/livez", http.StatusOK)
	seed.fix()
	s.operate("reconcile")
	awaitStatus(t, leader.URL+"/readyz", http.StatusOK)

	process.Serve(t, "gardener-extension", process.Env{"SEED_KUBECONFIG": identity.Kubeconfig, "EXTENSION_NAMESPACE": realstack.ExtensionNamespace})
	seed.Cut()
	s.operate("reconcile")
	<-leader.Exited() // for Kubernetes to start it again
	assert.Contains(t, leader.Output(), "leader election lost")
	assert.Len(t, kept, 2)
	assert.Equal(t, kept, s.managedResources(), "no shoot lost its exporter")
}
