package promresolver

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	readTimeout = 15 * time.Second
	// Good credentials last one to two times this, so that a fleet's do not expire together.
	lifetime = 4 * time.Hour
	// rereadSpacing keeps a shoot that stays broken from hammering the garden.
	rereadSpacing = 10 * time.Second
	absenceMemory = 10 * time.Second
	// gardenFailureMemory is shorter: a 403 may mean that access is about to arrive.
	gardenFailureMemory = time.Second
)

// credentials caches one Shoot's endpoint, or the reason why it has none.
type credentials struct {
	shoot   types.NamespacedName
	read    func(context.Context, types.NamespacedName) (*endpoint, error)
	release func(*endpoint)
	metrics *metrics

	mutex      sync.Mutex
	current    *endpoint
	absence    error // why current is nil
	expires    time.Time
	lastReread time.Time
	reading    *sharedRead
	dropped    bool
}

// sharedRead is one read from the garden, with all the callers that wait for it.
type sharedRead struct {
	done     chan struct{}
	endpoint *endpoint
	err      error
}

func newCredentials(shoot types.NamespacedName, read func(context.Context, types.NamespacedName) (*endpoint, error), release func(*endpoint), m *metrics) *credentials {
	return &credentials{shoot: shoot, read: read, release: release, metrics: m}
}

// get returns the endpoint, and asks the garden only if nothing is cached.
func (c *credentials) get(ctx context.Context) (*endpoint, error) {
	c.mutex.Lock()
	expired := !c.dropped && !time.Now().Before(c.expires)
	if expired && c.current == nil {
		read := c.startRead("first")
		c.mutex.Unlock()
		return read.wait(ctx)
	}
	defer c.mutex.Unlock()
	if expired {
		c.startRead("expired") // in the background: a slow garden must not delay a working shoot
	}
	c.metrics.hits.Inc()
	return c.current, c.absence
}

// renew reads the endpoint again after it failed. It returns nil, nil if the last re-read was too recent.
func (c *credentials) renew(ctx context.Context, failed *endpoint) (*endpoint, error) {
	c.mutex.Lock()
	if c.current != failed { // another caller has renewed it
		defer c.mutex.Unlock()
		return c.current, c.absence
	}
	if c.reading == nil {
		if time.Since(c.lastReread) < rereadSpacing {
			c.mutex.Unlock()
			return nil, nil
		}
		c.lastReread = time.Now()
	}
	read := c.startRead("rejected")
	c.mutex.Unlock()
	return read.wait(ctx)
}

// startRead needs the mutex. The read outlives the caller that started it.
func (c *credentials) startRead(reason string) *sharedRead {
	if c.reading != nil {
		return c.reading
	}
	read := &sharedRead{done: make(chan struct{})}
	c.reading = read
	c.metrics.reads.WithLabelValues(reason).Inc()
	go func() {
		defer close(read.done)
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		defer cancel()
		read.endpoint, read.err = c.keep(c.read(ctx, c.shoot))
	}()
	return read
}

func (c *credentials) keep(fresh *endpoint, err error) (*endpoint, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.reading = nil
	switch {
	case c.dropped:
		return nil, c.absence
	case err == nil:
		if c.current != nil {
			fresh.follow(c.current)
		}
		c.replace(fresh, nil, lifetime+rand.N(lifetime))
	case KindOf(err) != KindGarden:
		c.replace(nil, err, absenceMemory)
	case c.current == nil:
		c.replace(nil, err, gardenFailureMemory)
	default: // a garden that is away is no reason to give up credentials that may work
		if retry := time.Now().Add(rereadSpacing); c.expires.Before(retry) {
			c.expires = retry
		}
	}
	return fresh, err
}

func (c *credentials) replace(next *endpoint, absence error, validFor time.Duration) {
	if c.current != nil {
		c.release(c.current)
	}
	c.current = next
	c.absence = absence
	c.expires = time.Now().Add(validFor)
}

func (c *credentials) drop() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.dropped = true
	c.replace(nil, failure(KindNoShoot, "Shoot %s is gone, or no longer ours", c.shoot), 0)
}

func (r *sharedRead) wait(ctx context.Context) (*endpoint, error) {
	select {
	case <-r.done:
		return r.endpoint, r.err
	case <-ctx.Done():
		return nil, failure(KindGarden, "the garden did not hand over the credentials in time: %w", ctx.Err())
	}
}
