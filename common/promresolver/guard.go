package promresolver

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// connectTimeout bounds the dial and the TLS handshake each. net/http carries
// on with both after the request that wanted the connection has given up.
const connectTimeout = 10 * time.Second

// guard decides where a request may go.
type guard struct {
	hosts    hostRule
	lookupIP func(context.Context, string) ([]netip.Addr, error)
	dialIP   func(context.Context, string, string) (net.Conn, error)
}

func newGuard(client *garden.Client, options Options) (*guard, error) {
	hosts, err := newHostRule(client, options)
	if err != nil {
		return nil, err
	}
	g := &guard{hosts: hosts, lookupIP: options.LookupIP, dialIP: options.Dial}
	if g.lookupIP == nil {
		g.lookupIP = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if g.dialIP == nil {
		g.dialIP = new(net.Dialer).DialContext
	}
	return g, nil
}

// checkURL never quotes the whole URL, which may hold a password.
func (g *guard) checkURL(ctx context.Context, raw string) (*url.URL, error) {
	address, err := url.Parse(raw)
	if err != nil || address.Hostname() == "" {
		return nil, failure(KindRefusedURL, "the monitoring secret's URL is not an absolute URL")
	}
	host := normalizeHost(address.Hostname())
	switch {
	case address.User != nil:
		return nil, failure(KindRefusedURL, "the URL for %q has user info", host)
	case address.Scheme != "https":
		return nil, failure(KindRefusedURL, "the URL for %q is not https", host)
	}
	if ip, err := netip.ParseAddr(host); err == nil && forbidden(ip) {
		return nil, failure(KindRefusedURL, "%s is a link-local or metadata address", ip)
	}
	if err := g.hosts.admit(ctx, address.Hostname()); err != nil {
		return nil, err
	}
	return &url.URL{Scheme: address.Scheme, Host: address.Host, Path: strings.TrimRight(address.Path, "/")}, nil
}

// dial connects to the very addresses that it checked, so DNS cannot change its answer in between.
func (g *guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ips, err := g.addresses(ctx, host)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(ips, forbidden); i >= 0 {
		return nil, failure(KindRefusedURL, "%q resolves to %s, a link-local or metadata address", host, ips[i])
	}

	err = fmt.Errorf("%q has no address", host)
	for i, ip := range ips {
		// One silent address must leave time for the others.
		deadline, _ := ctx.Deadline()
		attempt, cancel := context.WithTimeout(ctx, time.Until(deadline)/time.Duration(len(ips)-i))
		var conn net.Conn
		conn, err = g.dialIP(attempt, network, net.JoinHostPort(ip.Unmap().String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (g *guard) addresses(ctx context.Context, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip}, nil
	}
	return g.lookupIP(ctx, host)
}

// These reach a cloud's metadata service without being link-local themselves.
var metadataRoutes = []netip.Prefix{
	netip.MustParsePrefix("64:ff9b::a9fe:0/112"), // 169.254.0.0/16 through NAT64
	netip.MustParsePrefix("fd00:ec2::254/128"),
}

func forbidden(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	return ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() ||
		slices.ContainsFunc(metadataRoutes, func(route netip.Prefix) bool { return route.Contains(ip) })
}

func isIP(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}
