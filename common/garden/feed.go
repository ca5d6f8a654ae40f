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

// feed is where an informer's objects come from.
type feed interface {
	list(context.Context) (*metainternal.List, error)
	// watch opens a watch, from the last list or event. The function that it returns sends
	// the changes until ctx or the watch ends. send reports whether the informer took one.
	watch(context.Context, metav1.ListOptions) (run func(send func(watch.Event) bool), err error)
}

// watched is the feed of a resource that we may list and watch, in some namespaces or in all.
type watched struct {
	client     *Client
	kind       kind
	selector   string
	namespaces []string
	trim       func(runtime.Object) trimmed
	// versions says where each namespace's watch goes on. client-go would remember only one for all.
	versions []atomic.Pointer[string]
}

// list trims each page as it arrives. client-go would often ask for the
// whole list at once, and transform it only when it is all in memory.
func (w *watched) list(ctx context.Context) (*metainternal.List, error) {
	listed := &metainternal.List{}
	versions := make([]atomic.Pointer[string], len(w.namespaces))
	for i, namespace := range w.namespaces {
		version, err := w.client.listAll(ctx, w.kind, namespace, w.selector, func(item runtime.Object) {
			listed.Items = append(listed.Items, w.trim(item))
		})
		if err != nil {
			return nil, err
		}
		listed.ResourceVersion = version
		versions[i].Store(&version)
	}
	w.versions = versions
	return listed, nil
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
	options.Watch = true
	options.LabelSelector = w.selector
	versions := w.versions
	for i, namespace := range w.namespaces {
		options.ResourceVersion = *versions[i].Load()
		events, err := w.client.stream(ctx, w.kind, namespace, options)
		if err != nil {
			release()
			return nil, err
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
			object := w.trim(event.Object)
			if !send(watch.Event{Type: event.Type, Object: object}) {
				return
			}
			version.Store(new(object.GetResourceVersion()))
		}
	}
}
