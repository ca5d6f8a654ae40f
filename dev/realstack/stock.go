//go:build e2e

package realstack

import (
	"context"
	"fmt"
	"slices"

	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/component"
	blackbox "github.com/gardener/gardener/pkg/component/observability/monitoring/blackboxexporter/shoot/controlplane"
	"github.com/gardener/gardener/pkg/component/observability/monitoring/kubestatemetrics"
	"github.com/gardener/gardener/pkg/component/observability/monitoring/nodeexporter"
	shootprometheus "github.com/gardener/gardener/pkg/component/observability/monitoring/prometheus/shoot"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	fakesecrets "github.com/gardener/gardener/pkg/utils/secrets/manager/fake"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

const (
	controlPlaneNamespace = "shoot--realstack--shoot"
	nodeExporterPodPrefix = "node-exporter-"
)

// scratchSeed holds the secrets that a component expects, and takes what it deploys.
func scratchSeed(secrets ...string) client.Client {
	builder := fake.NewClientBuilder().WithScheme(kubernetes.SeedScheme)
	for _, name := range secrets {
		builder.WithObjects(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: controlPlaneNamespace, Name: name}})
	}
	return builder.Build()
}

// stockExporter has Gardener's own component render a shoot's kube-state-metrics.
func stockExporter(ctx context.Context) ([]client.Object, error) {
	scratch := scratchSeed(constants.SecretNameGenericTokenKubeconfig)
	err := kubestatemetrics.New(scratch, controlPlaneNamespace, fakesecrets.New(scratch, controlPlaneNamespace),
		kubestatemetrics.Values{ClusterType: component.ClusterTypeShoot, Replicas: 1}).Deploy(ctx)
	if err != nil {
		return nil, fmt.Errorf("render Gardener's kube-state-metrics: %w", err)
	}
	return ManagedObjects(ctx, scratch, controlPlaneNamespace)
}

// ManagedObjects returns what the managed resources in a namespace describe.
func ManagedObjects(ctx context.Context, seed client.Client, namespace string) ([]client.Object, error) {
	var list resourcesv1alpha1.ManagedResourceList
	if err := seed.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	var all []client.Object
	for _, resource := range list.Items {
		objects, err := managedresources.GetObjects(ctx, seed, namespace, resource.Name)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// StockCadvisorJob is the ScrapeConfig that the gardenlet writes for a monitored shoot with workers.
func StockCadvisorJob(namespace, caSecret string) *monitoringv1alpha1.ScrapeConfig {
	jobs := shootprometheus.CentralScrapeConfigs(namespace, caSecret, false, false)
	job := jobs[slices.IndexFunc(jobs, func(job *monitoringv1alpha1.ScrapeConfig) bool { return job.Name == "cadvisor" })]
	job.Name = shootprometheus.Label + "-" + job.Name
	job.Namespace = namespace
	return job
}

// stockJobs are Gardener's jobs whose targets the stand-ins play.
func stockJobs(ctx context.Context) ([]*monitoringv1alpha1.ScrapeConfig, error) {
	jobs := slices.DeleteFunc(shootprometheus.CentralScrapeConfigs(controlPlaneNamespace, "ca", false, false),
		func(job *monitoringv1alpha1.ScrapeConfig) bool {
			return !slices.Contains([]string{"kube-kubelet-seed", "kube-kubelet", "cadvisor"}, job.Name)
		})
	nodeExporter, err := stockNodeExporterJob(ctx)
	if err != nil {
		return nil, fmt.Errorf("render Gardener's node-exporter: %w", err)
	}
	// Gardener has a ServiceMonitor for this one, whose job is named after the Service. We read only its up.
	apiServer := &monitoringv1alpha1.ScrapeConfig{
		ObjectMeta: metav1.ObjectMeta{Name: constants.DeploymentNameKubeAPIServer},
		Spec:       monitoringv1alpha1.ScrapeConfigSpec{StaticConfigs: []monitoringv1alpha1.StaticConfig{{Targets: []monitoringv1alpha1.Target{"10.1.0.1:443"}}}},
	}
	jobs = append(jobs, nodeExporter, apiServer)
	return append(jobs, blackbox.ScrapeConfig(controlPlaneNamespace, "https://api.example.com/healthz")...), nil
}

func stockNodeExporterJob(ctx context.Context) (*monitoringv1alpha1.ScrapeConfig, error) {
	scratch := scratchSeed()
	if err := nodeexporter.New(scratch, controlPlaneNamespace, nodeexporter.Values{}).Deploy(ctx); err != nil {
		return nil, err
	}
	var jobs monitoringv1alpha1.ScrapeConfigList
	if err := scratch.List(ctx, &jobs); err != nil {
		return nil, err
	}
	return &jobs.Items[0], nil
}
