//go:build e2e

package stack

import (
	"context"
	"fmt"
	"testing"

	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/realstack"
)

const (
	seedResource  = "extension-tenant-metrics-seed"
	shootResource = "extension-tenant-metrics-shoot"
)

// seedShoot plays the gardenlet and the resource manager for one shoot.
type seedShoot struct {
	realstack.ControlPlane
	t   *testing.T
	api *realstack.APIServer
}

// newSeedShoot returns a shoot whose Prometheus is not deployed yet.
func newSeedShoot(t *testing.T, api *realstack.APIServer, name string) *seedShoot {
	s := &seedShoot{ControlPlane: realstack.NewControlPlane("shoot--acme--" + name), t: t, api: api}
	s.sync()
	return s
}

// deployedSeedShoot returns a monitored shoot that the extension has reconciled.
func deployedSeedShoot(t *testing.T, api *realstack.APIServer, name string) *seedShoot {
	s := newSeedShoot(t, api, name)
	s.deployPrometheus("ca-1")
	s.operate("reconcile")
	require.Len(t, s.managedResources(), 2)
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

// objects waits until the managed objects satisfy done, and has the API server validate them.
func (s *seedShoot) objects(what string, done func([]client.Object) bool) []client.Object {
	s.t.Helper()
	var objects []client.Object
	eventually(s.t, what, func(ctx context.Context) (err error) {
		if objects, err = realstack.ManagedObjects(ctx, s.api.Client, s.Namespace); err == nil && !done(objects) {
			err = fmt.Errorf("the extension keeps %d objects", len(objects))
		}
		return err
	})
	require.NoError(s.t, s.api.Apply(s.t.Context(), objects...))
	return objects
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

// hold gives the shoot's managed resource a finalizer, as the resource manager does, until release.
func (s *seedShoot) hold() (release func()) {
	setFinalizers := func(list string) {
		resource := s.managedResources()[shootResource]
		patch := client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"finalizers":`+list+`}}`))
		require.NoError(s.t, s.api.Client.Patch(s.t.Context(), &resource, patch))
	}
	setFinalizers(`["resources.gardener.cloud/gardener-resource-manager"]`)
	return func() { setFinalizers("null") }
}

// terminating waits until the held resource is being deleted, and tells whether its objects will stay in the shoot.
func (s *seedShoot) terminating() (keepsObjects bool) {
	eventually(s.t, "the deletion of "+shootResource, func(context.Context) error {
		if s.managedResources()[shootResource].DeletionTimestamp == nil {
			return fmt.Errorf("%s is still wanted", shootResource)
		}
		return nil
	})
	return *s.managedResources()[shootResource].Spec.KeepObjects
}

func (s *seedShoot) deleteExtension() {
	require.NoError(s.t, s.api.Client.Delete(s.t.Context(), realstack.NewExtension(s.Namespace)))
}

func (s *seedShoot) assertNothingIsKept() {
	s.t.Helper()
	assert.Empty(s.t, s.managedResources())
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
