package garden

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// ShootInformer watches the Shoots that carry ClusterIDLabel, or with a Scope all in
// its namespaces, and keeps only the fields of a Shoot. Read its objects with ShootOf.
func (c *Client) ShootInformer() cache.SharedIndexInformer {
	return newInformer(shootResource, &watched{client: c, resource: shootResource, selector: c.shootSelector(), namespaces: c.shootNamespaces(), trim: trimShoot})
}

func (c *Client) shootSelector() string {
	if c.scope == nil {
		return ClusterIDLabel
	}
	return ""
}

// ShootOf reads an object, or the tombstone of one, from a ShootInformer.
func ShootOf(object any) Shoot { return unwrap(object).shoot }

// ProjectInformer follows the Projects that carry OrganizationIDLabel, or those
// in the client's Scope. Read its objects with ProjectOf.
func (c *Client) ProjectInformer() cache.SharedIndexInformer {
	return newInformer(projectResource, c.projectFeed())
}

func (c *Client) projectFeed() feed {
	selector := OrganizationIDLabel
	if c.scope != nil {
		if len(c.scope.Namespaces) > 0 {
			return &polledProjects{client: c}
		}
		selector = c.scope.Projects.String()
	}
	return &watched{client: c, resource: projectResource, selector: selector, namespaces: []string{metav1.NamespaceAll}, trim: trimProject}
}

// ProjectOf reads an object, or the tombstone of one, from a ProjectInformer.
func ProjectOf(object any) Project { return unwrap(object).project }

// cached is what an informer holds in place of the whole object.
type cached struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	shoot   Shoot
	project Project
	seed    *Seed
	profile *Profile
	// ingressDomain is a Seed's.
	ingressDomain string
}

func (c *cached) DeepCopyObject() runtime.Object { return new(*c) }

func trimShoot(object runtime.Object) *cached {
	full := object.(*shootObject)
	return &cached{ObjectMeta: identity(full.ObjectMeta), shoot: newShoot(full)}
}

func trimProject(object runtime.Object) *cached {
	full := object.(*projectObject)
	return &cached{ObjectMeta: identity(full.ObjectMeta), project: newProject(full)}
}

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

// feed is where an informer's objects come from.
type feed interface {
	list(context.Context) (*metainternal.List, error)
	// watch opens a watch, from the last list or event. The function that it returns sends
	// the changes until ctx or the watch ends. send reports whether the informer took one.
	watch(context.Context, metav1.ListOptions) (run func(send func(watch.Event) bool), err error)
}

// informer also knows whether it is in touch with the garden, which client-go keeps to itself.
type informer struct {
	cache.SharedIndexInformer
	resource resource
	feed     feed

	mutex sync.Mutex
	// The first list ended at firstList, and the newest of the open watches began at opened.
	firstList, opened time.Time
	watches           int
	failure           error
}

func newInformer(of resource, source feed) *informer {
	i := &informer{resource: of, feed: source}
	lister := cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{ListWithContextFunc: i.list, WatchFuncWithContext: i.watch}, pagedLists{})
	i.SharedIndexInformer = cache.NewSharedIndexInformerWithOptions(lister, &cached{},
		cache.SharedIndexInformerOptions{ObjectDescription: of.name, Indexers: cache.Indexers{}})
	return i
}

// pagedLists turns client-go's streaming lists off: a page has a deadline, and a stream has none.
type pagedLists struct{}

func (pagedLists) IsWatchListSemanticsUnSupported() bool { return true }

func (i *informer) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	listed, err := i.feed.list(ctx)
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.failure = err; err == nil && i.firstList.IsZero() {
		i.firstList = time.Now()
	}
	return listed, err
}

func (i *informer) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	ctx, cancel := context.WithCancel(ctx)
	run, err := i.feed.watch(ctx, options)
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.failure = err; err != nil {
		cancel()
		return nil, err
	}
	i.opened, i.watches = time.Now(), i.watches+1

	events := make(chan watch.Event)
	proxy := watch.NewProxyWatcher(events)
	go func() {
		defer cancel()
		select {
		case <-proxy.StopChan():
		case <-ctx.Done():
		}
	}()
	go func() {
		defer close(events)
		defer cancel()
		run(func(event watch.Event) bool {
			select {
			case events <- event:
				return true
			case <-ctx.Done():
				return false
			}
		})
		i.mutex.Lock()
		defer i.mutex.Unlock()
		i.watches--
	}()
	return proxy, nil
}

// catchUp is the time that a new watch gets to deliver what was missed, or to turn out to be too old.
const catchUp = time.Second

var errCatchingUp = errors.New("the watch has not caught up with the garden")

// current returns nil if the informer's objects are the garden's of this moment.
func (i *informer) current() error {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	switch {
	case time.Since(i.firstList) < 2*catchUp, i.watches > 0 && time.Since(i.opened) >= catchUp:
		return nil
	case i.failure != nil:
		return i.failure
	}
	return fmt.Errorf("watch %s: %w", i.resource.name, errCatchingUp)
}
