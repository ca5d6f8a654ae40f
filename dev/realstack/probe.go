//go:build e2e

package realstack

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"go.yaml.in/yaml/v3"

	blackbox "github.com/gardener/gardener/pkg/component/observability/monitoring/blackboxexporter/shoot/controlplane"
)

// StartProbe runs a Prometheus whose only job is Gardener's probe of this API server, and returns its URL.
func (a *APIServer) StartProbe(ctx context.Context) (_ *Monitoring, url string, err error) {
	m := &Monitoring{api: a}
	defer func() {
		if err != nil {
			m.Close()
		}
	}()
	exporter, err := m.startBlackbox(ctx)
	if err != nil {
		return nil, "", err
	}
	healthz := monitoringv1alpha1.Target(strings.TrimSuffix(a.Config.Host, "/") + "/healthz")
	job := landscape{exporters: map[string]string{"blackbox-exporter:9115": exporter}}.job(blackbox.ScrapeConfig(controlPlaneNamespace, healthz)[0])
	address, err := m.startPrometheus(ctx, []scrapeJob{job}, 5*time.Second)
	return m, "http://" + address, err
}

// startBlackbox changes only the paths in Gardener's configuration.
func (m *Monitoring) startBlackbox(ctx context.Context) (address string, _ error) {
	identity, err := m.api.ServiceAccount(ctx, "kube-system", "blackbox-exporter")
	if err != nil {
		return "", err
	}
	ca, caErr := m.api.writeFile("ca", identity.Config.CAData)
	token, tokenErr := m.api.writeFile("token", []byte(identity.Config.BearerToken))
	config := blackbox.Config()
	for name, module := range config.Modules {
		module.HTTP.HTTPClientConfig.TLSConfig.CAFile = ca
		module.HTTP.HTTPClientConfig.BearerTokenFile = token
		config.Modules[name] = module
	}
	encoded, encodeErr := yaml.Marshal(config)
	file, fileErr := m.api.writeFile("blackbox", encoded)
	port, portErr := freePort(ctx)
	if err := errors.Join(caErr, tokenErr, encodeErr, fileErr, portErr); err != nil {
		return "", err
	}
	address = "127.0.0.1:" + port
	exporter, err := m.start("blackbox_exporter", "--config.file="+file, "--web.listen-address="+address)
	if err != nil {
		return "", err
	}
	if err := WaitFor(ctx, "the blackbox exporter", func(ctx context.Context) error { return exports(ctx, address, nil) }); err != nil {
		return "", fmt.Errorf("%w\n%s", err, exporter.Output())
	}
	return address, nil
}
