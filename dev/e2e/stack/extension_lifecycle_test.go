//go:build e2e

package stack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

var (
	deployments = realstack.OfType[*appsv1.Deployment]
	scrapeJobs  = realstack.OfType[*monitoringv1alpha1.ScrapeConfig]
)

func hasJobs(objects []client.Object) bool { return len(scrapeJobs(objects)) == 2 && len(objects) == 5 }

func TestExtensionLifecycle(t *testing.T) {
	const image = "registry.example.com/kube-state-metrics:mirrored"
	t.Parallel()
	api := startSeed(t, process.Env{"KUBE_STATE_METRICS_IMAGE": image, "EXPORTER_MEMORY_LIMIT": "768Mi"})

	t.Run("heartbeat", func(t *testing.T) {
		eventually(t, "the heartbeat", func(ctx context.Context) error {
			return api.Client.Get(ctx, client.ObjectKey{Namespace: realstack.ExtensionNamespace, Name: "gardener-extension-heartbeat"}, &coordinationv1.Lease{})
		})
	})

	// The gardenlet installs the chart as a managed resource, and counts that in the seed's health. No pod ever runs here.
	t.Run("a controller that does not come up leaves the seed healthy", func(t *testing.T) {
		var installed appsv1.Deployment
		require.NoError(t, api.Client.Get(t.Context(), client.ObjectKey{Namespace: realstack.ExtensionNamespace, Name: "gardener-extension-tenant-metrics"}, &installed))
		require.NoError(t, api.CreateNamespace(t.Context(), "broken"))
		for name, want := range map[string]corev1beta1.ConditionStatus{"shipped": corev1beta1.ConditionTrue, "plain": corev1beta1.ConditionFalse} {
			deployment := &appsv1.Deployment{ObjectMeta: named("broken", name), Spec: installed.Spec}
			if name == "shipped" {
				deployment.Annotations = installed.Annotations
			}
			data, err := managedresources.NewRegistry(kubernetes.SeedScheme, kubernetes.SeedCodec, kubernetes.SeedSerializer).AddAllAndSerialize(deployment)
			require.NoError(t, err)
			require.NoError(t, managedresources.CreateForSeed(t.Context(), api.Client, "broken", name, false, data))
			eventually(t, "the health of "+name, func(ctx context.Context) error {
				var resource resourcesv1alpha1.ManagedResource
				err := api.Client.Get(ctx, client.ObjectKey{Namespace: "broken", Name: name}, &resource)
				if c := helper.GetCondition(resource.Status.Conditions, resourcesv1alpha1.ResourcesHealthy); c == nil || c.Status != want {
					return errors.Join(err, fmt.Errorf("it is %+v", c))
				}
				return nil
			})
		}
	})

	t.Run("the seed's Prometheus may scrape the controller", func(t *testing.T) {
		var deployment appsv1.Deployment
		require.NoError(t, api.Client.Get(t.Context(), client.ObjectKey{Namespace: realstack.ExtensionNamespace, Name: "gardener-extension-tenant-metrics"}, &deployment))
		pod := deployment.Spec.Template
		assert.Equal(t, "true", pod.Annotations["prometheus.io/scrape"])
		assert.Contains(t, pod.Spec.Containers[0].Env, corev1.EnvVar{Name: "METRICS_ADDR", Value: ":" + pod.Annotations["prometheus.io/port"]})

		// Gardener gives its Prometheus this label.
		prometheus := &corev1.Pod{ObjectMeta: named("garden", "prometheus-seed-0"), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "a"}}}}
		prometheus.Labels = map[string]string{"networking.resources.gardener.cloud/to-extensions-all-seed-scrape-targets": "allowed"}
		require.NoError(t, errors.Join(api.CreateNamespace(t.Context(), "garden"), api.Apply(t.Context(), prometheus)))
		eventually(t, "a network policy that lets it in", func(ctx context.Context) error {
			var policies networkingv1.NetworkPolicyList
			err := api.Client.List(ctx, &policies, client.InNamespace(realstack.ExtensionNamespace))
			for _, policy := range policies.Items {
				for _, rule := range policy.Spec.Ingress {
					if maps.Equal(rule.From[0].PodSelector.MatchLabels, prometheus.Labels) && rule.Ports[0].Port.String() == pod.Annotations["prometheus.io/port"] {
						assert.Subset(t, pod.Labels, policy.Spec.PodSelector.MatchLabels)
						return nil
					}
				}
			}
			return errors.Join(err, fmt.Errorf("there are %v", policies.Items))
		})
	})

	t.Run("a new shoot gets its exporter when its Prometheus comes", func(t *testing.T) {
		s := newSeedShoot(t, api, "new")
		s.startResourceManager()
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
		assert.Equal(t, "768Mi", pod.Spec.Containers[0].Resources.Limits.Memory().String())
		assert.Equal(t, "768Mi", realstack.OfType[*vpav1.VerticalPodAutoscaler](objects)[0].Spec.ResourcePolicy.ContainerPolicies[0].MaxAllowed.Memory().String())
		assert.Contains(t, realstack.OfType[*corev1.Service](objects)[0].Annotations, "networking.resources.gardener.cloud/from-all-scrape-targets-allowed-ports")
		for _, job := range scrapeJobs(objects) {
			assert.Equal(t, "shoot", job.Labels["prometheus"])
			assert.NotEmpty(t, job.Spec.BodySizeLimit)
		}
		assert.Equal(t, "ObservabilityComponentsHealthy", s.managedResources()[seedResource].Labels["care.gardener.cloud/condition-type"])

		exporter, access := rest.AnonymousClientConfig(api.Config), secret(s.Namespace, "shoot-access-tenant-metrics")
		eventually(t, "the exporter's token to list pods", func(ctx context.Context) error {
			if err := api.Client.Get(ctx, client.ObjectKeyFromObject(access), access); err != nil {
				return err
			}
			exporter.BearerToken = string(access.Data["token"])
			_, err := corev1client.NewForConfigOrDie(exporter).Pods("").List(ctx, metav1.ListOptions{})
			return err
		})
		_, err := corev1client.NewForConfigOrDie(exporter).Secrets("").List(t.Context(), metav1.ListOptions{})
		assert.True(t, apierrors.IsForbidden(err), err)
	})

	t.Run("hibernation and waking", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "sleepy")
		s.Shoot.Spec.Hibernation = &corev1beta1.Hibernation{Enabled: new(true)}
		s.operate("reconcile")
		s.objects("no jobs and no pod", func(objects []client.Object) bool {
			return len(scrapeJobs(objects)) == 0 && *deployments(objects)[0].Spec.Replicas == 0
		})

		s.Shoot.Spec.Hibernation, s.Shoot.Status.IsHibernated = nil, true
		s.operate("reconcile")
		s.objects("the jobs and the pod", func(objects []client.Object) bool {
			return hasJobs(objects) && *deployments(objects)[0].Spec.Replicas == 1
		})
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
		s.manager.Kill()
		require.NoError(t, api.Client.Delete(t.Context(), realstack.StockCadvisorJob(s.Namespace, "")))
		s.terminating()
		s.objects("the exporter to go", func(objects []client.Object) bool { return len(objects) == 0 })

		s.deployPrometheus("ca-1")
		s.startResourceManager()
		s.objects("the exporter", hasJobs)
		s.awaitApplied()
		assert.True(t, s.hasRightsInTheShoot())
	})

	t.Run("removal from hibernated shoots holds no worker, and goes on when they wake", func(t *testing.T) {
		var asleep []*seedShoot
		var namespaces []string
		for i := range 12 { // the controller has 10 workers
			s := newSeedShoot(t, api, fmt.Sprint("asleep-", i))
			s.Shoot.Spec.Hibernation, s.Shoot.Status.IsHibernated = &corev1beta1.Hibernation{Enabled: new(true)}, true
			s.deployPrometheus("ca-1")
			s.operate("reconcile")
			asleep, namespaces = append(asleep, s), append(namespaces, s.Namespace)
		}
		manager, err := api.StartShootResourceManager(t.Context(), namespaces...)
		keepRunning(t, manager, err)
		for _, s := range asleep {
			s.awaitApplied()
		}
		manager.Kill()

		for _, s := range asleep {
			s.deleteExtension()
		}
		for _, s := range asleep {
			eventually(t, "the controller to put it off", func(ctx context.Context) error {
				waiting := realstack.NewExtension(s.Namespace)
				require.NoError(t, api.Client.Get(ctx, client.ObjectKeyFromObject(waiting), waiting))
				if last := waiting.Status.LastOperation; !strings.Contains(last.Description, "when the shoot wakes up") {
					return errors.New(last.Description)
				}
				return nil
			})
		}
		newSeedShoot(t, api, "busy").operate("reconcile")

		asleep[0].startResourceManager()
		waitUntilGone(t, api.Client, realstack.NewExtension(asleep[0].Namespace))
		asleep[0].assertNothingIsKept()
	})

	t.Run("delete ends only when the rights in the shoot are gone", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "deleted")
		require.True(t, s.hasRightsInTheShoot())
		s.deleteExtension()
		waitUntilGone(t, api.Client, realstack.NewExtension(s.Namespace))
		assert.False(t, s.hasRightsInTheShoot())
		s.assertNothingIsKept()
	})

	t.Run("force-delete waits for nothing", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "forced")
		s.manager.Kill()
		s.Shoot.Annotations = map[string]string{"confirmation.gardener.cloud/force-deletion": "true"}
		s.operate("reconcile")
		s.deleteExtension()
		waitUntilGone(t, api.Client, realstack.NewExtension(s.Namespace))
		s.terminating()
		assert.True(t, *s.managedResources()[shootResource].Spec.KeepObjects)
	})

	t.Run("migrate leaves the rights in the shoot", func(t *testing.T) {
		s := deployedSeedShoot(t, api, "leaving")
		s.operate("migrate")
		s.assertNothingIsKept()
		assert.True(t, s.hasRightsInTheShoot())
	})

	t.Run("restore", func(t *testing.T) {
		s := newSeedShoot(t, api, "arriving")
		s.deployPrometheus("ca-1")
		s.operate("restore")
		s.objects("the exporter", hasJobs)
	})
}
