package garden

import (
	"context"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// ShootInformer watches the Shoots that carry ClusterIDLabel and keeps only the
// fields of a Shoot. Read its objects with ShootOf.
func (c *Client) ShootInformer() cache.SharedIndexInformer {
	return c.informer("shoots", ClusterIDLabel, newShootList,
		func(object runtime.Object) *cached {
			full := object.(*gardener.Shoot)
			return &cached{ObjectMeta: identity(full.ObjectMeta), shoot: newShoot(full)}
		})
}

// ShootOf reads an object, or the tombstone of one, from a ShootInformer.
func ShootOf(object any) Shoot { return unwrap(object).shoot }

// ProjectInformer watches the Projects that carry OrganizationIDLabel. Read its
// objects with ProjectOf.
func (c *Client) ProjectInformer() cache.SharedIndexInformer {
	return c.informer("projects", OrganizationIDLabel, newProjectList,
		func(object runtime.Object) *cached {
			full := object.(*gardener.Project)
			project := Project{Name: full.Name}
			if full.Spec.Namespace != nil {
				project.Namespace = *full.Spec.Namespace
			}
			return &cached{ObjectMeta: identity(full.ObjectMeta), project: project}
		})
}

// Project is a Gardener Project.
type Project struct {
	Name string
	// Namespace is empty until Gardener has assigned one.
	Namespace string
}

// ProjectOf reads an object, or the tombstone of one, from a ProjectInformer.
func ProjectOf(object any) Project { return unwrap(object).project }

// cached is what an informer holds in place of the whole object.
type cached struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	shoot   Shoot
	project Project
}

func (c *cached) DeepCopyObject() runtime.Object { return new(*c) }

func identity(full metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: full.Namespace, Name: full.Name, UID: full.UID, ResourceVersion: full.ResourceVersion}
}

func unwrap(object any) *cached {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	if kept, ok := object.(*cached); ok {
		return kept
	}
	return &cached{}
}

// informer pages by itself, and trims each page as it arrives. client-go would
// often ask for the whole list at once, and transform it only when it is all in memory.
func (c *Client) informer(resource, selector string, newList func() list, trim func(runtime.Object) *cached) cache.SharedIndexInformer {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (_ runtime.Object, err error) {
			trimmed := &metainternal.List{}
			trimmed.ResourceVersion, err = c.listAll(ctx, resource, selector, newList, func(item runtime.Object) {
				trimmed.Items = append(trimmed.Items, trim(item))
			})
			return trimmed, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = selector
			return c.watch(ctx, resource, options, trim)
		},
	}
	return cache.NewSharedIndexInformerWithOptions(cache.ToListWatcherWithWatchListSemantics(source, pagedLists{}), &cached{},
		cache.SharedIndexInformerOptions{ObjectDescription: resource, Indexers: cache.Indexers{}})
}

// pagedLists turns client-go's streaming lists off: a page has a deadline, and a stream has none.
type pagedLists struct{}

func (pagedLists) IsWatchListSemanticsUnSupported() bool { return true }

// watch adds the deadlines that client-go leaves to the server, which a silent garden would never enforce.
func (c *Client) watch(ctx context.Context, resource string, options metav1.ListOptions, trim func(runtime.Object) *cached) (watch.Interface, error) {
	ctx, cancel := context.WithCancel(ctx)
	deadline := time.AfterFunc(requestTimeout, cancel)
	release := func() {
		deadline.Stop()
		cancel()
	}
	options.Watch = true
	events, err := c.gardener.Get().Resource(resource).VersionedParams(&options, c.parameters).Watch(ctx)
	if err != nil {
		release()
		return nil, err
	}
	deadline.Stop()
	if options.TimeoutSeconds != nil {
		deadline.Reset(time.Duration(*options.TimeoutSeconds)*time.Second + requestTimeout)
	}

	trimmed := make(chan watch.Event)
	proxy := watch.NewProxyWatcher(trimmed)
	go func() {
		defer close(trimmed)
		defer release()
		defer events.Stop()
		for {
			select {
			case <-proxy.StopChan():
				return
			case event, open := <-events.ResultChan():
				if !open {
					return
				}
				if event.Type != watch.Error {
					event.Object = trim(event.Object)
				}
				select {
				case trimmed <- event:
				case <-proxy.StopChan():
					return
				}
			}
		}
	}()
	return proxy, nil
}
