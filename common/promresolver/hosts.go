package promresolver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/utils/ptr"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// ErrSeedsUnreadable is in the error, of KindGarden, for a URL that could not be compared with the Seeds' ingress domains.
var ErrSeedsUnreadable = errors.New("the garden's Seeds cannot be read, so their ingress domains are unknown " +
	"(allow us to list and watch Seeds, or name the domains in PROMETHEUS_ALLOWED_HOSTS)")

// hostRule decides which hosts a shoot's URL may name.
type hostRule interface {
	// run keeps the rule up to date until ctx ends.
	run(ctx context.Context)
	// admit returns nil, or an *Error.
	admit(ctx context.Context, host string) error
}

func newHostRule(client *garden.Client, options Options) (hostRule, error) {
	// A central store is the operator's choice, so no shoot's URL is ever read.
	if len(options.AllowedHosts) == 0 && options.Central == nil {
		return newSeedDomains(client), nil
	}
	var listed listedDomains
	for _, entry := range options.AllowedHosts {
		if err := CheckAllowedHost(entry); err != nil {
			return nil, fmt.Errorf("allowed host %q: %w", entry, err)
		}
		listed = append(listed, normalizeHost(entry))
	}
	return listed, nil
}

// listedDomains are those of Options.AllowedHosts.
type listedDomains []string

func (listedDomains) run(context.Context) {}

func (l listedDomains) admit(_ context.Context, host string) error {
	if !inDomains(host, func(domain string) bool { return slices.Contains(l, domain) }) {
		return failure(KindRefusedURL, "%q is outside the allowed hosts", host)
	}
	return nil
}

// seedDomains are the ingress domains of the garden's Seeds, which only its operators can set.
type seedDomains struct {
	*garden.Watch[string]
	withDomain func(string) []string
}

func newSeedDomains(client *garden.Client) seedDomains {
	domainOf := func(seed *gardener.Seed) string { return ptr.Deref(seed.Spec.Ingress, gardener.Ingress{}).Domain }
	// A failure shows in each query that it stops, and matters to nothing else.
	watch := garden.Seeds(client, domainOf).Watch(slog.New(slog.DiscardHandler))
	return seedDomains{Watch: watch, withDomain: watch.Index(func(domain string) string { return domain })}
}

func (s seedDomains) run(ctx context.Context) { s.Run(ctx) }

// admit lets the last list admit a host while the garden is away. Only a current one may refuse, since the Seed may be new.
func (s seedDomains) admit(ctx context.Context, host string) error {
	if inDomains(host, s.has) {
		return nil
	}
	if err := s.Current(ctx); err != nil {
		return failure(KindGarden, "%w: %w", ErrSeedsUnreadable, err)
	}
	if !inDomains(host, s.has) {
		return failure(KindRefusedURL, "%q is in the ingress domain of no Seed", host)
	}
	return nil
}

func (s seedDomains) has(domain string) bool { return len(s.withDomain(domain)) > 0 }

// domainName is ASCII only: in lower case, some other letters look like these, while DNS gets another name.
var domainName = regexp.MustCompile(`^\.?[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*\.?$`)

// CheckAllowedHost reports whether an entry of Options.AllowedHosts is a domain or an IP address.
func CheckAllowedHost(entry string) error {
	if host := normalizeHost(entry); !domainName.MatchString(host) && !isIP(host) {
		return errors.New("not a bare domain or IP address, without scheme, port or wildcard")
	}
	return nil
}

// inDomains reports whether a host is an allowed domain, or lies in one. An IP address has no parts that count alone.
func inDomains(host string, allowed func(domain string) bool) bool {
	name := normalizeHost(host)
	if isIP(host) {
		return allowed(name)
	}
	if !domainName.MatchString(host) {
		return false
	}
	for name != "" && !isIP(name) {
		if allowed(name) {
			return true
		}
		_, name, _ = strings.Cut(name, ".")
	}
	return false
}

func normalizeHost(host string) string { return strings.Trim(strings.ToLower(host), ".") }
