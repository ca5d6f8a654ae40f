package gardenconn

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/util/workqueue"
)

// EventType says what happened to a namespace.
type EventType string

const (
	// Added means that the namespace has become ours.
	Added EventType = "added"
	// Removed means that it no longer is, so all that is kept for it must be released.
	Removed EventType = "removed"
	// Resync comes every ten minutes for each namespace that is still ours.
	Resync EventType = "resync"
)

// Event is one step in the life of a namespace.
type Event struct {
	Type      EventType
	Namespace string
}

const (
	firstRetry   = 100 * time.Millisecond
	slowestRetry = 30 * time.Second
)

// subscriber queues namespaces and keeps their events beside the queue, because
// a work queue merges equal items and would let a later event pass a retry.
type subscriber struct {
	handle   func(context.Context, Event) error
	logger   *slog.Logger
	failures prometheus.Counter
	backlog  prometheus.Gauge

	mutex   sync.Mutex
	pending map[string][]EventType
	// queue is nil until run, since a work queue starts goroutines of its own.
	queue workqueue.TypedRateLimitingInterface[string]
}

func newSubscriber(name string, handle func(context.Context, Event) error, logger *slog.Logger, m *projectMetrics) *subscriber {
	return &subscriber{
		handle:   handle,
		logger:   logger.With("subscriber", name),
		failures: m.failures.WithLabelValues(name),
		backlog:  m.backlog.WithLabelValues(name),
		pending:  map[string][]EventType{},
	}
}

func (s *subscriber) enqueue(event Event) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	waiting := s.pending[event.Namespace]
	if event.Type == Resync && len(waiting) > 0 {
		return // says nothing that the waiting events do not, and would pile up behind a failure
	}
	s.pending[event.Namespace] = append(waiting, event.Type)
	s.backlog.Inc()
	if s.queue != nil {
		s.queue.Add(event.Namespace)
	}
}

func (s *subscriber) run(ctx context.Context) {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstRetry, slowestRetry))
	defer queue.ShutDown()
	context.AfterFunc(ctx, queue.ShutDown)
	s.mutex.Lock()
	s.queue = queue
	for namespace := range s.pending {
		queue.Add(namespace)
	}
	s.mutex.Unlock()

	for {
		namespace, closed := queue.Get()
		if closed || ctx.Err() != nil {
			return
		}
		if event, found := s.oldest(namespace); found {
			err := s.handle(ctx, event)
			if err != nil && ctx.Err() == nil {
				s.failures.Inc()
				s.logger.Warn("handling a garden namespace failed", "event", event.Type, "namespace", namespace, "error", err)
			}
			s.settle(event, err == nil)
		}
		queue.Done(namespace)
	}
}

func (s *subscriber) oldest(namespace string) (Event, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if waiting := s.pending[namespace]; len(waiting) > 0 {
		return Event{Type: waiting[0], Namespace: namespace}, true
	}
	return Event{}, false
}

// settle schedules what follows an attempt at a namespace's oldest event.
func (s *subscriber) settle(event Event, succeeded bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	later := s.pending[event.Namespace][1:]
	if superseded := event.Type != Removed && slices.Contains(later, Removed); !succeeded && !superseded {
		s.queue.AddRateLimited(event.Namespace)
		return
	}
	s.backlog.Dec()
	s.queue.Forget(event.Namespace)
	if len(later) == 0 {
		delete(s.pending, event.Namespace)
		return
	}
	s.pending[event.Namespace] = later
	s.queue.Add(event.Namespace)
}
