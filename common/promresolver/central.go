package promresolver

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// centralStore reaches the one store that holds every shoot's series.
type centralStore struct {
	url       *url.URL
	label     string
	transport http.RoundTripper
}

func newCentralStore(central Central, guard *guard, extraRoots *x509.CertPool) (*centralStore, error) {
	address, err := url.Parse(strings.TrimRight(central.URL, "/"))
	if err != nil || address.Hostname() == "" || address.User != nil || address.RawQuery != "" ||
		(address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("the central store needs an http or https URL without user info or query")
	}
	label := cmp.Or(central.ClusterLabel, "cluster")
	if !model.LegacyValidation.IsValidLabelName(label) {
		return nil, fmt.Errorf("the cluster label %q is not a valid label name", label)
	}

	withExtraRoots := func(ctx context.Context, settings *config.TLSConfig, options ...config.TLSConfigOption) (*tls.Config, error) {
		configured, err := config.NewTLSConfigWithContext(ctx, settings, options...)
		if err == nil && extraRoots != nil && !configured.InsecureSkipVerify {
			own := trusting(cmp.Or(configured.ServerName, address.Hostname()), configured.RootCAs, extraRoots)
			configured.InsecureSkipVerify = own.InsecureSkipVerify
			configured.VerifyConnection = own.VerifyConnection
		}
		return configured, err
	}
	transport, err := config.NewRoundTripperFromConfig(central.HTTP, "promresolver",
		config.WithDialContextFunc(guard.dial), config.WithNewTLSConfigFunc(withExtraRoots), config.WithIdleConnTimeout(idleTimeout))
	if err != nil {
		return nil, fmt.Errorf("set up the central store's client: %w", err)
	}
	return &centralStore{url: address, label: label, transport: transport}, nil
}

func (s *centralStore) forShoot(shoot garden.Shoot) (matcher string, _ connection) {
	if shoot.TechnicalID == "" {
		// A matcher for "" would select every series that has no such label.
		return "", unavailable{failure(KindNoMonitoring, "Shoot %s has no technical id yet", shoot)}
	}
	return s.label + "=" + strconv.Quote(shoot.TechnicalID), s
}

func (s *centralStore) send(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	request, err := addressed(ctx, request, s.url)
	if err != nil {
		return nil, nil, err
	}
	return exchange(s.transport, request, withoutHeaders)
}

// withoutHeaders hides all that the request's headers held, since we cannot know which
// of them are secret. It keeps nothing of a proxy's page, which may echo them in any form.
func withoutHeaders(text string, answer *http.Response) string {
	if strings.HasPrefix(strings.TrimSpace(text), "<") {
		return ""
	}
	_, password, _ := answer.Request.BasicAuth()
	secrets := []string{password}
	for _, values := range answer.Request.Header {
		secrets = append(secrets, strings.Fields(strings.Join(values, " "))...)
	}
	// The longest go first, because one may hold another. The shortest would only garble the text.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) > 3 {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}

func (s *centralStore) describe(context.Context) (Endpoint, error) {
	return Endpoint{URL: s.url.String()}, nil
}

func (s *centralStore) close() { (&http.Client{Transport: s.transport}).CloseIdleConnections() }

// unavailable fails every request for the same reason.
type unavailable struct{ reason error }

func (u unavailable) send(context.Context, *http.Request) (*http.Response, []byte, error) {
	return nil, nil, u.reason
}

func (u unavailable) describe(context.Context) (Endpoint, error) { return Endpoint{}, u.reason }
