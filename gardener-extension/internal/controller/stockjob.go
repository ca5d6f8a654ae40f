package controller

import (
	"context"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetview-dev/fleetview/gardener-extension/internal/objects"
)

// stockCadvisorJob is the ScrapeConfig that the gardenlet keeps for exactly the
// shoots that have workers and a Prometheus. Nothing else in the seed says
// whether the gardenlet has monitoring switched on.
const stockCadvisorJob = "shoot-cadvisor"

// watchStockJob reconciles a shoot when its stock job comes, changes or goes.
// The gardenlet deploys Prometheus after the extensions, so a new shoot would
// otherwise wait for its next reconciliation, and so would a new CA.
func watchStockJob(mgr manager.Manager) func(controller.Controller) error {
	extensionsBeside := func(ctx context.Context, job client.Object) []reconcile.Request {
		var list extensionsv1alpha1.ExtensionList
		if err := mgr.GetClient().List(ctx, &list, client.InNamespace(job.GetNamespace())); err != nil {
			mgr.GetLogger().Error(err, "list extensions", "namespace", job.GetNamespace())
			return nil
		}
		var requests []reconcile.Request
		for _, extension := range list.Items {
			if extension.Spec.Type == objects.Name {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&extension)})
			}
		}
		return requests
	}
	return func(c controller.Controller) error {
		return c.Watch(source.Kind[client.Object](mgr.GetCache(), &monitoringv1alpha1.ScrapeConfig{},
			handler.EnqueueRequestsFromMapFunc(extensionsBeside), predicate.GenerationChangedPredicate{}))
	}
}
