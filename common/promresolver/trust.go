package promresolver

import (
	"crypto/tls"
	"crypto/x509"
)

// trusting accepts a certificate for host from its own roots, the extra ones or the system's. The first two may be nil.
func trusting(host string, own, extra *x509.CertPool) *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: true, // only the built-in check, which takes one pool; VerifyConnection replaces it
		VerifyConnection: func(state tls.ConnectionState) error {
			if err := verify(state.PeerCertificates, host, own, extra); err != nil {
				return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
			}
			return nil
		},
	}
}

// verify asks the pools in turn, since a merged copy of the system's roots for each shoot would cost 126 MiB at 5,000 shoots.
func verify(presented []*x509.Certificate, host string, pools ...*x509.CertPool) error {
	options := x509.VerifyOptions{DNSName: host, Intermediates: x509.NewCertPool()}
	for _, intermediate := range presented[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	for _, pool := range pools {
		if pool == nil {
			continue
		}
		options.Roots = pool
		if _, err := presented[0].Verify(options); err == nil {
			return nil
		}
	}
	options.Roots = nil // the system's
	_, err := presented[0].Verify(options)
	return err
}
