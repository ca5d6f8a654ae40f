// Package probe walks through one cluster's collection, explains each step, and stores nothing.
package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/text"
	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/common/shootmetrics"
)

// Probe is one walk's setup.
type Probe struct {
	// Resolver is nil in mock mode.
	Resolver *promresolver.Resolver
	Output   io.Writer
}

// Run prints the steps up to the first that fails, and reports whether none did.
func (p Probe) Run(ctx context.Context, cluster inventory.Cluster) bool {
	if p.Resolver == nil {
		p.step(note, "Shoot", "not looked for: PROMETHEUS_URL=mock invents the numbers")
		p.mapping(cluster, inventory.Invent(cluster))
		return true
	}

	target, err := p.Resolver.Resolve(ctx, cluster.ID)
	if err != nil {
		return p.fail("Shoot", err)
	}
	shoot := target.Shoot
	p.step(ok, "Shoot", "%s, Kubernetes %s, on seed %s", shoot, shoot.KubernetesVersion, shoot.Seed)
	switch {
	case shoot.Hibernated:
		p.step(note, "Query", "none: the shoot is hibernated, so its Prometheus is not running")
		return true
	case shoot.Workerless:
		p.step(note, "Query", "none: the shoot is workerless, so it has 0 nodes and 0 pods")
		return true
	case shoot.Testing:
		p.step(note, "Shoot", "its purpose is `testing`, for which Gardener runs no Prometheus")
	}

	endpoint, reached := p.endpoint(ctx, target)
	if !reached {
		return false
	}
	found, err := shootmetrics.ReadInventory(ctx, target)
	if !p.request(endpoint, err) {
		return false
	}
	jobs := fmt.Sprintf("%s is %s; %s is %s", shootmetrics.JobKubeState, found.Jobs.KubeState, shootmetrics.JobTenantMetrics, found.Jobs.TenantMetrics)
	if err != nil {
		return p.fail("Jobs", &promresolver.Error{Kind: promresolver.KindOf(err), Err: errors.New(jobs)})
	}
	p.step(ok, "Jobs", "%s", jobs)
	p.mapping(cluster, found)
	return true
}

func (p Probe) endpoint(ctx context.Context, target promresolver.Target) (promresolver.Endpoint, bool) {
	endpoint, err := target.Endpoint(ctx)
	refused := promresolver.KindOf(err) == promresolver.KindRefusedURL
	switch {
	case err != nil && !refused:
		return endpoint, p.fail("Secret", err)
	case target.Matcher != "":
		p.step(note, "Secret", "not needed: the central store is asked for %s", target.Matcher)
	default:
		p.step(ok, "Secret", "%s%s has a URL and credentials", target.Shoot, garden.MonitoringSuffix)
	}
	if refused {
		return endpoint, p.fail("URL", err)
	}
	return endpoint, true
}

// request tells from the one request's outcome how far it got. It reports whether Prometheus answered.
func (p Probe) request(endpoint promresolver.Endpoint, err error) bool {
	kind := promresolver.KindOf(err)
	switch kind {
	case promresolver.KindGarden, promresolver.KindNoMonitoring, promresolver.KindNoShoot:
		return p.fail("Secret", fmt.Errorf("reading it again after a failed request: %w", err))
	case promresolver.KindRefusedURL:
		return p.fail("URL", err)
	}
	p.step(ok, "URL", "%s", endpoint.URL)

	switch {
	case kind == promresolver.KindUnreachable, kind == promresolver.KindTimeout:
		return p.fail("Request", err)
	case kind == promresolver.KindTLS:
		return p.fail("TLS", err)
	case strings.HasPrefix(endpoint.URL, "http:"):
		p.step(note, "TLS", "none: the URL is plain http")
	case endpoint.HasShootCA:
		p.step(ok, "TLS", "trusted by the shoot's CA, PROMETHEUS_CA_FILE or the system's roots")
	default:
		p.step(ok, "TLS", "trusted by PROMETHEUS_CA_FILE or the system's roots; there is no shoot CA")
	}

	switch kind {
	case promresolver.KindUnauthorized:
		return p.fail("Auth", err)
	case promresolver.KindBadResponse:
		return p.fail("Answer", err)
	}
	p.step(ok, "Auth", "accepted")
	return true
}

type verdict string

const (
	ok     verdict = "ok"
	note   verdict = "note"
	failed verdict = "FAIL"
)

func (p Probe) step(v verdict, name, format string, args ...any) {
	fmt.Fprintf(p.Output, "%-4s  %-10s  %s\n", v, name, text.Line(fmt.Sprintf(format, args...), 600))
}

// detail continues the step above.
func (p Probe) detail(format string, args ...any) { p.step("", "", format, args...) }

func (p Probe) fail(name string, err error) bool {
	kind := promresolver.KindOf(err)
	p.step(failed, name, "%s: %v", kind, err)
	p.detail("What to do: %s", inventory.Advice[kind])
	return false
}
