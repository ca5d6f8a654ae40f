// Package tcprelay forwards TCP connections on loopback, so that a test can change, cut or silence what an address leads to.
package tcprelay

import (
	"io"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Relay is one address.
type Relay struct {
	// Address is its host and port.
	Address string

	mutex  sync.Mutex
	target string
	open   []*link
}

// link is one client's connection with the target.
type link struct {
	client, server net.Conn
	// left is how many more bytes get through, in both directions together.
	left atomic.Int64
}

// New leads to a host and port until the test ends.
func New(t testing.TB, target string) *Relay {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &Relay{Address: listener.Addr().String(), target: target}
	t.Cleanup(func() {
		require.NoError(t, listener.Close())
		r.Cut()
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			r.forward(t, client)
		}
	}()
	return r
}

func (r *Relay) forward(t testing.TB, client net.Conn) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.target == "" {
		_ = client.Close()
		return
	}
	server, err := new(net.Dialer).DialContext(t.Context(), "tcp", r.target)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}
	l.left.Store(math.MaxInt64)
	r.open = append(r.open, l)
	go l.pipe(client, server)
	go l.pipe(server, client)
}

func (l *link) pipe(to, from net.Conn) {
	_, _ = io.Copy(metered{to, &l.left}, from) // either side may hang up
	if l.left.Load() > 0 {
		_ = to.Close()
	}
}

// metered drops what comes after its bytes are spent.
type metered struct {
	to   io.Writer
	left *atomic.Int64
}

func (m metered) Write(data []byte) (int, error) {
	size := int64(len(data))
	allowed := m.left.Add(-size) + size
	if allowed <= 0 {
		return len(data), nil
	}
	_, err := m.to.Write(data[:min(allowed, size)])
	return len(data), err
}

// Point sends new connections to a target, as a change in DNS would. Those that are open stay.
func (r *Relay) Point(target string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.target = target
}

// SilenceAfter lets each open connection carry so many more bytes, and then nothing, not even a hang-up. New ones work.
func (r *Relay) SilenceAfter(bytes int64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, l := range r.open {
		l.left.Store(min(bytes, l.left.Load()))
	}
}

// Cut ends all connections, and refuses new ones until Point.
func (r *Relay) Cut() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, l := range r.open {
		_ = l.client.Close()
		_ = l.server.Close()
	}
	r.target = ""
	r.open = nil
}
