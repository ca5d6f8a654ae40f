package promresolver_test

import (
	"context"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/common/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/dev/landscape"
)

func TestFaultsMapToKinds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault    landscape.Fault
		kind     promresolver.Kind
		requests int64
	}{
		"closed connection":   {landscape.Unreachable, promresolver.KindUnreachable, 0},
		"another shoot's CA":  {landscape.ForeignCA, promresolver.KindTLS, 0},
		"401, retried once":   {landscape.WrongPassword, promresolver.KindUnauthorized, 2},
		"403, with no GET":    {landscape.Forbidden, promresolver.KindUnreachable, 1},
		"429":                 {landscape.Throttled, promresolver.KindUnreachable, 1},
		"503":                 {landscape.Unavailable, promresolver.KindUnreachable, 1},
		"binary error body":   {landscape.BinaryError, promresolver.KindUnreachable, 1},
		"404":                 {landscape.NotFound, promresolver.KindBadResponse, 1},
		"unfollowed redirect": {landscape.Redirect, promresolver.KindBadResponse, 1},
		"HTML":                {landscape.HTML, promresolver.KindBadResponse, 1},
		"endless body":        {landscape.EndlessBody, promresolver.KindBadResponse, 1},
		"compressed and huge": {landscape.GzipBomb, promresolver.KindBadResponse, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			neighbour, shoot := newShoot(), newShoot()
			shoot.Fault = c.fault
			resolver := landscape.New(t, neighbour, shoot).Resolver(t, promresolver.Options{})
			require.NoError(t, query(t.Context(), resolver, neighbour), "so the resolver knows the neighbour's CA")

			err := query(t.Context(), resolver, shoot)
			require.Equal(t, c.kind, promresolver.KindOf(err), err)
			assert.Equal(t, c.requests, shoot.Queries())
			_, password, _ := shoot.Credentials()
			assert.NotContains(t, err.Error(), password)
			assert.NotRegexp(t, `Basic \w`, err.Error())
			if c.fault == landscape.EndlessBody || c.fault == landscape.GzipBomb {
				assert.ErrorContains(t, err, "more than 16 MiB")
			}
		})
	}
}

func TestAHangEndsWithTheCallersDeadline(t *testing.T) {
	t.Parallel()
	shoot := newShoot()
	l := landscape.New(t, shoot)
	resolver := l.Resolver(t, promresolver.Options{})
	require.NoError(t, query(t.Context(), resolver, shoot))
	l.Update(shoot, func(s *landscape.Shoot) { s.Fault = landscape.Hang })

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	assert.Equal(t, promresolver.KindTimeout, promresolver.KindOf(query(ctx, resolver, shoot)))
	assert.EqualValues(t, 2, l.Garden.Reads(), "a slow shoot is no reason to read its secret again")
}

// No address here is ever contacted: the dialer is a stand-in, and so is DNS.
func TestGuard(t *testing.T) {
	t.Parallel()
	const public = "192.0.2.1"
	dns := map[string][]string{
		"local.example.com":  {"169.254.169.254"},
		"mixed.example.com":  {public, "fe80::1"},
		"mapped.example.com": {"::ffff:169.254.0.1"},
		"nat64.example.com":  {"64:ff9b::a9fe:a9fe"},
	}
	for url, admitted := range map[string]bool{
		"https://example.com":                  true,
		"https://P.Example.COM.:8443/prefix/":  true,
		"https://" + public:                    true,
		"http://p.example.com":                 false,
		"p.example.com":                        false,
		"https://user:hunter2@p.example.com":   false,
		"https://user:hunter2@p.example.com:x": false,
		"https://badexample.com":               false,
		"https://example.com.evil.test":        false,
		"https://evil.test/.example.com":       false,
		"https://[2001:db8::1%25.example.com]": false,
		"https://1." + public:                  false,
		"https://169.254.169.254":              false,
		"https://local.example.com":            false,
		"https://mixed.example.com":            false,
		"https://mapped.example.com":           false,
		"https://nat64.example.com":            false,
	} {
		t.Run(url, func(t *testing.T) {
			t.Parallel()
			shoot := newShoot()
			shoot.SecretURL = url
			var dials atomic.Int32
			resolver := landscape.New(t, shoot).Resolver(t, promresolver.Options{
				AllowedHosts: []string{"example.com", public, "169.254.169.254"},
				LookupIP: func(_ context.Context, host string) ([]netip.Addr, error) {
					addresses := []netip.Addr{netip.MustParseAddr(public)}
					for _, address := range dns[host] {
						addresses = append(addresses, netip.MustParseAddr(address))
					}
					return addresses, nil
				},
				Dial: func(_ context.Context, _, address string) (net.Conn, error) {
					dials.Add(1)
					assert.True(t, strings.HasPrefix(address, public+":"), "dials the checked address, not %s", address)
					return nil, errors.New("not dialled")
				},
			})
			err := query(t.Context(), resolver, shoot)
			assert.Equal(t, admitted, dials.Load() > 0)
			assert.Equal(t, !admitted, promresolver.KindOf(err) == promresolver.KindRefusedURL, err)
			assert.NotContains(t, err.Error(), "hunter2")
		})
	}
}

