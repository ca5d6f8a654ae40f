package promresolver

import (
	"crypto/x509"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// maxConnectedShoots bounds the idle sockets: a round over 5,000 shoots would otherwise leave 5,000.
	maxConnectedShoots = 128
	idlePerShoot       = 2
	idleTimeout        = 45 * time.Second
	maxHeaderBytes     = 64 << 10
)

// connectionPool keeps a transport for each recently used endpoint. Endpoints
// never share one, because a connection is trusted on the word of one shoot's CA.
type connectionPool struct {
	guard      *guard
	extraRoots *x509.CertPool
	transports *lru.Cache[*endpoint, *http.Transport]
}

func newConnectionPool(guard *guard, extraRoots *x509.CertPool) *connectionPool {
	closeIdle := func(_ *endpoint, transport *http.Transport) { transport.CloseIdleConnections() }
	transports, _ := lru.NewWithEvict(maxConnectedShoots, closeIdle) // fails only for a size below 1
	return &connectionPool{guard: guard, extraRoots: extraRoots, transports: transports}
}

// use lends the endpoint's transport for one request.
func (p *connectionPool) use(e *endpoint) (transport *http.Transport, done func()) {
	transport, found := p.transports.Get(e)
	if !found {
		transport = &http.Transport{
			DialContext:            p.guard.dial,
			TLSClientConfig:        trusting(e.url.Hostname(), e.roots(), p.extraRoots),
			TLSHandshakeTimeout:    connectTimeout,
			MaxIdleConnsPerHost:    idlePerShoot,
			IdleConnTimeout:        idleTimeout,
			MaxResponseHeaderBytes: maxHeaderBytes,
		}
		if earlier, raced, _ := p.transports.PeekOrAdd(e, transport); raced {
			transport = earlier
		}
	}
	return transport, func() {
		if e.released.Load() {
			p.transports.Remove(e)
		}
		if kept, _ := p.transports.Peek(e); kept != transport { // evicted during the request
			transport.CloseIdleConnections()
		}
	}
}

func (p *connectionPool) release(e *endpoint) {
	e.released.Store(true)
	p.transports.Remove(e)
}
