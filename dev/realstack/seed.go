//go:build e2e

package realstack

import (
	"context"
	"errors"
	"fmt"
	"maps"

	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/dev/process"
)

// ExtensionNamespace is where StartExtension installs the extension's chart.
const ExtensionNamespace = "extension-tenant-metrics"

// StartExtension makes the API server a seed, with Gardener's own CRDs, and runs
// the real extension with the rights of its chart and any further settings.
func (a *APIServer) StartExtension(ctx context.Context, settings process.Env) (*process.Process, error) {
	if err := a.installSeedCRDs(ctx); err != nil {
		return nil, fmt.Errorf("install Gardener's CRDs: %w", err)
	}
	if _, err := a.InstallChart(ctx, "gardener-extension", ExtensionNamespace, "image.repository=registry.example.com/extension"); err != nil {
		return nil, err
	}
	identity, err := a.ServiceAccount(ctx, ExtensionNamespace, "gardener-extension-tenant-metrics")
	if err != nil {
		return nil, err
	}
	binary, err := process.Build(ctx, "gardener-extension")
	if err != nil {
		return nil, err
	}
	env := process.Env{"SEED_KUBECONFIG": identity.Kubeconfig, "EXTENSION_NAMESPACE": ExtensionNamespace}
	maps.Copy(env, settings)
	return process.StartService(ctx, binary, env)
}

func (a *APIServer) installSeedCRDs(ctx context.Context) error {
	var paths []string
	for _, crd := range []string{
		"extensions.gardener.cloud_clusters", "extensions.gardener.cloud_extensions", "resources.gardener.cloud_managedresources",
		"monitoring.coreos.com_scrapeconfigs", "autoscaling.k8s.io_verticalpodautoscalers",
	} {
		paths = append(paths, "example/seed-crds/10-crd-"+crd+".yaml")
	}
	return a.InstallCRDs(ctx, "github.com/gardener/gardener", paths...)
}

// ControlPlane is what the gardenlet tells extensions about a shoot.
type ControlPlane struct {
	Namespace string
	Shoot     *corev1beta1.Shoot
	// Profile is an empty one if it is nil.
	Profile *corev1beta1.CloudProfile
	// KubeconfigSecret names the generic token kubeconfig.
	KubeconfigSecret string
}

// NewControlPlane describes an ordinary shoot with workers.
func NewControlPlane(namespace string) ControlPlane {
	shoot := Shoot{Namespace: "garden-realstack", Name: "shoot"}.object()
	shoot.SetGroupVersionKind(corev1beta1.SchemeGroupVersion.WithKind("Shoot"))
	return ControlPlane{Namespace: namespace, Shoot: shoot, KubeconfigSecret: "generic-token-kubeconfig-1"}
}

// SyncControlPlane writes the shoot's namespace and Cluster, as the gardenlet does before each operation.
func (a *APIServer) SyncControlPlane(ctx context.Context, plane ControlPlane) error {
	empty := func(kind string) runtime.RawExtension {
		return runtime.RawExtension{Raw: fmt.Appendf(nil, `{"apiVersion":"core.gardener.cloud/v1beta1","kind":%q}`, kind)}
	}
	profile := empty("CloudProfile")
	if plane.Profile != nil {
		profile = runtime.RawExtension{Object: plane.Profile}
	}
	return a.Apply(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: plane.Namespace, Labels: map[string]string{constants.GardenRole: constants.GardenRoleShoot}}},
		&extensionsv1alpha1.Cluster{
			ObjectMeta: metav1.ObjectMeta{
				Name:        plane.Namespace,
				Annotations: map[string]string{constants.AnnotationKeyGenericTokenKubeconfigSecretName: plane.KubeconfigSecret},
			},
			Spec: extensionsv1alpha1.ClusterSpec{CloudProfile: profile, Seed: new(empty("Seed")), Shoot: runtime.RawExtension{Object: plane.Shoot}},
		})
}

// Operate asks for reconcile, migrate or restore as the gardenlet does, and waits for success.
func (a *APIServer) Operate(ctx context.Context, namespace, operation string) error {
	extension := NewExtension(namespace)
	if err := a.Client.Get(ctx, client.ObjectKeyFromObject(extension), extension); client.IgnoreNotFound(err) != nil {
		return err
	}
	if extension.Status.LastOperation != nil {
		// So that the last success is not taken for this one.
		pending := client.RawPatch("application/merge-patch+json", []byte(`{"status":{"lastOperation":{"state":"Pending"}}}`))
		if err := a.Client.Status().Patch(ctx, extension, pending); err != nil {
			return err
		}
	}
	requested := NewExtension(namespace)
	requested.Annotations = map[string]string{constants.GardenerOperation: operation}
	if err := a.Apply(ctx, requested); err != nil {
		return err
	}
	return WaitFor(ctx, "the extension to "+operation, func(ctx context.Context) error {
		current := NewExtension(namespace)
		if err := a.Client.Get(ctx, client.ObjectKeyFromObject(current), current); err != nil {
			return err
		}
		last := current.Status.LastOperation
		if last == nil || current.Annotations[constants.GardenerOperation] != "" {
			return errors.New("it has not finished")
		}
		if last.State != corev1beta1.LastOperationStateSucceeded {
			return fmt.Errorf("%s: %s", last.State, last.Description)
		}
		return nil
	})
}

// NewExtension returns the Extension that the gardenlet would create for a shoot.
func NewExtension(namespace string) *extensionsv1alpha1.Extension {
	return &extensionsv1alpha1.Extension{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "tenant-metrics"},
		Spec:       extensionsv1alpha1.ExtensionSpec{DefaultSpec: extensionsv1alpha1.DefaultSpec{Type: "tenant-metrics"}},
	}
}

// tenantExporter has the real extension render its objects for a shoot.
func (a *APIServer) tenantExporter(ctx context.Context, options MonitoringOptions) ([]client.Object, error) {
	extension, err := a.StartExtension(ctx, options.ExtensionSettings)
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		a.SyncControlPlane(ctx, NewControlPlane(controlPlaneNamespace)),
		a.Apply(ctx, StockCadvisorJob(controlPlaneNamespace, "ca")))
	if err == nil {
		err = a.Operate(ctx, controlPlaneNamespace, constants.GardenerOperationReconcile)
	}
	if err := errors.Join(err, extension.Stop()); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, extension.Output())
	}
	return ManagedObjects(ctx, a.Client, controlPlaneNamespace)
}