func TestTheCertificateMustNameTheHost(t *testing.T) {
	t.Parallel()
	for host, want := range map[string]promresolver.Kind{landscape.ShootHost: "", "other.shoots.test": promresolver.KindTLS} {
		shoot := newShoot()
		l := landscape.New(t, shoot)
		l.Update(shoot, func(s *landscape.Shoot) { s.SecretURL = strings.Replace(s.URL(), "127.0.0.1", host, 1) })
		resolver := l.Resolver(t, promresolver.Options{AllowedHosts: []string{"shoots.test"}, LookupIP: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		}})
		assert.Equal(t, want, promresolver.KindOf(query(t.Context(), resolver, shoot)), host)
	}
}

func TestWithoutAShootCAExtraRootsDecide(t *testing.T) {
	t.Parallel()
	shoot := newShoot()
	shoot.NoCA = true
	l := landscape.New(t, shoot)
	assert.Equal(t, promresolver.KindTLS, promresolver.KindOf(query(t.Context(), l.Resolver(t, promresolver.Options{}), shoot)))

	_, _, wildcardCA := shoot.Credentials()
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(wildcardCA))
	require.NoError(t, query(t.Context(), l.Resolver(t, promresolver.Options{ExtraRoots: roots}), shoot))
}

func TestCentralStore(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	store := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		assert.Equal(t, "/prometheus/api/v1/query", r.URL.Path)
		assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
		assert.Equal(t, "platform", r.Header.Get("X-Scope-OrgID"))
		http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
	}))
	defer store.Close()
	roots := x509.NewCertPool()
	roots.AddCert(store.Certificate())
	client, err := config.LoadHTTPConfig("authorization: {credentials: token}\nhttp_headers: {X-Scope-OrgID: {values: [platform]}}\nfollow_redirects: true")
	require.NoError(t, err)

	shoot := newShoot()
	l := landscape.New(t, shoot)
	resolver := l.Resolver(t, promresolver.Options{
		ExtraRoots: roots, Central: &promresolver.Central{URL: store.URL + "/prometheus/", ClusterLabel: "shoot", HTTP: *client},
	})
	target, err := resolver.Resolve(t.Context(), uuid.MustParse(shoot.ClusterID))
	require.NoError(t, err)
	assert.Equal(t, `shoot="`+shoot.TechnicalID()+`"`, target.Matcher)
	require.ErrorContains(t, query(t.Context(), resolver, shoot), "redirect")
	assert.EqualValues(t, 1, requests.Load())
	assert.Zero(t, l.Garden.Reads())
}

func TestACentralStoresErrorsQuoteOnlyItsOwnMessage(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		`{"status": "error", "error": "too many series", "echo": "Bearer hunter2"}`:                   `"too many series"`,
		`<h1>Bad request</h1> Authorization: Bearer hunter2`:                                          `400 Bad Request: ""`,
		`no org id in Bearer hunter2`:                                                                 `"no org id in [redacted] [redacted]"`,
		`{"error": "error when executing query=` + strings.Repeat("x", 20<<10) + `: too long query"}`: `xx: too long query"`,
	} {
		store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusBadRequest) }))
		t.Cleanup(store.Close)
		shoot := newShoot()
		central := &promresolver.Central{URL: store.URL, HTTP: config.HTTPClientConfig{Authorization: &config.Authorization{Type: "Bearer", Credentials: "hunter2"}}}
		err := query(t.Context(), landscape.New(t, shoot).Resolver(t, promresolver.Options{Central: central}), shoot)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
