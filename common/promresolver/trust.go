package promresolver

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"sync/atomic"
	"time"
)

// trust checks one endpoint's certificates. It remembers the last that passed, since each round meets the same one.
type trust struct{ last atomic.Pointer[verified] }

type verified struct {
	leaf [sha256.Size]byte
	// until is when the first certificate of its chain expires.
	until time.Time
}

// config accepts a certificate for host from its own roots, the extra ones or the system's. The first two may be nil.
// All calls on one trust must have the same arguments.
func (t *trust) config(host string, own func() *x509.CertPool, extra *x509.CertPool) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		// A server can do nothing with part of a query, so small first records would only add packets.
		DynamicRecordSizingDisabled: true,
		InsecureSkipVerify:          true, // only the built-in check, which takes one pool; VerifyConnection replaces it
		VerifyConnection: func(state tls.ConnectionState) error {
			leaf := state.PeerCertificates[0]
			passed := verified{leaf: sha256.Sum256(leaf.Raw), until: leaf.NotAfter}
			if last := t.last.Load(); last != nil && last.leaf == passed.leaf && time.Now().Before(last.until) {
				return nil
			}
			chain, err := verify(state.PeerCertificates, host, own(), extra)
			if err != nil {
				return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
			}
			for _, certificate := range chain {
				if certificate.NotAfter.Before(passed.until) {
					passed.until = certificate.NotAfter
				}
			}
			t.last.Store(&passed)
			return nil
		},
	}
}

// verify asks the pools in turn, since a merged copy of the system's roots for each shoot would cost 126 MiB at 5,000 shoots.
func verify(presented []*x509.Certificate, host string, pools ...*x509.CertPool) ([]*x509.Certificate, error) {
	options := x509.VerifyOptions{DNSName: host, Intermediates: x509.NewCertPool()}
	for _, intermediate := range presented[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	for _, options.Roots = range pools {
		if options.Roots == nil {
			continue
		}
		if chains, err := presented[0].Verify(options); err == nil {
			return chains[0], nil
		}
	}
	options.Roots = nil // the system's
	chains, err := presented[0].Verify(options)
	if err != nil {
		return nil, err
	}
	return chains[0], nil
}
