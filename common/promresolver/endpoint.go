package promresolver

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// maxKeptBytes bounds what a project member can make us keep for one shoot.
// A real password is 32 bytes, and a bundle of two CAs 3 kB.
const maxKeptBytes = 16 << 10

// endpoint is one reading of a shoot's URL, credentials and CA.
type endpoint struct {
	url                *url.URL
	username, password string
	shootCA            *x509.CertPool // nil if the shoot has none
	released           atomic.Bool
}

func (e *endpoint) basicAuth() string {
	return base64.StdEncoding.EncodeToString([]byte(e.username + ":" + e.password))
}

// redact hides the password in a server's answer that echoes it.
func (e *endpoint) redact(text string, _ *http.Response) string {
	return strings.NewReplacer(e.basicAuth(), "[redacted]", e.password, "[redacted]").Replace(text)
}

type endpointSource struct {
	garden *garden.Client
	guard  *guard
}

func (s *endpointSource) read(ctx context.Context, shoot garden.Shoot) (*endpoint, error) {
	monitoring, err := s.garden.Monitoring(ctx, shoot)
	if errors.Is(err, garden.ErrNoMonitoring) {
		return nil, &Error{Kind: KindNoMonitoring, Err: err}
	}
	if err != nil {
		return nil, &Error{Kind: KindGarden, Err: err}
	}
	if len(monitoring.URL)+len(monitoring.Username)+len(monitoring.Password) > maxKeptBytes {
		return nil, failure(KindNoMonitoring, "the monitoring secret of %s holds over %d bytes", shoot, maxKeptBytes)
	}
	address, err := s.guard.checkURL(monitoring.URL)
	if err != nil {
		return nil, err
	}

	bundle, err := s.garden.CA(ctx, shoot)
	if err != nil {
		return nil, &Error{Kind: KindGarden, Err: err}
	}
	found := &endpoint{url: address, username: monitoring.Username, password: monitoring.Password}
	if pool := x509.NewCertPool(); pool.AppendCertsFromPEM(bundle[:min(len(bundle), maxKeptBytes)]) {
		found.shootCA = pool
	}
	return found, nil
}
