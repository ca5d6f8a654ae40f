package promresolver_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
)

const seedDomain = "ingress.seed.example.io"

// No name here is ever resolved: DNS is a stand-in that knows none.
func TestByDefaultAURLMustLieInASeedsIngressDomain(t *testing.T) {
	t.Parallel()
	for host, admitted := range map[string]bool{
		"p-acme--web.ingress.seed.example.io":           true,
		"P.Ingress.Seed.Example.IO.:443":                true,
		"p.ingress.other.example.io":                    true,
		"seed.example.io":                               false,
		"evilingress.seed.example.io":                   false,
		"p.ingress.seed.example.io.evil.test":           false,
		"evil.test/p.ingress.seed.example.io":           false,
		"p.ingress.seed.example.İo":                     false,
		"[2001:db8::1%25.ingress.seed.example.io]:9090": false,
		".": false,
	} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			shoot := newShoot()
			shoot.SecretURL = "https://" + host
			l := landscape.New(t, shoot)
			l.SetIngressDomain(shoot.Seed, seedDomain)
			l.SetIngressDomain("other", "ingress.other.example.io")
			l.SetIngressDomain("without-ingress", "")
			var lookedUp atomic.Bool
			resolver := l.Resolver(t, promresolver.Options{
				LookupIP: func(context.Context, string) ([]netip.Addr, error) {
					lookedUp.Store(true)
					return nil, errors.New("no such host")
				},
				Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("not dialled") },
			})
			err := query(t.Context(), resolver, shoot)
			assert.Equal(t, admitted, lookedUp.Load())
			assert.Equal(t, !admitted, promresolver.KindOf(err) == promresolver.KindRefusedURL, err)
		})
	}
}

func TestTheAllowedHostsFollowTheSeeds(t *testing.T) {
	t.Parallel()
	before, after := newShoot(), newShoot()
	l := landscape.New(t, before, after)
	l.SetIngressDomain(before.Seed, seedDomain)
	resolver := l.Resolver(t, promresolver.Options{})
	err := query(t.Context(), resolver, before)
	assert.Equal(t, promresolver.KindRefusedURL, promresolver.KindOf(err), err)
	assert.Zero(t, before.Connections()+before.Queries(), "nothing is sent to loopback")

	l.SetIngressDomain("new", "127.0.0.1")
	eventuallyKind(t, resolver, after, "")

	l.RemoveSeed("new")
	eventuallyKind(t, resolver, after, promresolver.KindRefusedURL)
}

func TestTheLastSeedsAdmitButDoNotRefuse(t *testing.T) {
	t.Parallel()
	known, unread, onNewSeed := newShoot(), newShoot(), newShoot()
	l := landscape.New(t, known, unread, onNewSeed)
	l.Update(onNewSeed, func(s *landscape.Shoot) { s.SecretURL = strings.Replace(s.URL(), "127.0.0.1", "localhost", 1) })
	resolver := l.Resolver(t, promresolver.Options{})
	require.NoError(t, query(t.Context(), resolver, known))

	l.Garden.SetFault(landscape.GardenDown)
	require.NoError(t, query(t.Context(), resolver, known))

	l.Garden.SetFault(landscape.GardenOfFirstRelease)
	eventuallyKind(t, resolver, onNewSeed, promresolver.KindGarden)
	require.NoError(t, query(t.Context(), resolver, unread))
}

func TestWithoutTheSeedsOnlyListedHostsAreAsked(t *testing.T) {
	t.Parallel()
	shoot := newShoot()
	l := landscape.New(t, shoot)
	l.Garden.SetFault(landscape.GardenOfFirstRelease)

	err := query(t.Context(), l.Resolver(t, promresolver.Options{}), shoot)
	assert.Equal(t, promresolver.KindGarden, promresolver.KindOf(err))
	require.ErrorIs(t, err, promresolver.ErrSeedsUnreadable)
	assert.Regexp(t, "Seeds cannot be read.*PROMETHEUS_ALLOWED_HOSTS.*forbidden", err)
	assert.Zero(t, shoot.Queries())

	require.NoError(t, query(t.Context(), l.Resolver(t, promresolver.Options{AllowedHosts: []string{"127.0.0.1"}}), shoot))
}

func TestListedHostsReplaceTheSeeds(t *testing.T) {
	t.Parallel()
	shoot := newShoot()
	resolver := landscape.New(t, shoot).Resolver(t, promresolver.Options{AllowedHosts: []string{seedDomain}})
	assert.Equal(t, promresolver.KindRefusedURL, promresolver.KindOf(query(t.Context(), resolver, shoot)))
}
