//go:build e2e

package stack

import (
	"context"
	"testing"

	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

var (
	deployments = realstack.OfType[*appsv1.Deployment]
	scrapeJobs  = realstack.OfType[*monitoringv1alpha1.ScrapeConfig]
)

func hasJobs(objects []client.Object) bool { return len(scrapeJobs(objects)) == 2 }

func TestExtensionLifecycle(t *testing.T) {
	const image = "registry.example.com/kube-state-metrics:mirrored"
	api := startAPIServer(t)
	extension, err := api.StartExtension(t.Context(), process.Env{"KUBE_STATE_METRICS_IMAGE": image})
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, extension.Stop())
		if !assert.NotContains(t, extension.Output(), "forbidden", "the chart's rights must suffice") || t.Failed() {
			t.Log(extension.Output())
		}
	})

	t.Run("heartbeat", func(t *testing.T) {
		eventually(t, "the heartbeat", func(ctx context.Context) error {
			return api.Client.Get(ctx, client.ObjectKey{Namespace: realstack.ExtensionNamespace, Name: "gardener-extension-heartbeat"}, &coordinationv1.Lease{})
		})
	})

	t.Run("a new shoot gets its exporter when its Prometheus comes", func(t *testing.T) {
		s := newSeedShoot(t, api, "new")
		s.operate("reconcile")
		s.assertNothingIsKept()

		s.deployPrometheus("ca-1")
		objects := s.objects("the exporter", hasJobs)
		pod := deployments(objects)[0].Spec.Template
		assert.Equal(t, image, pod.Spec.Containers[0].Image)
		assert.True(t, *pod.Spec.SecurityContext.RunAsNonRoot)
		assert.NotEmpty(t, pod.Spec.Containers[0].Resources.Requests)
		assert.Equal(t, "gardener-system-100", pod.Spec.PriorityClassName)
		assert.Subset(t, pod.Labels, map[string]string{
			"networking.gardener.cloud/to-dns": "allowed", "networking.resources.gardener.cloud/to-kube-apiserver-tcp-443": "allowed",
		})
		assert.Len(t, realstack.OfType[*vpav1.VerticalPodAutoscaler](objects), 1)
		assert.Contains(t, realstack.OfType[*corev1.Service](objects)[0].Annotations, "networking.resources.gardener.cloud/from-all-scrape-targets-allowed-ports")
		for _, job := range scrapeJobs(objects) {
			assert.Equal(t, "shoot", job.Labels["prometheus"])
		}
		assert.Equal(t, "ObservabilityComponentsHealthy", s.managedResources()[seedResource].Labels["care.gardener.cloud/condition-type"])

		var access corev1.Secret
		require.NoError(t, api.Client.Get(t.Context(), client.ObjectKey{Namespace: s.Namespace, Name: "shoot-access-tenant-metrics"}, &access))
		assert.Equal(t, "tenant-metrics", access.Annotations["serviceaccount.resources.gardener.cloud/name"])
	})

	t.Run("hibernation and waking", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "sleepy")
		s.Shoot.Spec.Hibernation = &corev1beta1.Hibernation{Enabled: new(true)}
		s.operate("reconcile")
		asleep := s.objects("no jobs", func(objects []client.Object) bool { return len(scrapeJobs(objects)) == 0 })
		assert.EqualValues(t, 0, *deployments(asleep)[0].Spec.Replicas)

		s.Shoot.Spec.Hibernation, s.Shoot.Status.IsHibernated = nil, true
		s.operate("reconcile")
		assert.EqualValues(t, 1, *deployments(s.objects("the jobs", hasJobs))[0].Spec.Replicas)
	})

	t.Run("CA rotation", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "rotating")
		s.KubeconfigSecret = "generic-token-kubeconfig-2"
		s.operate("reconcile")
		s.objects("the new kubeconfig", func(objects []client.Object) bool {
			return deployments(objects)[0].Spec.Template.Spec.Volumes[0].Projected.Sources[0].Secret.Name == s.KubeconfigSecret
		})

		s.deployPrometheus("ca-2")
		s.objects("the new CA", func(objects []client.Object) bool {
			cadvisor := scrapeJobs(objects)[0].Spec // sorted by name
			return cadvisor.TLSConfig.CA.Secret.Name == "ca-2" && cadvisor.KubernetesSDConfigs[0].TLSConfig.CA.Secret.Name == "ca-2"
		})
	})

	for name, change := range map[string]func(*corev1beta1.Shoot){
		"workerless": func(shoot *corev1beta1.Shoot) { shoot.Spec.Provider.Workers = nil },
		"testing":    func(shoot *corev1beta1.Shoot) { shoot.Spec.Purpose = new(corev1beta1.ShootPurposeTesting) },
	} {
		t.Run("nothing for a "+name+" shoot", func(t *testing.T) {
			s := newSeedShoot(t, api, name)
			change(s.Shoot)
			s.deployPrometheus("ca-1")
			s.operate("reconcile")
			s.assertNothingIsKept()
		})
	}

	t.Run("monitoring is switched off, and on before the clean-up ends", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "unmonitored")
		release := s.hold()
		require.NoError(t, api.Client.Delete(t.Context(), realstack.StockCadvisorJob(s.Namespace, "")))
		assert.False(t, s.terminating())
		assert.NotContains(t, s.managedResources(), seedResource)

		s.deployPrometheus("ca-1")
		release()
		s.objects("the exporter", hasJobs)
		assert.Contains(t, s.managedResources(), shootResource)
	})

	t.Run("delete waits for the rights in the shoot to go", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "deleted")
		release := s.hold()
		s.deleteExtension()
		assert.False(t, s.terminating())
		waiting := realstack.NewExtension(s.Namespace)
		require.NoError(t, api.Client.Get(t.Context(), client.ObjectKeyFromObject(waiting), waiting))
		release()
		waitUntilGone(t, api.Client, waiting)
		s.assertNothingIsKept()
	})

	t.Run("force-delete waits for nothing", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "forced")
		release := s.hold()
		s.Shoot.Annotations = map[string]string{"confirmation.gardener.cloud/force-deletion": "true"}
		s.operate("reconcile")
		s.deleteExtension()
		waitUntilGone(t, api.Client, realstack.NewExtension(s.Namespace))
		assert.True(t, s.terminating())
		release()
		s.assertNothingIsKept()
	})

	t.Run("migrate leaves the rights in the shoot", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "leaving")
		release := s.hold()
		migrated := make(chan error, 1)
		go func() { migrated <- api.Operate(t.Context(), s.Namespace, "migrate") }()
		assert.True(t, s.terminating())
		release()
		require.NoError(t, <-migrated)
		s.assertNothingIsKept()
	})

	t.Run("restore", func(t *testing.T) {
		s := newSeedShoot(t, api, "arriving")
		s.deployPrometheus("ca-1")
		s.operate("restore")
		s.objects("the exporter", hasJobs)
	})
}
