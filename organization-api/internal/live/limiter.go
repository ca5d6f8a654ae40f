package live

import (
	"context"
	"sync"

	"github.com/google/uuid"
)

// rangesPerCluster leaves most of a Prometheus's 20 query slots to its rules and to the collector.
const rangesPerCluster = 4

// limiter bounds the range queries that run on each cluster, whoever asks. The zero value is ready.
type limiter struct {
	mutex  sync.Mutex
	queues map[uuid.UUID]*queue
}

type queue struct {
	running chan struct{}
	// members counts those who run or wait, so that the last can remove the queue.
	members int
}

// take calls work once the cluster has room for it, unless ctx ends first.
func (l *limiter) take(ctx context.Context, cluster uuid.UUID, work func() error) error {
	q := l.join(cluster)
	defer l.leave(cluster, q)
	select {
	case q.running <- struct{}{}:
		defer func() { <-q.running }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *limiter) join(cluster uuid.UUID) *queue {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.queues == nil {
		l.queues = map[uuid.UUID]*queue{}
	}
	if l.queues[cluster] == nil {
		l.queues[cluster] = &queue{running: make(chan struct{}, rangesPerCluster)}
	}
	l.queues[cluster].members++
	return l.queues[cluster]
}

func (l *limiter) leave(cluster uuid.UUID, q *queue) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if q.members--; q.members == 0 {
		delete(l.queues, cluster)
	}
}
