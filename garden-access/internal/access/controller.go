// Package access keeps, in each of our garden namespaces, a Role and a
// RoleBinding for the monitoring secrets and CAs of the Shoots there.
package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	rbacclient "k8s.io/client-go/kubernetes/typed/rbac/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

const (
	workers           = 4
	requestsPerSecond = 50
	requestBurst      = 100
	// A Project names its namespace before Gardener has created it, so retries start quickly.
	firstRetry   = 100 * time.Millisecond
	slowestRetry = 30 * time.Second
)

// Options configure New. All are required.
type Options struct {
	Config     *rest.Config
	Garden     *garden.Client
	Projects   *gardenconn.Projects
	Subjects   Subjects
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Controller syncs a namespace whenever its Project, its Shoots or our objects in it change.
type Controller struct {
	projects *gardenconn.Projects
	subjects Subjects
	logger   *slog.Logger
	failures prometheus.Counter

	shoots    garden.ShootWatch[struct{}]
	shootsIn  func(namespace string) []garden.Shoot
	roles     *objects[*rbacv1.Role]
	bindings  *objects[*rbacv1.RoleBinding]
	informers []cache.SharedIndexInformer
	lists     []*garden.SyncWaiter
	queue     workqueue.TypedRateLimitingInterface[string]
}

// New builds a Controller. It makes no request.
func New(options Options) (*Controller, error) {
	config := rest.CopyConfig(options.Config)
	config.QPS = requestsPerSecond
	config.Burst = requestBurst
	config.UserAgent = manager
	rbac, err := rbacclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("set up the RBAC client: %w", err)
	}
	metrics := promauto.With(options.Registerer)
	writes := metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "fleetview_garden_access_writes_total", Help: "Roles and RoleBindings created, updated and deleted.",
	}, []string{"resource", "verb"})
	c := &Controller{
		projects: options.Projects, subjects: options.Subjects, logger: options.Logger,
		failures: metrics.NewCounter(prometheus.CounterOpts{
			Name: "fleetview_garden_access_failures_total", Help: "Failed attempts to bring a namespace's access in line.",
		}),
		shoots:   garden.WatchShoots(options.Garden, options.Logger, garden.NoDetails),
		roles:    newObjects(rbac.RESTClient(), "roles", &rbacv1.Role{}, options.Logger, writes),
		bindings: newObjects(rbac.RESTClient(), "rolebindings", &rbacv1.RoleBinding{}, options.Logger, writes),
		queue:    workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, slowestRetry)),
	}

	c.projects.Subscribe("garden-access", func(_ context.Context, event gardenconn.Event) error {
		c.queue.Add(event.Namespace)
		return nil
	})
	c.shootsIn = c.shoots.IndexShoots(func(shoot garden.Shoot) string { return shoot.Namespace })
	c.shoots.OnShootChange(func(before, after garden.Shoot) { c.queue.Add(cmp.Or(after.Namespace, before.Namespace)) })
	c.lists = append(c.lists, c.shoots.SyncWaiter)
	// The first list of our own objects is what finds a namespace that was removed while we were down.
	return c, errors.Join(c.follow(c.roles.informer), c.follow(c.bindings.informer))
}

func (c *Controller) follow(informer cache.SharedIndexInformer) error {
	c.informers = append(c.informers, informer)
	c.lists = append(c.lists, garden.NewSyncWaiter(informer, c.logger))
	enqueue := func(changed any) {
		if name, err := cache.DeletionHandlingObjectToName(changed); err == nil {
			c.queue.Add(name.Namespace)
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: enqueue, UpdateFunc: func(_, after any) { enqueue(after) }, DeleteFunc: enqueue,
	})
	return err
}

// Ready returns nil once every first list is in, and otherwise the reason.
func (c *Controller) Ready(ctx context.Context) error {
	for _, list := range c.lists {
		if err := list.Wait(ctx); err != nil {
			return err
		}
	}
	return c.projects.WaitForSync(ctx)
}

// Run runs the project watch and the controller until ctx ends.
func (c *Controller) Run(ctx context.Context) error {
	var running sync.WaitGroup
	running.Go(func() { c.projects.Run(ctx) })
	running.Go(func() { c.shoots.Run(ctx) })
	for _, informer := range c.informers {
		running.Go(func() { informer.RunWithContext(ctx) })
	}
	// Before the first lists are in, every namespace would look removed.
	ready := func(ctx context.Context) (bool, error) { return c.Ready(ctx) == nil, nil }
	if wait.PollUntilContextCancel(ctx, time.Second, true, ready) == nil {
		for range workers {
			running.Go(func() { c.work(ctx) })
		}
	}
	<-ctx.Done()
	c.queue.ShutDown()
	running.Wait()
	return nil
}

func (c *Controller) work(ctx context.Context) {
	for {
		namespace, closed := c.queue.Get()
		if closed || ctx.Err() != nil {
			return
		}
		if err := c.sync(ctx, namespace); err == nil {
			c.queue.Forget(namespace)
		} else {
			c.queue.AddRateLimited(namespace)
			// These two only mean that the watch has not yet shown an earlier write.
			if !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) && ctx.Err() == nil {
				c.failures.Inc()
				c.logger.Warn("syncing access failed; trying again", "namespace", namespace, "error", err)
			}
		}
		c.queue.Done(namespace)
	}
}
