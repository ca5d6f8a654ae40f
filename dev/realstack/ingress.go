//go:build e2e

package realstack

import (
	"crypto/rand"
	"crypto/tls"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/crypto/bcrypt"
	"k8s.io/client-go/util/cert"

	"github.com/fleetview-dev/fleetview/dev/realstack/bytecount"
)

const ingressUser = "admin"

// ingress guards Prometheus as Gardener's does: HTTPS under a CA of the shoot's
// own, basic auth, and no way to the targets or the management paths.
type ingress struct {
	server   *httptest.Server
	ca       []byte
	password string
	hash     []byte
	hashing  atomic.Bool

	requests, bodyBytes atomic.Int64
}

// Served returns how many requests the ingress has passed to Prometheus, and the bytes of their answers' bodies as sent.
func (m *Monitoring) Served() (requests, bodyBytes int64) {
	return m.ingress.requests.Load(), m.ingress.bodyBytes.Load()
}

// CheckWithBcrypt makes the ingress check each request's password as Gardener's does: against a hash of cost 10, with no cache.
func (m *Monitoring) CheckWithBcrypt(on bool) { m.ingress.hashing.Store(on) }

func (i *ingress) accepts(password string) bool {
	if i.hashing.Load() {
		return bcrypt.CompareHashAndPassword(i.hash, []byte(password)) == nil
	}
	return password == i.password
}

func startIngress(prometheusAddr string) (*ingress, error) {
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, err
	}
	_, ca := pem.Decode(chain) // the chain is the leaf, then its CA
	i := &ingress{ca: ca, password: rand.Text()}
	i.hash, err = bcrypt.GenerateFromPassword([]byte(i.password), bcrypt.DefaultCost)
	if err != nil {
		return nil, err
	}

	prometheus := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: prometheusAddr})
	prometheus.ModifyResponse = func(response *http.Response) error {
		i.requests.Add(1)
		response.Body = bytecount.Body(response.Body, &i.bodyBytes)
		return nil
	}
	i.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		under := func(prefix string) bool { return strings.HasPrefix(r.URL.Path, prefix) }
		switch {
		case slices.ContainsFunc([]string{"/-/", "/api/v1/targets"}, under):
			w.WriteHeader(http.StatusForbidden)
		case user != ingressUser || !i.accepts(password):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			prometheus.ServeHTTP(w, r)
		}
	}))
	i.server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	i.server.StartTLS()
	return i, nil
}
