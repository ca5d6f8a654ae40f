// Package controller runs the extension on Gardener's extension library.
package controller

import (
	"context"
	"fmt"
	"log/slog"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	"github.com/gardener/gardener/extensions/pkg/controller/extension"
	"github.com/gardener/gardener/extensions/pkg/controller/heartbeat"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/go-logr/logr"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/fleetview-dev/fleetview/gardener-extension/internal/objects"
)

const (
	concurrentShoots = 10
	heartbeatSeconds = 30
)

// Options configure New.
type Options struct {
	// Kubeconfig is the seed's. If it is empty, client-go's usual rules apply.
	Kubeconfig string
	// Namespace holds the leader and heartbeat leases.
	Namespace string
	Objects   objects.Options
	Logger    *slog.Logger
}

// Extension is the controller with its heartbeat.
type Extension struct{ manager manager.Manager }

// New prepares the controller. Of several replicas, one works at a time.
func New(ctx context.Context, options Options) (*Extension, error) {
	log.SetLogger(logr.FromSlogHandler(options.Logger.Handler()))
	klog.SetSlogLogger(options.Logger)
	mgr, err := newManager(options)
	if err != nil {
		return nil, fmt.Errorf("connect to the seed (SEED_KUBECONFIG): %w", err)
	}

	err = extension.Add(mgr, extension.AddArgs{
		Actuator:          &actuator{client: mgr.GetClient(), options: options.Objects},
		Name:              objects.Name,
		Type:              objects.Name,
		FinalizerSuffix:   objects.Name,
		ExtensionClasses:  []extensionsv1alpha1.ExtensionClass{extensionsv1alpha1.ExtensionClassShoot},
		ControllerOptions: controller.Options{MaxConcurrentReconciles: concurrentShoots},
		Predicates:        extension.DefaultPredicates(ctx, mgr, false),
		WatchBuilder:      extensionscontroller.NewWatchBuilder(watchStockJob(mgr)),
	})
	if err != nil {
		return nil, fmt.Errorf("set up the controller: %w", err)
	}
	err = heartbeat.Add(mgr, heartbeat.AddArgs{
		ExtensionName: objects.Name, Namespace: options.Namespace, RenewIntervalSeconds: heartbeatSeconds, Clock: clock.RealClock{},
	})
	if err != nil {
		return nil, fmt.Errorf("set up the heartbeat: %w", err)
	}
	return &Extension{manager: mgr}, nil
}

func newManager(options Options) (manager.Manager, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = options.Kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = 100
	config.Burst = 130
	return manager.New(config, manager.Options{
		Scheme:                        kubernetes.SeedScheme,
		Metrics:                       metricsserver.Options{BindAddress: "0"},
		LeaderElection:                true,
		LeaderElectionID:              objects.Name + "-leader",
		LeaderElectionNamespace:       options.Namespace,
		LeaderElectionReleaseOnCancel: true,
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&monitoringv1alpha1.ScrapeConfig{}: {Field: fields.OneTermEqualSelector("metadata.name", stockCadvisorJob)},
			},
		},
		// Read by name, so that the extension needs no right to list them, and no memory for a whole seed's.
		// Each Cluster holds a copy of its CloudProfile, which can have a megabyte.
		Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{
			&corev1.Secret{}, &corev1.Namespace{}, &coordinationv1.Lease{}, &resourcesv1alpha1.ManagedResource{}, &extensionsv1alpha1.Cluster{},
		}}},
	})
}

// Run works until ctx ends.
func (e *Extension) Run(ctx context.Context) error { return e.manager.Start(ctx) }

// Ready reports whether the seed lets this process read Extensions.
func (e *Extension) Ready(ctx context.Context) error {
	return e.manager.GetAPIReader().List(ctx, &extensionsv1alpha1.ExtensionList{}, client.Limit(1))
}

// Metrics returns controller-runtime's registry, which has the Go and process metrics too.
func Metrics() *prometheus.Registry { return metrics.Registry.(*prometheus.Registry) }
