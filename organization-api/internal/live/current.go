package live

import (
	"context"
	"errors"
	"time"

	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
)

// shareFor lets streams share an answer although each keeps its own beat. Gardener scrapes once a minute.
const shareFor = 10 * time.Second

// Current is one cluster's current numbers. With a Reason, all of them are unknown.
// Viewers share the Usage, so it must not be changed.
type Current struct {
	Cluster  Cluster
	Usage    shootmetrics.Usage
	Observed time.Time
	Reason   Reason
	// Abridged means that Usage has only its totals, because there was no room for its nodes and namespaces.
	Abridged bool
	// Namespaces is how many Usage has.
	Namespaces int
}

func (c *Current) abridge() {
	c.Abridged = true
	c.Namespaces = 0
	c.Usage.Nodes = nil
	c.Usage.Pods.ByNamespace = nil
	c.Usage.Namespaces = shootmetrics.NamespaceUsage{}
}

// reading is one request for a cluster's current numbers, running or recently answered.
type reading struct {
	// forMany means that a view of several clusters began it.
	forMany bool
	done    chan struct{}
	result  Current
}

var errNotAwaited = errors.New("the viewer waits no longer")

// CurrentWithin is Current for a viewer who will ask again. Clusters that have not answered in time are Pending.
func (r *Reader) CurrentWithin(ctx context.Context, scope Scope, wait time.Duration) []Current {
	ctx, cancel := context.WithTimeoutCause(ctx, wait, errNotAwaited)
	defer cancel()
	return r.Current(ctx, scope)
}

// Current returns the current numbers of each of the scope's clusters, in their
// order. All who view a cluster, or a project on it, share one request.
func (r *Reader) Current(ctx context.Context, scope Scope) []Current {
	ctx, cancel := context.WithTimeout(ctx, ScopeTimeout)
	defer cancel()
	readings := r.begin(ctx, scope)
	currents := make([]Current, len(scope.Clusters))
	room := namespacesPerAnswer
	for i, cluster := range scope.Clusters {
		currents[i] = r.await(ctx, cluster, readings[i])
		// An organization's view may have found no room for what this cluster's own view has room for.
		if len(scope.Clusters) == 1 && currents[i].Abridged && readings[i].forMany {
			r.forget(cluster, readings[i])
			currents[i] = r.await(ctx, cluster, r.begin(ctx, scope)[i])
		}
		if currents[i].Namespaces > room {
			currents[i].abridge()
		}
		room -= currents[i].Namespaces
	}
	return currents
}

// begin returns each cluster's reading, or nil if it is not ready or its turn has not come.
func (r *Reader) begin(ctx context.Context, scope Scope) []*reading {
	readings := make([]*reading, len(scope.Clusters))
	var missing []int
	r.mutex.Lock()
	for i, cluster := range scope.Clusters {
		readings[i] = r.readings[cluster.ID]
		if readings[i] == nil && cluster.Ready {
			missing = append(missing, i)
		}
	}
	r.mutex.Unlock()

	r.currents.each(ctx, scope, missing, func(i int, done func(bool)) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		cluster := scope.Clusters[i]
		readings[i] = r.readings[cluster.ID]
		if readings[i] != nil { // another viewer's turn came first
			done(false)
			return
		}
		started := &reading{forMany: len(scope.Clusters) > 1, done: make(chan struct{})}
		readings[i] = started
		r.readings[cluster.ID] = started
		// Others may be waiting too, so the request outlives the viewer who started it.
		go func() { done(r.read(context.WithoutCancel(ctx), scope, cluster, started)) }()
	})
	return readings
}

func (r *Reader) read(ctx context.Context, scope Scope, cluster Cluster, into *reading) (answered bool) {
	defer close(into.done)
	limited, cancel := context.WithTimeout(ctx, currentTimeout)
	defer cancel()
	asked := time.Now()
	usage, err := r.source.Usage(limited, cluster.Cluster)
	if err != nil {
		into.result.Reason = r.reasonFor(ctx, cluster, err)
		r.forget(cluster, into)
		return false
	}

	names := usage.NamespaceNames()
	kept := r.keptForOne
	if into.forMany {
		kept = r.keptForMany
	}
	into.result = Current{Usage: usage, Observed: asked, Namespaces: len(names)}
	if release, room := kept.TryTake(scope.Organization, bytesOf(usage, names)); room {
		time.AfterFunc(shareFor+ScopeTimeout, release) // the last viewer to join may wait that long for other clusters
	} else {
		into.result.abridge()
	}
	time.AfterFunc(shareFor, func() { r.forget(cluster, into) })
	return true
}

// bytesOf estimates the memory of the nodes and the namespaces.
func bytesOf(usage shootmetrics.Usage, namespaces []string) (bytes int64) {
	const (
		perNamespace = 360
		perNode      = 120
	)
	for _, name := range namespaces {
		bytes += int64(perNamespace + len(name))
	}
	for _, node := range usage.Nodes {
		bytes += int64(perNode + len(node.Name))
	}
	return bytes
}

func (r *Reader) forget(cluster Cluster, ended *reading) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.readings[cluster.ID] == ended {
		delete(r.readings, cluster.ID)
	}
}

func (r *Reader) await(ctx context.Context, cluster Cluster, pending *reading) Current {
	if !cluster.Ready {
		return Current{Cluster: cluster, Reason: NotReady}
	}
	if pending == nil || !closesWithin(ctx, pending.done) {
		return Current{Cluster: cluster, Reason: r.reasonFor(ctx, cluster, ctx.Err())}
	}
	current := pending.result
	current.Cluster = cluster
	return current
}

// closesWithin waits for done. If ctx has ended as well, done still counts.
func closesWithin(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
	case <-ctx.Done():
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}
