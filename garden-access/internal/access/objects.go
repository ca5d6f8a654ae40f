package access

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

const writeTimeout = 30 * time.Second

type object interface {
	runtime.Object
	metav1.Object
}

// objects watches and writes the objects of one kind that are named objectName.
// Every write is conditional on the version that was seen, so none can hit a
// stranger's object that has taken the name since.
type objects[T object] struct {
	client   rest.Interface
	resource string
	empty    T
	informer cache.SharedIndexInformer
	logger   *slog.Logger
	writes   *prometheus.CounterVec
}

func newObjects[T object](client rest.Interface, resource string, empty T, logger *slog.Logger, writes *prometheus.CounterVec) *objects[T] {
	source := cache.NewListWatchFromClient(client, resource, metav1.NamespaceAll, fields.OneTermEqualSelector("metadata.name", objectName))
	return &objects[T]{
		client: client, resource: resource, empty: empty, logger: logger, writes: writes,
		informer: cache.NewSharedIndexInformer(source, empty, 0, cache.Indexers{}),
	}
}

func (o *objects[T]) in(namespace string) (found T, exists bool) {
	item, _, _ := o.informer.GetStore().GetByKey(namespace + "/" + objectName) // the store never fails
	found, exists = item.(T)
	return found, exists
}

// hasNameConflict reports whether somebody else's object has our name.
func (o *objects[T]) hasNameConflict(namespace string) bool {
	found, exists := o.in(namespace)
	return exists && !isManaged(found)
}

// ensure creates the object, or updates ours if set changes it.
func (o *objects[T]) ensure(ctx context.Context, namespace string, set func(T)) error {
	current, exists := o.in(namespace)
	if !exists {
		current = o.empty
	} else if !isManaged(current) {
		return errNameTaken
	}
	wanted := current.DeepCopyObject().(T)
	labels := map[string]string{}
	maps.Copy(labels, current.GetLabels())
	labels[managedByLabel] = manager
	wanted.SetLabels(labels)
	wanted.SetName(objectName)
	set(wanted)

	switch {
	case !exists:
		return o.write(ctx, "create", namespace, o.client.Post().Param("fieldManager", manager).Body(wanted))
	case equality.Semantic.DeepEqual(current, wanted):
		return nil
	default:
		return o.write(ctx, "update", namespace, o.client.Put().Name(objectName).Param("fieldManager", manager).Body(wanted))
	}
}

// remove deletes the object if it is there and ours.
func (o *objects[T]) remove(ctx context.Context, namespace string) error {
	current, exists := o.in(namespace)
	if !exists || !isManaged(current) {
		return nil
	}
	seen := &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: new(current.GetUID()), ResourceVersion: new(current.GetResourceVersion())}}
	if err := o.write(ctx, "delete", namespace, o.client.Delete().Name(objectName).Body(seen)); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

func (o *objects[T]) write(ctx context.Context, verb, namespace string, request *rest.Request) error {
	if err := request.Namespace(namespace).Resource(o.resource).Timeout(writeTimeout).Do(ctx).Error(); err != nil {
		return fmt.Errorf("%s %s %s/%s: %w", verb, o.resource, namespace, objectName, err)
	}
	o.writes.WithLabelValues(o.resource, verb).Inc()
	o.logger.Info("changed access", "verb", verb, "resource", o.resource, "namespace", namespace)
	return nil
}
