package promresolver

import (
	"context"
	"crypto/x509"
	"log/slog"
	"net"
	"net/netip"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/config"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// Options configures a Resolver. The zero value works.
type Options struct {
	// ByShootUID makes a Shoot's own UID the id that Resolve takes, in place of Fundament's
	// label. Use it on a plain Gardener. To read only some namespaces, pass New a client from Within.
	ByShootUID bool
	// AllowedHosts are the domains that a shoot's host must be in. If there are none, they
	// are the ingress domains of the garden's Seeds, which the client must be allowed to list and watch.
	// "example.com" admits itself and "p.example.com", but not "badexample.com".
	// An IP address admits only itself.
	AllowedHosts []string
	// ExtraRoots are trusted for every shoot, beside the system's roots and the shoot's own CA.
	ExtraRoots *x509.CertPool
	// Namespaces, if set, hides the Shoots in all other garden namespaces, so
	// that a stranger in a shared garden cannot claim a cluster id.
	Namespaces Namespaces
	// Shoots, if set, takes the place of the Resolver's own watch. The Resolver runs it.
	Shoots ShootWatch

	// Central, if set, sends all queries to one store.
	Central *Central

	// LookupIP and Dial replace the system's resolver and dialer. The guard
	// sits between them: Dial only ever gets an address that has passed it.
	LookupIP func(ctx context.Context, host string) ([]netip.Addr, error)
	Dial     func(ctx context.Context, network, address string) (net.Conn, error)

	// Logger defaults to slog.Default().
	Logger *slog.Logger
	// Registerer, if set, gets the cache's metrics.
	Registerer prometheus.Registerer
}

// ShootWatch is a garden.ShootWatch, whatever details it keeps.
type ShootWatch interface {
	Run(context.Context)
	Wait(context.Context) error
	Current(context.Context) error
	Shoots() []garden.Shoot
	IndexShoots(keyOf func(garden.Shoot) string) (find func(key string) []garden.Shoot)
	OnShootChange(func(before, after garden.Shoot))
}

// Namespaces says which garden namespaces count.
type Namespaces interface {
	// WaitForSync returns nil once Contains can be trusted.
	WaitForSync(ctx context.Context) error
	Contains(namespace string) bool
}

// Central describes a store that holds the series of all shoots. Its URL is the
// operator's, so it may be plain http and need not be in AllowedHosts.
type Central struct {
	URL string
	// ClusterLabel holds a shoot's technical id; "cluster" if empty.
	ClusterLabel string
	// HTTP has authentication and headers. Its follow_redirects is ignored.
	HTTP config.HTTPClientConfig
}
