package probe

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/shootmetrics"
	"github.com/fleetview-dev/fleetview/internal/shoots"
)

// ShootWalker is the Walker to a shoot's Prometheus.
type ShootWalker struct{ Resolver *promresolver.Resolver }

// Walk implements Walker.
func (w ShootWalker) Walk(ctx context.Context, p Steps, cluster shoots.Cluster) (*shootmetrics.Inventory, bool) {
	target, err := w.Resolver.Resolve(ctx, cluster.ID)
	if err != nil {
		return nil, p.Fail("Shoot", err)
	}
	shoot := target.Shoot
	p.step(ok, "Shoot", "%s, Kubernetes %s, on seed %s", shoot, shoot.KubernetesVersion, shoot.Seed)
	if reason := shoots.WhyNotAsked(shoot); reason != nil {
		p.Note("Query", "none: %v", reason)
		return nil, true
	}
	if shoot.Workerless {
		p.Note("Query", "none: the shoot is workerless, so it has 0 nodes and 0 pods")
		return nil, true
	}

	endpoint, reached := p.endpoint(ctx, target)
	if !reached {
		return nil, false
	}
	found, err := shootmetrics.ReadInventory(ctx, target)
	if !p.request(endpoint, target.Central, shoots.FailureOf(target, err)) {
		return nil, false
	}
	if err != nil {
		return nil, p.Fail("Jobs", shoots.FailureOf(target, fmt.Errorf("%w; %s is %s", err, shootmetrics.JobTenantMetrics, found.Jobs.TenantMetrics)))
	}
	p.step(ok, "Jobs", "%s is %s; %s is %s", shootmetrics.JobKubeState, found.Jobs.KubeState, shootmetrics.JobTenantMetrics, found.Jobs.TenantMetrics)
	return &found, true
}

func (p Steps) endpoint(ctx context.Context, target promresolver.Target) (promresolver.Endpoint, bool) {
	endpoint, err := target.Endpoint(ctx)
	err = shoots.FailureOf(target, err)
	refused := promresolver.KindOf(err) == promresolver.KindRefusedURL || errors.Is(err, promresolver.ErrSeedsUnreadable)
	switch {
	case err != nil && !refused:
		return endpoint, p.Fail("Secret", err)
	case target.Central:
		p.Note("Secret", "not needed: the central store is asked for %s", target.Matcher)
	default:
		p.step(ok, "Secret", "%s%s has a URL and credentials", target.Shoot, garden.MonitoringSuffix)
	}
	if refused {
		return endpoint, p.Fail("URL", err)
	}
	return endpoint, true
}

// request tells from the one request's outcome how far it got. It reports whether Prometheus answered.
func (p Steps) request(endpoint promresolver.Endpoint, central bool, err error) bool {
	kind := promresolver.KindOf(err)
	switch kind {
	case promresolver.KindGarden, promresolver.KindNoMonitoring, promresolver.KindNoShoot:
		return p.Fail("Secret", fmt.Errorf("reading it again after a failed request: %w", err))
	case promresolver.KindRefusedURL:
		return p.Fail("URL", err)
	}
	p.step(ok, "URL", "%s", endpoint.URL)

	switch {
	case kind == promresolver.KindUnreachable, kind == promresolver.KindTimeout:
		return p.Fail("Request", err)
	case kind == promresolver.KindTLS:
		return p.Fail("TLS", err)
	case strings.HasPrefix(endpoint.URL, "http:"):
		p.Note("TLS", "none: the URL is plain http")
	case central:
		p.step(ok, "TLS", "trusted by PROMETHEUS_HTTP_CONFIG, PROMETHEUS_CA_FILE or the system's roots")
	case endpoint.HasShootCA:
		p.step(ok, "TLS", "trusted by the shoot's CA, PROMETHEUS_CA_FILE or the system's roots")
	default:
		p.step(ok, "TLS", "trusted by PROMETHEUS_CA_FILE or the system's roots; there is no shoot CA")
	}

	switch kind {
	case promresolver.KindUnauthorized:
		return p.Fail("Auth", err)
	case promresolver.KindBadResponse:
		return p.Fail("Answer", err)
	}
	p.step(ok, "Auth", "accepted")
	return true
}
