package garden

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeutil "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// Watch follows a Resource. While the garden is away, it keeps the last list. It is safe for concurrent use.
type Watch[T any] struct {
	*SyncWaiter
	name string
	feed feed

	// These tell whether it is in touch with the garden, which client-go keeps to itself.
	mutex sync.Mutex
	// The first list ended at firstList, and the newest of the open watches began at opened.
	firstList, opened time.Time
	watches           int
	failure           error
}

// Watch returns one that does nothing until it runs. Its failures go to the logger.
func (r Resource[T]) Watch(logger *slog.Logger) *Watch[T] {
	w := &Watch[T]{name: r.feed.kind.name, feed: r.newFeed()}
	lister := cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{ListWithContextFunc: w.list, WatchFuncWithContext: w.watch}, pagedLists{})
	options := cache.SharedIndexInformerOptions{ObjectDescription: w.name, Indexers: cache.Indexers{}}
	w.SyncWaiter = NewSyncWaiter(cache.NewSharedIndexInformerWithOptions(lister, &kept[T]{}, options), logger)
	return w
}

// Run watches until ctx ends. Call it once.
func (w *Watch[T]) Run(ctx context.Context) { w.informer.RunWithContext(ctx) }

// All returns what it holds, in no order.
func (w *Watch[T]) All() []T { return valuesOf[T](w.informer.GetStore().List()) }

// Index returns what finds the objects with a key. Call it at most once, and before Run.
func (w *Watch[T]) Index(keyOf func(T) string) (find func(key string) []T) {
	const name = "key"
	index := func(object any) ([]string, error) { return []string{keyOf(valueOf[T](object))}, nil }
	runtimeutil.Must(w.informer.AddIndexers(cache.Indexers{name: index}))
	return func(key string) []T {
		objects, _ := w.informer.GetIndexer().ByIndex(name, key) // fails only for an unknown index
		return valuesOf[T](objects)
	}
}

// OnChange has handle called for each change, one at a time. Before a creation and after a deletion, the
// object is the zero value. Call it before Run. The channel closes once the first list has been handled.
func (w *Watch[T]) OnChange(handle func(before, after T)) (handled <-chan struct{}) {
	var none T
	registration, err := w.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { handle(none, valueOf[T](object)) },
		UpdateFunc: func(before, after any) { handle(valueOf[T](before), valueOf[T](after)) },
		DeleteFunc: func(object any) { handle(valueOf[T](object), none) },
	})
	runtimeutil.Must(err)
	return registration.HasSyncedChecker().Done()
}

// Current is Wait for a caller that must not take the last list for the present
// state. It also fails while the watch is down, and waits while that catches up.
func (w *Watch[T]) Current(ctx context.Context) error {
	if err := w.Wait(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*catchUp)
	defer cancel()
	for {
		if err := w.current(); !errors.Is(err, errCatchingUp) || ctx.Err() != nil {
			return err
		}
		time.Sleep(poll)
	}
}

// pagedLists turns client-go's streaming lists off: a page has a deadline, and a stream has none.
type pagedLists struct{}

func (pagedLists) IsWatchListSemanticsUnSupported() bool { return true }

func (w *Watch[T]) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	listed, err := w.feed.list(ctx)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.failure = err
	if err == nil && w.firstList.IsZero() {
		w.firstList = time.Now()
	}
	return listed, err
}

func (w *Watch[T]) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	ctx, cancel := context.WithCancel(ctx)
	run, err := w.feed.watch(ctx, options)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.failure = err
	if err != nil {
		cancel()
		return nil, err
	}
	w.opened = time.Now()
	w.watches++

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
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.watches--
	}()
	return proxy, nil
}

// catchUp is the time that a new watch gets to deliver what was missed, or to turn out to be too old.
const catchUp = time.Second

var errCatchingUp = errors.New("the watch has not caught up with the garden")

// current returns nil if the objects are the garden's of this moment.
func (w *Watch[T]) current() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch {
	case time.Since(w.firstList) < 2*catchUp, w.watches > 0 && time.Since(w.opened) >= catchUp:
		return nil
	case w.failure != nil:
		return w.failure
	}
	return fmt.Errorf("watch %s: %w", w.name, errCatchingUp)
}
