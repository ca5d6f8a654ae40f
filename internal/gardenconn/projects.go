package gardenconn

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

	"github.com/fleetview-dev/fleetview/common/garden"
)

const resyncInterval = 10 * time.Minute

// ProjectOptions configure NewProjects. Each is optional.
type ProjectOptions struct {
	// Static namespaces need no labelled Project and are never removed.
	Static     []string
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Projects knows which garden namespaces are ours: that of each Project that its client follows, and any that are
// named outright. While the garden is out of reach, it keeps the last known set. It is safe for concurrent use.
type Projects struct {
	watch   *garden.Watch[Project]
	handled <-chan struct{}
	logger  *slog.Logger
	metrics *projectMetrics
	static  []string

	// mutex also orders the events: each is queued for all subscribers while it is held.
	mutex sync.RWMutex
	// claims counts, per namespace, the Projects and static entries that name it.
	claims      map[string]int
	subscribers []*subscriber
	// deliver starts a subscriber. It is nil except while Run runs.
	deliver func(*subscriber)
}

// NewProjects builds a Projects, which holds only the static namespaces until it runs.
func NewProjects(client *garden.Client, options ProjectOptions) (*Projects, error) {
	if err := garden.CheckNamespaces(options.Static); err != nil {
		return nil, err
	}
	metrics, err := newProjectMetrics(options.Registerer)
	if err != nil {
		return nil, fmt.Errorf("register the project watch's metrics: %w", err)
	}
	logger := cmp.Or(options.Logger, slog.Default())
	p := &Projects{
		watch:   garden.Projects(client, readProject).Watch(logger),
		logger:  logger,
		metrics: metrics,
		static:  slices.Clone(options.Static),
		claims:  map[string]int{},
	}
	for _, namespace := range options.Static {
		p.move("", namespace)
	}
	// Taking the label off, and a delete that was missed, both arrive as a delete.
	p.handled = p.watch.OnChange(func(before, after Project) { p.move(before.Namespace, after.Namespace) })
	return p, nil
}

// Run watches and delivers events until ctx ends and every handler has returned. Call it once.
func (p *Projects) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { p.watch.Run(ctx) })

	p.mutex.Lock()
	p.deliver = func(s *subscriber) { running.Go(func() { s.run(ctx) }) }
	for _, s := range p.subscribers {
		p.deliver(s)
	}
	p.mutex.Unlock()

	for ticks := time.Tick(resyncInterval); ; {
		select {
		case <-ticks:
			p.resync()
		case <-ctx.Done():
			p.mutex.Lock()
			p.deliver = nil
			p.mutex.Unlock()
			return
		}
	}
}

// WaitForSync returns nil once Snapshot and Contains reflect the garden's first
// list. Until then, a namespace that is absent may yet be ours. While that list
// fails, it returns the reason at once, and may be called again.
func (p *Projects) WaitForSync(ctx context.Context) error {
	if err := p.watch.Wait(ctx); err != nil {
		return err
	}
	select {
	case <-p.handled:
		return nil // also if ctx has ended
	default:
	}
	select {
	case <-p.handled:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("read the first list of projects: %w", ctx.Err())
	}
}

// All returns those that are ours now, in no order. It fails while the garden cannot be followed.
func (p *Projects) All(ctx context.Context) ([]Project, error) {
	if err := p.watch.Current(ctx); err != nil {
		return nil, err
	}
	return p.watch.All(), nil
}

// Static returns the namespaces that were named outright.
func (p *Projects) Static() []string { return slices.Clone(p.static) }

// Snapshot returns our namespaces, sorted, in a slice that is the caller's own.
func (p *Projects) Snapshot() []string {
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	return p.sorted()
}

// Contains reports whether a namespace is ours. It changes before the event is delivered.
func (p *Projects) Contains(namespace string) bool {
	p.mutex.RLock()
	defer p.mutex.RUnlock()
	return p.claims[namespace] > 0
}

// Subscribe has handle called with Added for each namespace that is ours now,
// and then with every change, in order per namespace and one call at a time.
//
// An event for which handle fails is retried with backoff, and holds up only
// that subscriber's later events for that namespace. It is given up only for a
// later Removed, so that a failure can never keep a namespace from being released.
// The name labels logs and metrics.
func (p *Projects) Subscribe(name string, handle func(context.Context, Event) error) {
	s := newSubscriber(name, handle, p.logger, p.metrics)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, namespace := range p.sorted() {
		s.enqueue(Event{Type: Added, Namespace: namespace})
	}
	p.subscribers = append(p.subscribers, s)
	if p.deliver != nil {
		p.deliver(s)
	}
}

// move shifts one claim. An empty name stands for no namespace.
func (p *Projects) move(from, to string) {
	if from == to {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if from != "" {
		p.claims[from]--
		if p.claims[from] == 0 {
			delete(p.claims, from)
			p.publish(Event{Type: Removed, Namespace: from})
		}
	}
	if to != "" {
		p.claims[to]++
		if p.claims[to] == 1 {
			p.publish(Event{Type: Added, Namespace: to})
		}
	}
	p.metrics.namespaces.Set(float64(len(p.claims)))
}

func (p *Projects) resync() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, namespace := range p.sorted() {
		p.publish(Event{Type: Resync, Namespace: namespace})
	}
}

func (p *Projects) publish(event Event) {
	p.logger.Debug("garden namespace", "event", event.Type, "namespace", event.Namespace)
	p.metrics.events.WithLabelValues(string(event.Type)).Inc()
	for _, s := range p.subscribers {
		s.enqueue(event)
	}
}

func (p *Projects) sorted() []string { return slices.Sorted(maps.Keys(p.claims)) }
