// Package relay forwards TCP connections on loopback, so that a test can change or cut what an address leads to.
package relay

import (
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Relay is one address.
type Relay struct {
	// Address is its host and port.
	Address string

	mutex  sync.Mutex
	target string
	open   []net.Conn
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
	r.open = append(r.open, client, server)
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side may hang up
		_ = to.Close()
	}
	go pipe(client, server)
	go pipe(server, client)
}

// Point sends new connections to a target, as a change in DNS would. Those that are open stay.
func (r *Relay) Point(target string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.target = target
}

// Cut ends all connections, and refuses new ones until Point.
func (r *Relay) Cut() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, conn := range r.open {
		_ = conn.Close()
	}
	r.target, r.open = "", nil
}
