package live

import (
	"context"
	"sync"

	"github.com/google/uuid"
)

// rangesPerCluster leaves most of a Prometheus's 20 query slots to its rules and to the collector.
const rangesPerCluster = 4

// turns limits the range queries that run on each cluster, whoever asks. The zero value is ready.
type turns struct {
	mutex  sync.Mutex
	queues map[uuid.UUID]*queue
}

type queue struct {
	running chan struct{}
	// members counts those who run or wait, so that the last can remove the queue.
	members int
}

// take calls work once the cluster has room for it, unless ctx ends first.
func (t *turns) take(ctx context.Context, cluster uuid.UUID, work func() error) error {
	q := t.join(cluster)
	defer t.leave(cluster, q)
	select {
	case q.running <- struct{}{}:
		defer func() { <-q.running }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turns) join(cluster uuid.UUID) *queue {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.queues == nil {
		t.queues = map[uuid.UUID]*queue{}
	}
	if t.queues[cluster] == nil {
		t.queues[cluster] = &queue{running: make(chan struct{}, rangesPerCluster)}
	}
	t.queues[cluster].members++
	return t.queues[cluster]
}

func (t *turns) leave(cluster uuid.UUID, q *queue) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if q.members--; q.members == 0 {
		delete(t.queues, cluster)
	}
}
