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
	"github.com/gardener/gardener/pkg/component/observability/monitoring/kubestatemetrics"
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

// stockExporter has Gardener's own component render a shoot's kube-state-metrics.
func stockExporter(ctx context.Context) ([]client.Object, error) {
	kubeconfig := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: controlPlaneNamespace, Name: constants.SecretNameGenericTokenKubeconfig}}
	scratch := fake.NewClientBuilder().WithScheme(kubernetes.SeedScheme).WithObjects(kubeconfig).Build()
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
func stockJobs() []*monitoringv1alpha1.ScrapeConfig {
	jobs := slices.DeleteFunc(shootprometheus.CentralScrapeConfigs(controlPlaneNamespace, "ca", false, false),
		func(job *monitoringv1alpha1.ScrapeConfig) bool {
			return !slices.Contains([]string{"kube-kubelet-seed", "kube-kubelet", "cadvisor"}, job.Name)
		})
	return append(jobs, &monitoringv1alpha1.ScrapeConfig{
		ObjectMeta: metav1.ObjectMeta{Name: "node-exporter"},
		Spec: shootprometheus.ClusterComponentScrapeConfigSpec("node-exporter",
			shootprometheus.KubernetesServiceDiscoveryConfig{
				Role: monitoringv1alpha1.KubernetesRoleEndpoint, ServiceName: "node-exporter", EndpointPortName: "metrics",
			},
			"node_cpu_seconds_total", "node_memory_.+"),
	})
}
