package controller

import (
	"context"
	"fmt"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	corev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/controllerutils/reconciler"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	"github.com/go-logr/logr"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetview-dev/fleetview/gardener-extension/internal/objects"
)

const (
	seedResource  = "extension-" + objects.Name + "-seed"
	shootResource = "extension-" + objects.Name + "-shoot"
	// A deletion is looked at again after deletionPoll, or after hibernatedPoll while nothing can move it on.
	deletionPoll   = 2 * time.Second
	hibernatedPoll = 30 * time.Second
)

var managedResources = []string{seedResource, shootResource}

// actuator implements Gardener's extension.Actuator.
type actuator struct {
	client  client.Client
	options objects.Options
}

// Reconcile does not wait for the exporter to run: a fault in it must not fail the shoot.
func (a *actuator) Reconcile(ctx context.Context, log logr.Logger, extension *extensionsv1alpha1.Extension) error {
	namespace := extension.Namespace
	cluster, err := extensionscontroller.GetCluster(ctx, a.client, namespace)
	if err != nil {
		return fmt.Errorf("read cluster %s: %w", namespace, err)
	}
	if cluster.Shoot == nil {
		return fmt.Errorf("cluster %s describes no shoot", namespace)
	}
	var stock monitoringv1alpha1.ScrapeConfig
	err = a.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: stockCadvisorJob}, &stock)
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("read scrape config %s/%s: %w", namespace, stockCadvisorJob, err)
	}
	if apierrors.IsNotFound(err) || !canBeMonitored(cluster.Shoot) {
		log.Info("the shoot has no workers or no Prometheus, so nothing is deployed")
		return a.remove(ctx, namespace)
	}
	return a.deploy(ctx, objects.Shoot{
		Namespace:        namespace,
		KubeconfigSecret: extensionscontroller.GenericTokenKubeconfigSecretNameFromCluster(cluster),
		Hibernated:       extensionscontroller.IsHibernationEnabled(cluster),
		StockCadvisor:    stock.Spec,
	})
}

func canBeMonitored(shoot *corev1beta1.Shoot) bool {
	forTesting := shoot.Spec.Purpose != nil && *shoot.Spec.Purpose == corev1beta1.ShootPurposeTesting
	return !forTesting && len(shoot.Spec.Provider.Workers) > 0
}

// Restore is Reconcile, because the extension has no state to carry between seeds.
func (a *actuator) Restore(ctx context.Context, log logr.Logger, extension *extensionsv1alpha1.Extension) error {
	return a.Reconcile(ctx, log, extension)
}

// Delete never waits, since that would hold a worker that the seed's other shoots need.
func (a *actuator) Delete(ctx context.Context, _ logr.Logger, extension *extensionsv1alpha1.Extension) error {
	namespace := extension.Namespace
	if err := a.remove(ctx, namespace); err != nil {
		return err
	}
	name, err := a.terminating(ctx, namespace)
	if name == "" || err != nil {
		return err
	}
	later := &reconciler.RequeueAfterError{Cause: fmt.Errorf("managed resource %s is still being deleted", name), RequeueAfter: deletionPoll}
	if cluster, err := extensionscontroller.GetCluster(ctx, a.client, namespace); err == nil && cluster.Shoot != nil && extensionscontroller.IsHibernated(cluster) {
		later.Cause = fmt.Errorf("%w, which goes on when the shoot wakes up", later.Cause)
		later.RequeueAfter = hibernatedPoll
	}
	return later
}

// ForceDelete waits for nothing, since the shoot may be out of reach for good.
func (a *actuator) ForceDelete(ctx context.Context, _ logr.Logger, extension *extensionsv1alpha1.Extension) error {
	if err := managedresources.SetKeepObjects(ctx, a.client, extension.Namespace, shootResource, true); err != nil {
		return err
	}
	return a.remove(ctx, extension.Namespace)
}

// Migrate clears this seed and leaves the rights in the shoot for the next one.
func (a *actuator) Migrate(ctx context.Context, log logr.Logger, extension *extensionsv1alpha1.Extension) error {
	if err := managedresources.SetKeepObjects(ctx, a.client, extension.Namespace, shootResource, true); err != nil {
		return err
	}
	return a.Delete(ctx, log, extension)
}

func (a *actuator) deploy(ctx context.Context, shoot objects.Shoot) error {
	inSeed, err := objects.InSeed(shoot, a.options)
	if err != nil {
		return err
	}
	seedData, err := managedresources.NewRegistry(kubernetes.SeedScheme, kubernetes.SeedCodec, kubernetes.SeedSerializer).AddAllAndSerialize(inSeed...)
	if err != nil {
		return fmt.Errorf("serialize the seed's objects: %w", err)
	}
	shootData, err := managedresources.NewRegistry(kubernetes.ShootScheme, kubernetes.ShootCodec, kubernetes.ShootSerializer).AddAllAndSerialize(objects.InShoot()...)
	if err != nil {
		return fmt.Errorf("serialize the shoot's objects: %w", err)
	}

	// A write to a resource that an earlier remove is still deleting would vanish with it.
	if name, err := a.terminating(ctx, shoot.Namespace); err != nil {
		return err
	} else if name != "" {
		return fmt.Errorf("managed resource %s is still being deleted", name)
	}
	if err := objects.AccessSecret(shoot.Namespace).Reconcile(ctx, a.client); err != nil {
		return fmt.Errorf("write the shoot access secret: %w", err)
	}
	if err := managedresources.CreateForShoot(ctx, a.client, shoot.Namespace, shootResource, objects.Name, false, shootData); err != nil {
		return err
	}
	// Without this label the gardenlet would report a failing exporter as an unhealthy control plane.
	condition := map[string]string{constants.LabelCareConditionType: constants.ObservabilityComponentsHealthy}
	return managedresources.CreateForSeedWithLabels(ctx, a.client, shoot.Namespace, seedResource, false, condition, seedData)
}

// terminating names one of our managed resources that is being deleted, or returns "".
func (a *actuator) terminating(ctx context.Context, namespace string) (string, error) {
	for _, name := range managedResources {
		var resource resourcesv1alpha1.ManagedResource
		if err := a.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &resource); client.IgnoreNotFound(err) != nil {
			return "", fmt.Errorf("read managed resource %s: %w", name, err)
		}
		if resource.DeletionTimestamp != nil {
			return name, nil
		}
	}
	return "", nil
}

func (a *actuator) remove(ctx context.Context, namespace string) error {
	for _, name := range managedResources {
		if err := managedresources.Delete(ctx, a.client, namespace, name, true); err != nil {
			return err
		}
	}
	if err := a.client.Delete(ctx, objects.AccessSecret(namespace).Secret); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete the shoot access secret: %w", err)
	}
	return nil
}
