//go:build e2e

package stack

import (
	"context"
	"fmt"
	"testing"

	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/realstack"
)

const (
	seedResource  = "extension-tenant-metrics-seed"
	shootResource = "extension-tenant-metrics-shoot"
)

// startSeed returns an API server with the extension and a seed's resource manager.
func startSeed(t *testing.T, settings process.Env) *realstack.APIServer {
	api := startAPIServer(t)
	extension, err := api.StartExtension(t.Context(), settings)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, extension.Stop())
		if !assert.NotContains(t, extension.Output(), "forbidden", "the chart's rights must suffice") || t.Failed() {
			t.Log(extension.Output())
		}
	})
	manager, err := api.StartSeedResourceManager(t.Context())
	keepRunning(t, manager, err)
	return api
}

// keepRunning ends a process with the test.
func keepRunning(t *testing.T, started *process.Process, err error) {
	require.NoError(t, err)
	t.Cleanup(func() {
		if started.Kill(); t.Failed() {
			t.Log(started.Output())
		}
	})
}

// seedShoot plays the gardenlet for one shoot. All shoots are the same API server, so only one may have its rights there at a time.
type seedShoot struct {
	realstack.ControlPlane
	t   *testing.T
	api *realstack.APIServer
	// manager is the shoot's own resource manager.
	manager *process.Process
}

// newSeedShoot returns a shoot whose Prometheus is not deployed yet, and whose resource manager does not run.
func newSeedShoot(t *testing.T, api *realstack.APIServer, name string) *seedShoot {
	s := &seedShoot{ControlPlane: realstack.NewControlPlane("shoot--acme--" + name), t: t, api: api}
	s.sync()
	return s
}

func (s *seedShoot) startResourceManager() {
	var err error
	s.manager, err = s.api.StartShootResourceManager(s.t.Context(), s.Namespace)
	keepRunning(s.t, s.manager, err)
}

// deployedSeedShoot returns a monitored shoot that the extension has reconciled.
func deployedSeedShoot(t *testing.T, api *realstack.APIServer, name string) *seedShoot {
	s := newSeedShoot(t, api, name)
	s.startResourceManager()
	s.deployPrometheus("ca-1")
	s.operate("reconcile")
	s.objects("the exporter", hasJobs)
	s.awaitApplied()
	return s
}

func (s *seedShoot) sync() {
	require.NoError(s.t, s.api.SyncControlPlane(s.t.Context(), s.ControlPlane))
}

func (s *seedShoot) deployPrometheus(caSecret string) {
	require.NoError(s.t, s.api.Apply(s.t.Context(), realstack.StockCadvisorJob(s.Namespace, caSecret)))
}

func (s *seedShoot) operate(operation string) {
	s.t.Helper()
	s.sync()
	require.NoError(s.t, s.api.Operate(s.t.Context(), s.Namespace, operation))
}

// objects waits until what the resource manager has created in the control plane satisfies done.
func (s *seedShoot) objects(what string, done func([]client.Object) bool) (objects []client.Object) {
	s.t.Helper()
	eventually(s.t, what, func(ctx context.Context) error {
		objects = nil
		for _, list := range []client.ObjectList{
			&appsv1.DeploymentList{}, &corev1.ServiceList{}, &vpav1.VerticalPodAutoscalerList{}, &monitoringv1alpha1.ScrapeConfigList{},
		} {
			err := s.api.Client.List(ctx, list, client.InNamespace(s.Namespace), client.MatchingLabels{"app.kubernetes.io/part-of": "fleetview"})
			if err == nil {
				err = meta.EachListItem(list, func(item runtime.Object) error {
					objects = append(objects, item.(client.Object))
					return nil
				})
			}
			if err != nil {
				return err
			}
		}
		if !done(objects) {
			return fmt.Errorf("there are %d objects", len(objects))
		}
		return nil
	})
	return objects
}

// awaitApplied waits until the resource managers have applied both managed resources.
func (s *seedShoot) awaitApplied() {
	s.t.Helper()
	eventually(s.t, "the resource managers", func(context.Context) error {
		for _, name := range []string{seedResource, shootResource} {
			resource := s.managedResources()[name]
			if err := health.CheckManagedResourceApplied(&resource); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})
}

func (s *seedShoot) hasRightsInTheShoot() bool {
	err := s.api.Client.Get(s.t.Context(), client.ObjectKey{Name: "extensions.gardener.cloud:tenant-metrics"}, &rbacv1.ClusterRoleBinding{})
	require.NoError(s.t, client.IgnoreNotFound(err))
	return err == nil
}

func (s *seedShoot) managedResources() map[string]resourcesv1alpha1.ManagedResource {
	var list resourcesv1alpha1.ManagedResourceList
	require.NoError(s.t, s.api.Client.List(s.t.Context(), &list, client.InNamespace(s.Namespace)))
	byName := map[string]resourcesv1alpha1.ManagedResource{}
	for _, resource := range list.Items {
		byName[resource.Name] = resource
	}
	return byName
}

// terminating waits until the shoot's managed resource is being deleted, which only its resource manager can finish.
func (s *seedShoot) terminating() {
	eventually(s.t, "the deletion of "+shootResource, func(context.Context) error {
		if s.managedResources()[shootResource].DeletionTimestamp == nil {
			return fmt.Errorf("%s is still wanted", shootResource)
		}
		return nil
	})
}

func (s *seedShoot) deleteExtension() {
	require.NoError(s.t, s.api.Client.Delete(s.t.Context(), realstack.NewExtension(s.Namespace)))
}

func (s *seedShoot) assertNothingIsKept() {
	s.t.Helper()
	s.objects("nothing to be left", func(objects []client.Object) bool { return len(objects) == 0 && len(s.managedResources()) == 0 })
	var secrets corev1.SecretList
	require.NoError(s.t, s.api.Client.List(s.t.Context(), &secrets, client.InNamespace(s.Namespace)))
	assert.Empty(s.t, secrets.Items)
}

func waitUntilGone(t *testing.T, reader client.Reader, object client.Object) {
	t.Helper()
	eventually(t, object.GetName()+" to go", func(ctx context.Context) error {
		if err := reader.Get(ctx, client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
			return fmt.Errorf("it is there (error: %w)", err)
		}
		return nil
	})
}
