package garden

import (
	"context"
	"slices"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// Resource is some of the garden's objects, to list or to watch. A whole object can take
// tens of kilobytes, so its user says what to keep of each. That is a T.
type Resource[T any] struct {
	feed watched
	// polled is for the Projects of a member, who may get each of them, but not watch it.
	polled bool
}

func newResource[T any, Object decoded](c *Client, of kind, namespaces []string, keep func(Object) T) Resource[T] {
	trim := func(object runtime.Object) trimmed {
		full := object.(Object)
		identity := metav1.ObjectMeta{Namespace: full.GetNamespace(), Name: full.GetName(), ResourceVersion: full.GetResourceVersion()}
		return &kept[T]{ObjectMeta: identity, value: keep(full)}
	}
	return Resource[T]{feed: watched{client: c, kind: of, namespaces: namespaces, trim: trim}}
}

var everywhere = []string{metav1.NamespaceAll}

// Shoots are those that carry ClusterIDLabel, or with a Scope all in its namespaces.
func Shoots[T any](c *Client, keep func(Shoot, *gardener.Shoot) T) Resource[T] {
	shoots := newResource(c, shootKind, c.shootNamespaces(), func(full *shootObject) T { return keep(newShoot(full), &full.Shoot) })
	if c.scope == nil {
		return shoots.Matching(ClusterIDLabel)
	}
	return shoots
}

// Projects are those that carry OrganizationIDLabel, or those in the client's Scope.
func Projects[T any](c *Client, keep func(*gardener.Project) T) Resource[T] {
	projects := newResource(c, projectKind, everywhere, func(full *projectObject) T { return keep(&full.Project) })
	if c.scope == nil {
		return projects.Matching(OrganizationIDLabel)
	}
	projects.polled = len(c.scope.Namespaces) > 0
	return projects.Matching(c.scope.Projects.String())
}

// Seeds are all of them.
func Seeds[T any](c *Client, keep func(*gardener.Seed) T) Resource[T] {
	return newResource(c, seedKind, everywhere, func(full *seedObject) T { return keep(&full.Seed) })
}

// CloudProfiles are all of them.
func CloudProfiles[T any](c *Client, keep func(*gardener.CloudProfile) T) Resource[T] {
	return newResource(c, profileKind, everywhere, keep)
}

// NamespacedCloudProfiles are those wherever the client follows Shoots.
func NamespacedCloudProfiles[T any](c *Client, keep func(*gardener.NamespacedCloudProfile) T) Resource[T] {
	return newResource(c, namespacedProfileKind, c.shootNamespaces(), keep)
}

// Matching replaces the label selector. An empty one selects all.
func (r Resource[T]) Matching(selector string) Resource[T] {
	r.feed.selector = selector
	return r
}

// Covering narrows the resource to these namespaces, unless they are so many that it is cheaper to read all.
func (r Resource[T]) Covering(namespaces []string) Resource[T] {
	const cheaperAtOnce = 50
	if readable := r.feed.client.Scope().Namespaces; len(readable) > 0 {
		r.feed.namespaces = slices.DeleteFunc(readable, func(namespace string) bool { return !slices.Contains(namespaces, namespace) })
	} else if len(namespaces) <= cheaperAtOnce {
		r.feed.namespaces = namespaces
	}
	return r
}

// List returns every page or an error, never part of the list.
func (r Resource[T]) List(ctx context.Context) ([]T, error) {
	listed, err := r.newFeed().list(ctx)
	if err != nil {
		return nil, err
	}
	return valuesOf[T](listed.Items), nil
}

func (r Resource[T]) newFeed() feed {
	if r.polled {
		return &polledProjects{client: r.feed.client, trim: r.feed.trim}
	}
	return &r.feed
}

// decoded is a whole object.
type decoded interface {
	runtime.Object
	metav1.Object
}

// trimmed is a *kept of any type.
type trimmed interface {
	runtime.Object
	GetResourceVersion() string
}

// kept is what an informer holds in place of the whole object.
type kept[T any] struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	value T
}

func (k *kept[T]) DeepCopyObject() runtime.Object { return new(*k) }

// valueOf takes an informer's object, or the tombstone of one.
func valueOf[T any](object any) T {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	return object.(*kept[T]).value
}

func valuesOf[T, Object any](objects []Object) []T {
	values := make([]T, len(objects))
	for i, object := range objects {
		values[i] = valueOf[T](object)
	}
	return values
}
