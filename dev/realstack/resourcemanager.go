//go:build e2e

package realstack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/util/cert"

	"github.com/fleetview-dev/fleetview/dev/process"
)

// StartSeedResourceManager runs the gardener-resource-manager of a seed, which also derives network policies from Services.
func (a *APIServer) StartSeedResourceManager(ctx context.Context) (*process.Process, error) {
	return a.startResourceManager(ctx, nil, "resourceClass: seed, networkPolicy: {enabled: true}")
}

// StartShootResourceManager runs that of the shoots with these control-plane namespaces, which also requests their tokens.
func (a *APIServer) StartShootResourceManager(ctx context.Context, namespaces ...string) (*process.Process, error) {
	return a.startResourceManager(ctx, namespaces, "tokenRequestor: {enabled: true}")
}

func (a *APIServer) startResourceManager(ctx context.Context, namespaces []string, controllers string) (*process.Process, error) {
	binary, err := tool("gardener-resource-manager")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(a.dir, "resource-manager-")
	if err != nil {
		return nil, err
	}
	// It wants a certificate although all its webhooks are off.
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	var ports [3]string
	for i := 0; i < len(ports) && err == nil; i++ {
		ports[i], err = freePort(ctx)
	}
	config := fmt.Sprintf(`apiVersion: resourcemanager.config.gardener.cloud/v1alpha1
kind: ResourceManagerConfiguration
sourceClientConnection: {kubeconfig: %[1]q, namespaces: [%s]}
targetClientConnection: {kubeconfig: %[1]q}
leaderElection: {leaderElect: false}
server:
  webhooks: {bindAddress: 127.0.0.1, port: %[3]s, tls: {serverCertDir: %q}}
  healthProbes: {bindAddress: 127.0.0.1, port: %s}
  metrics: {bindAddress: 127.0.0.1, port: %s}
controllers: {%s}
`, a.Kubeconfig, strings.Join(namespaces, ", "), ports[0], dir, ports[1], ports[2], controllers)
	for name, content := range map[string][]byte{"tls.crt": certificate, "tls.key": key, "config": []byte(config)} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	if err != nil {
		return nil, err
	}
	return process.Start(binary, nil, "--config", filepath.Join(dir, "config"))
}
