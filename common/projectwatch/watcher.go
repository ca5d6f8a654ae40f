// Package projectwatch knows which garden namespaces are ours: that of each Project that its
// client follows, by the label fundament.io/organization-id or by a garden.Scope, and any that are named outright.
// While the garden is out of reach, it keeps the last known set.
package projectwatch

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/tools/cache"

	"github.com/fleetview-dev/fleetview/common/garden"
)

const resyncInterval = 10 * time.Minute

// Options configure New. Each is optional.
type Options struct {
	// Static namespaces need no labelled Project and are never removed.
	Static     []string
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Watcher follows the Projects of one garden. It is safe for concurrent use.
type Watcher struct {
	informer cache.SharedIndexInformer
	listed   *garden.SyncWaiter
	handled  cache.ResourceEventHandlerRegistration
	logger   *slog.Logger
	metrics  *metrics
	static   []string

	// mutex also orders the events: each is queued for all subscribers while it is held.
	mutex sync.RWMutex
	// claims counts, per namespace, the Projects and static entries that name it.
	claims      map[string]int
	subscribers []*subscriber
	// deliver starts a subscriber. It is nil except while Run runs.
	deliver func(*subscriber)
}

// New builds a Watcher, which holds only the static namespaces until it runs.
func New(client *garden.Client, options Options) (*Watcher, error) {
	if err := garden.CheckNamespaces(options.Static); err != nil {
		return nil, err
	}
	w := &Watcher{informer: client.ProjectInformer(), logger: cmp.Or(options.Logger, slog.Default()), claims: map[string]int{}, static: slices.Clone(options.Static)}
	var err error
	if w.metrics, err = newMetrics(options.Registerer); err != nil {
		return nil, fmt.Errorf("register the project watch's metrics: %w", err)
	}
	if w.listed, err = garden.NewSyncWaiter(w.informer, w.logger); err != nil {
		return nil, err
	}
	for _, namespace := range options.Static {
		w.move("", namespace)
	}

	// Taking the label off, and a delete that was missed, both arrive as a delete.
	namespaceOf := func(project any) string { return garden.ProjectOf(project).Namespace }
	w.handled, err = w.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(project any) { w.move("", namespaceOf(project)) },
		UpdateFunc: func(before, after any) { w.move(namespaceOf(before), namespaceOf(after)) },
		DeleteFunc: func(project any) { w.move(namespaceOf(project), "") },
	})
	return w, err
}

// Run watches and delivers events until ctx ends and every handler has returned. Call it once.
func (w *Watcher) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { w.informer.RunWithContext(ctx) })

	w.mutex.Lock()
	w.deliver = func(s *subscriber) { running.Go(func() { s.run(ctx) }) }
	for _, s := range w.subscribers {
		w.deliver(s)
	}
	w.mutex.Unlock()

	for ticks := time.Tick(resyncInterval); ; {
		select {
		case <-ticks:
			w.resync()
		case <-ctx.Done():
			w.mutex.Lock()
			w.deliver = nil
			w.mutex.Unlock()
			return
		}
	}
}

// WaitForSync returns nil once Snapshot and Contains reflect the garden's first
// list. Until then, a namespace that is absent may yet be ours. While that list
// fails, it returns the reason at once, and may be called again.
func (w *Watcher) WaitForSync(ctx context.Context) error {
	if err := w.listed.Wait(ctx); err != nil {
		return err
	}
	if w.handled.HasSynced() {
		return nil
	}
	select {
	case <-w.handled.HasSyncedChecker().Done():
		return nil
	case <-ctx.Done():
		return fmt.Errorf("read the first list of projects: %w", ctx.Err())
	}
}

// Projects returns those that are ours now, in no order. It fails while the garden cannot be followed.
func (w *Watcher) Projects(ctx context.Context) ([]garden.Project, error) {
	if err := w.listed.Current(ctx); err != nil {
		return nil, err
	}
	var projects []garden.Project
	for _, object := range w.informer.GetStore().List() {
		projects = append(projects, garden.ProjectOf(object))
	}
	return projects, nil
}

// Static returns the namespaces that were named outright.
func (w *Watcher) Static() []string { return slices.Clone(w.static) }

// Snapshot returns our namespaces, sorted, in a slice that is the caller's own.
func (w *Watcher) Snapshot() []string {
	w.mutex.RLock()
	defer w.mutex.RUnlock()
	return w.sorted()
}

// Contains reports whether a namespace is ours. It changes before the event is delivered.
func (w *Watcher) Contains(namespace string) bool {
	w.mutex.RLock()
	defer w.mutex.RUnlock()
	return w.claims[namespace] > 0
}

// Subscribe has handle called with Added for each namespace that is ours now,
// and then with every change, in order per namespace and one call at a time.
//
// An event for which handle fails is retried with backoff, and holds up only
// that subscriber's later events for that namespace. It is given up only for a
// later Removed, so that a failure can never keep a namespace from being released.
// The name labels logs and metrics.
func (w *Watcher) Subscribe(name string, handle func(context.Context, Event) error) {
	s := newSubscriber(name, handle, w.logger, w.metrics)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, namespace := range w.sorted() {
		s.enqueue(Event{Type: Added, Namespace: namespace})
	}
	w.subscribers = append(w.subscribers, s)
	if w.deliver != nil {
		w.deliver(s)
	}
}

// move shifts one claim. An empty name stands for no namespace.
func (w *Watcher) move(from, to string) {
	if from == to {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if from != "" {
		if w.claims[from]--; w.claims[from] == 0 {
			delete(w.claims, from)
			w.publish(Event{Type: Removed, Namespace: from})
		}
	}
	if to != "" {
		if w.claims[to]++; w.claims[to] == 1 {
			w.publish(Event{Type: Added, Namespace: to})
		}
	}
	w.metrics.namespaces.Set(float64(len(w.claims)))
}

func (w *Watcher) resync() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, namespace := range w.sorted() {
		w.publish(Event{Type: Resync, Namespace: namespace})
	}
}

func (w *Watcher) publish(event Event) {
	w.logger.Debug("garden namespace", "event", event.Type, "namespace", event.Namespace)
	w.metrics.events.WithLabelValues(string(event.Type)).Inc()
	for _, s := range w.subscribers {
		s.enqueue(event)
	}
}

func (w *Watcher) sorted() []string { return slices.Sorted(maps.Keys(w.claims)) }
