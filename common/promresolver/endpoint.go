package promresolver

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetview-dev/fleetview/common/garden"
)

// maxKeptBytes bounds what a project member can make us keep for one shoot.
// A real password is 32 bytes, and a bundle of two CAs 3 kB.
const maxKeptBytes = 16 << 10

// endpoint is one reading of a shoot's URL, credentials and CA.
type endpoint struct {
	url *url.URL
	login
	// previous is the login before a rotation. The ingress gets the new one only after the shoot's workers have rolled.
	previous atomic.Pointer[login]
	// shootCA is PEM, and empty if the shoot has none. Parsed it would be five times the size.
	shootCA  string
	released atomic.Bool
}

// follow keeps the login that last worked at the same URL, if this one is another.
func (e *endpoint) follow(before *endpoint) {
	if previous := *cmp.Or(before.previous.Load(), &before.login); previous != e.login && *before.url == *e.url {
		e.previous.Store(&previous)
	}
}

type login struct{ username, password string }

func (l login) basicAuth() string {
	return base64.StdEncoding.EncodeToString([]byte(l.username + ":" + l.password))
}

// redact hides both passwords in a server's answer that echoes one.
func (e *endpoint) redact(text string, answer *http.Response) string {
	var sent login
	sent.username, sent.password, _ = answer.Request.BasicAuth()
	for _, l := range []login{sent, e.login} {
		text = strings.NewReplacer(l.basicAuth(), "[redacted]", l.password, "[redacted]").Replace(text)
	}
	return text
}

type endpointSource struct {
	garden *garden.Client
	guard  *guard
}

func (s *endpointSource) read(ctx context.Context, name types.NamespacedName) (*endpoint, error) {
	shoot := garden.Shoot{Namespace: name.Namespace, Name: name.Name}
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
	address, err := s.guard.checkURL(ctx, monitoring.URL)
	if err != nil {
		return nil, err
	}

	bundle, err := s.garden.CA(ctx, shoot)
	if err != nil {
		return nil, &Error{Kind: KindGarden, Err: err}
	}
	found := &endpoint{url: address, login: login{monitoring.Username, monitoring.Password}}
	found.shootCA = string(bundle[:min(len(bundle), maxKeptBytes)])
	if found.roots() == nil {
		found.shootCA = ""
	}
	return found, nil
}

// roots returns nil if the shoot has no CA.
func (e *endpoint) roots() *x509.CertPool {
	if pool := x509.NewCertPool(); pool.AppendCertsFromPEM([]byte(e.shootCA)) {
		return pool
	}
	return nil
}
