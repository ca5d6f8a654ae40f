package garden

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// A watch that has stalled looks like one with nothing to say, so each is renewed soon. client-go would keep it for up to ten minutes.
const (
	watchLasts = 30 * time.Second
	watchGrace = 15 * time.Second
)

// watched is the feed of a resource that we may list and watch, in some namespaces or in all.
type watched struct {
	client     *Client
	resource   resource
	selector   string
	namespaces []string
	trim       func(runtime.Object) *cached
	// versions says where each namespace's watch goes on. client-go would remember only one for all.
	versions []atomic.Pointer[string]
}

// list trims each page as it arrives. client-go would often ask for the
// whole list at once, and transform it only when it is all in memory.
func (w *watched) list(ctx context.Context) (*metainternal.List, error) {
	trimmed, versions := &metainternal.List{}, make([]atomic.Pointer[string], len(w.namespaces))
	for i, namespace := range w.namespaces {
		version, err := w.client.listAll(ctx, w.resource, namespace, w.selector, func(item runtime.Object) {
			trimmed.Items = append(trimmed.Items, w.trim(item))
		})
		if err != nil {
			return nil, err
		}
		trimmed.ResourceVersion = version
		versions[i].Store(&version)
	}
	w.versions = versions
	return trimmed, nil
}

// watch joins the namespaces' watches into one, which ends with the first of them.
// It adds the deadlines that client-go leaves to the server, which a silent garden would never enforce.
func (w *watched) watch(ctx context.Context, options metav1.ListOptions) (func(func(watch.Event) bool), error) {
	ctx, cancel := context.WithCancel(ctx)
	deadline := time.AfterFunc(requestTimeout, cancel)
	var open []watch.Interface
	release := func() {
		deadline.Stop()
		cancel()
		for _, events := range open {
			events.Stop()
		}
	}

	options.TimeoutSeconds = new(int64(watchLasts.Seconds()))
	versions := w.versions
	for i, namespace := range w.namespaces {
		options.Watch, options.LabelSelector, options.ResourceVersion = true, w.selector, *versions[i].Load()
		events, err := w.client.request(w.resource, namespace, options).Watch(ctx)
		if err != nil {
			release()
			return nil, w.client.failed("watch", w.resource, namespace, err)
		}
		open = append(open, events)
	}
	deadline.Reset(watchLasts + watchGrace)

	return func(send func(watch.Event) bool) {
		var forwarding sync.WaitGroup
		for i, events := range open {
			forwarding.Go(func() {
				defer cancel()
				w.forward(ctx, events, &versions[i], send)
			})
		}
		forwarding.Wait()
		release()
	}, nil
}

func (w *watched) forward(ctx context.Context, events watch.Interface, version *atomic.Pointer[string], send func(watch.Event) bool) {
	for {
		select {
		case <-ctx.Done():
			return
		case event, open := <-events.ResultChan():
			if !open || ctx.Err() != nil {
				return
			}
			if event.Type == watch.Error {
				send(event)
				return
			}
			trimmed := w.trim(event.Object)
			if !send(watch.Event{Type: event.Type, Object: trimmed}) {
				return
			}
			version.Store(new(trimmed.ResourceVersion))
		}
	}
}
