//go:build e2e

package realstack

import (
	"cmp"
	"context"
	"slices"
	"time"

	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
)

// PodVisibility says how much of the shoot's pods its Prometheus sees.
type PodVisibility int

const (
	// Stock is Gardener as it ships: kube-system only.
	Stock PodVisibility = iota
	// Unrestricted is Gardener's kube-state-metrics without its namespace flag.
	Unrestricted
	// TenantMetrics is Stock with our extension beside it.
	TenantMetrics
)

const onlyKubeSystem = "--namespaces=kube-system"

// MonitoringOptions configure StartMonitoring.
type MonitoringOptions struct {
	Pods PodVisibility
	// ScrapeInterval is 5 seconds when zero. Gardener's is a minute.
	ScrapeInterval time.Duration
	// ExtensionSettings are further environment variables for the extension.
	ExtensionSettings process.Env
}

// Monitoring is a shoot's Prometheus with its targets and its ingress.
type Monitoring struct {
	// Prometheus goes around the ingress.
	Prometheus promv1.API

	api     *APIServer
	nodes   []corev1.Node
	pods    []corev1.Pod
	ingress *ingress
	closers []func()
}

// StartMonitoring returns once Prometheus has scraped every target. Call it after
// Populate: kube-state-metrics follows later changes, but the stand-ins do not.
// One API server may have several.
func (a *APIServer) StartMonitoring(ctx context.Context, options MonitoringOptions) (_ *Monitoring, err error) {
	m := &Monitoring{api: a}
	defer func() {
		if err != nil {
			m.Close()
		}
	}()
	m.nodes, m.pods, err = a.list(ctx)
	if err != nil {
		return nil, err
	}
	exporters, err := a.renderExporters(ctx, options)
	if err != nil {
		return nil, err
	}
	standIns := startStandIns(m.nodes, m.pods)
	m.closers = append(m.closers, standIns.Close)

	found := landscape{nodes: m.nodes, standIns: standIns.Listener.Addr().String(), exporters: map[string]string{}}
	configs, err := stockJobs(ctx)
	if err != nil {
		return nil, err
	}
	for _, rendered := range exporters {
		service := OfType[*corev1.Service](rendered)[0]
		found.exporters[serviceHost(service)], err = m.startExporter(ctx, rendered)
		if err != nil {
			return nil, err
		}
		found.services = append(found.services, service)
		configs = append(configs, OfType[*monitoringv1alpha1.ScrapeConfig](rendered)...)
	}
	var jobs []scrapeJob
	for _, config := range configs {
		jobs = append(jobs, found.job(config))
	}

	address, err := m.startPrometheus(ctx, jobs, cmp.Or(options.ScrapeInterval, 5*time.Second))
	if err != nil {
		return nil, err
	}
	m.ingress, err = startIngress(address)
	if err != nil {
		return nil, err
	}
	m.closers = append(m.closers, m.ingress.server.Close)
	return m, nil
}

func (a *APIServer) renderExporters(ctx context.Context, options MonitoringOptions) ([][]client.Object, error) {
	stock, err := stockExporter(ctx)
	if err != nil {
		return nil, err
	}
	if options.Pods == TenantMetrics {
		tenant, err := a.tenantExporter(ctx, options)
		return [][]client.Object{stock, tenant}, err
	}
	if options.Pods == Unrestricted {
		container := &OfType[*appsv1.Deployment](stock)[0].Spec.Template.Spec.Containers[0]
		container.Args = slices.DeleteFunc(container.Args, func(arg string) bool { return arg == onlyKubeSystem })
	}
	return [][]client.Object{stock}, nil
}

// Close stops everything that StartMonitoring started.
func (m *Monitoring) Close() {
	for _, stop := range slices.Backward(m.closers) {
		stop()
	}
}
