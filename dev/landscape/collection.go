package landscape

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"
)

// collection holds the objects of one resource with their history. An object
// never changes once it is stored. A resource version is a length of the history.
type collection struct {
	mutex   sync.Mutex
	objects map[string]metav1.Object
	history []change
	changed chan struct{} // closed and replaced at each change
}

type change struct{ before, after metav1.Object }

type event struct {
	Type   watch.EventType `json:"type"`
	Object metav1.Object   `json:"object"`
}

func newCollection() *collection {
	// Version 0 means "any" to a client, so the history starts with an empty change.
	return &collection{objects: map[string]metav1.Object{}, history: make([]change, 1), changed: make(chan struct{})}
}

func keyOf(object metav1.Object) string { return object.GetNamespace() + "/" + object.GetName() }

func (c *collection) put(object metav1.Object) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	object.SetResourceVersion(strconv.Itoa(len(c.history) + 1))
	c.record(change{before: c.objects[keyOf(object)], after: object})
	c.objects[keyOf(object)] = object
}

func (c *collection) delete(key string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.record(change{before: c.objects[key]})
	delete(c.objects, key)
}

func (c *collection) record(next change) {
	c.history = append(c.history, next)
	close(c.changed)
	c.changed = make(chan struct{})
}

// page returns up to limit matching objects behind the key after, and whether more follow.
func (c *collection) page(selector wanted, after string, limit int) (items []metav1.Object, more bool, version int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, key := range slices.Sorted(maps.Keys(c.objects)) {
		if key > after && matches(selector, c.objects[key]) {
			if limit > 0 && len(items) == limit {
				return items, true, len(c.history)
			}
			items = append(items, c.objects[key])
		}
	}
	return items, false, len(c.history)
}

// since returns what a watcher at a version has yet to see, its next version, and a signal of more.
func (c *collection) since(selector wanted, version int) ([]event, int, <-chan struct{}) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var events []event
	for _, next := range c.history[min(version, len(c.history)):] {
		switch was, is := matches(selector, next.before), matches(selector, next.after); {
		case was && is:
			events = append(events, event{watch.Modified, next.after})
		case is:
			events = append(events, event{watch.Added, next.after})
		case was:
			events = append(events, event{watch.Deleted, next.before})
		}
	}
	return events, len(c.history), c.changed
}

// wanted is what a list or a watch asks for. An empty namespace means all.
type wanted struct {
	labels    labels.Selector
	namespace string
}

func matches(selector wanted, object metav1.Object) bool {
	return object != nil && selector.labels.Matches(labels.Set(object.GetLabels())) && cmp.Or(selector.namespace, object.GetNamespace()) == object.GetNamespace()
}
