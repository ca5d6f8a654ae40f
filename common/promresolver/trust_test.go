package promresolver

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type issued struct {
	*x509.Certificate
	key ed25519.PrivateKey
}

// issue makes a CA if there is no parent.
func issue(t *testing.T, name string, lifetime time.Duration, parent *issued) *issued {
	public, key, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, NotAfter: time.Now().Add(lifetime), IsCA: parent == nil, BasicConstraintsValid: true,
	}
	if parent == nil {
		parent = &issued{template, key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent.Certificate, public, parent.key)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	return &issued{certificate, key}
}

func TestACertificateIsGoodOnlyForItsHostAndWhileItsChainIsValid(t *testing.T) {
	const host = "prometheus.example"
	for name, lifetimes := range map[string]struct{ ca, leaf time.Duration }{
		"the leaf expires first": {ca: 3 * time.Hour, leaf: time.Hour},
		"the CA expires first":   {ca: time.Hour, leaf: 3 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ca, roots := issue(t, "ca", lifetimes.ca, nil), x509.NewCertPool()
				roots.AddCert(ca.Certificate)
				config := trusting(host, roots, nil)
				check := func(leaf *issued) error {
					return config.VerifyConnection(tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf.Certificate}})
				}
				good := issue(t, host, lifetimes.leaf, ca)

				assert.NoError(t, check(good))
				assert.Error(t, check(issue(t, host, time.Hour, issue(t, "ca", time.Hour, nil))), "another CA's")
				assert.Error(t, check(issue(t, "other.example", time.Hour, ca)), "another host's")
				time.Sleep(2 * time.Hour)
				assert.Error(t, check(good))
			})
		})
	}
}
