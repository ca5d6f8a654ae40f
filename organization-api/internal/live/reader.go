package live

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

const (
	// ScopeTimeout bounds a whole scope. Clusters whose turn has not come by then are marked.
	ScopeTimeout = 25 * time.Second

	currentTimeout = 10 * time.Second
	// A week of a large cluster is tens of millions of samples.
	historyTimeout = 20 * time.Second
	// sideBySide is how many of a scope's clusters are asked at once.
	sideBySide = 32
	// shareFor lets streams share an answer although each keeps its own beat. Gardener scrapes once a minute.
	shareFor = 10 * time.Second
)

// Reader asks clusters side by side. It never fails: a cluster that does is marked, and logged.
type Reader struct {
	source shoots.Reader
	logger *slog.Logger
	ranges limiter

	mutex  sync.Mutex
	shared map[uuid.UUID]*sharedReading
}

// sharedReading is one request for a cluster's current numbers, running or recently answered.
type sharedReading struct {
	done   chan struct{}
	result Current
}

// NewReader returns a Reader of the source.
func NewReader(source shoots.Reader, logger *slog.Logger) *Reader {
	return &Reader{source: source, logger: logger, shared: map[uuid.UUID]*sharedReading{}}
}

// Current returns the current numbers of each of the scope's clusters, in their
// order. All who view a cluster, or a project on it, share one request.
func (r *Reader) Current(ctx context.Context, scope Scope) []Current {
	return each(ctx, scope.Clusters, func(ctx context.Context, cluster Cluster) Current {
		if !cluster.Ready {
			return Current{Cluster: cluster, Obstacle: NotReady}
		}
		if ctx.Err() == nil {
			reading := r.share(ctx, cluster)
			select {
			case <-reading.done:
				result := reading.result
				result.Cluster = cluster
				return result
			case <-ctx.Done():
			}
		}
		return Current{Cluster: cluster, Obstacle: r.obstacle(ctx, cluster, ctx.Err())}
	})
}

func (r *Reader) share(ctx context.Context, cluster Cluster) *sharedReading {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if reading := r.shared[cluster.ID]; reading != nil {
		return reading
	}
	reading := &sharedReading{done: make(chan struct{})}
	r.shared[cluster.ID] = reading
	forget := func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		delete(r.shared, cluster.ID)
	}

	go func() {
		defer close(reading.done)
		// Others may be waiting too, so the request outlives the viewer who started it.
		detached := context.WithoutCancel(ctx)
		limited, cancel := context.WithTimeout(detached, currentTimeout)
		defer cancel()
		asked := time.Now()
		usage, err := r.source.Usage(limited, cluster.Cluster)
		if err != nil {
			reading.result.Obstacle = r.obstacle(detached, cluster, err)
			forget()
			return
		}
		reading.result = Current{Usage: usage, Observed: asked}
		time.AfterFunc(shareFor, forget)
	}()
	return reading
}

// History returns the past of each of the scope's clusters, or of its project, in the clusters' order.
func (r *Reader) History(ctx context.Context, scope Scope, over shootmetrics.Range) []History {
	return each(ctx, scope.Clusters, func(ctx context.Context, cluster Cluster) History {
		if !cluster.Ready {
			return History{Cluster: cluster, Obstacle: NotReady}
		}
		if scope.Project != nil && scope.Project.Ambiguous {
			return History{Cluster: cluster, Obstacle: Ambiguous}
		}
		limited, cancel := context.WithTimeout(ctx, historyTimeout)
		defer cancel()
		var moments []shootmetrics.Moment
		err := r.ranges.take(limited, cluster.ID, func() (err error) {
			moments, err = r.source.History(limited, cluster.Cluster, fleet.OrZero(scope.Project).Names, over)
			return err
		})
		if err != nil {
			return History{Cluster: cluster, Obstacle: r.obstacle(ctx, cluster, err)}
		}
		return History{Cluster: cluster, Moments: moments}
	})
}

// obstacle is where an error stops: its text may quote a URL or an upstream body.
func (r *Reader) obstacle(ctx context.Context, cluster Cluster, err error) Obstacle {
	switch {
	case errors.Is(err, shoots.ErrHibernated):
		return Hibernated
	case errors.Is(err, shoots.ErrNotMonitored):
		return NotMonitored
	}
	if viewerLeft := errors.Is(ctx.Err(), context.Canceled); !viewerLeft {
		r.logger.WarnContext(ctx, "a cluster's metrics are unavailable", "cluster_id", cluster.ID, "kind", promresolver.KindOf(err), "error", err, "advice", shoots.Advice(err))
	}
	return Unreachable
}

func each[T any](ctx context.Context, clusters []Cluster, ask func(context.Context, Cluster) T) []T {
	ctx, cancel := context.WithTimeout(ctx, ScopeTimeout)
	defer cancel()
	results := make([]T, len(clusters))
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for i, cluster := range clusters {
		group.Go(func() error {
			results[i] = ask(ctx, cluster)
			return nil
		})
	}
	_ = group.Wait() // failures are in the results
	return results
}
