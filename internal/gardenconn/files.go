package gardenconn

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/prometheus/common/config"
)

// loadRoots takes all of a file's certificates or none. AppendCertsFromPEM would skip those that it cannot read.
func loadRoots(path string) (*x509.CertPool, error) {
	bundle, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	read := 0
	for block, rest := pem.Decode(bytes.TrimPrefix(bundle, []byte("\ufeff"))); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); block.Type == "CERTIFICATE" && err == nil {
			roots.AddCert(certificate)
			read++
		}
	}
	switch marked := max(bytes.Count(bundle, []byte("BEGIN CERTIFICATE-")), bytes.Count(bundle, []byte("END CERTIFICATE-"))); {
	case marked == 0:
		return nil, fmt.Errorf("%s holds no certificate", path)
	case read < marked:
		return nil, fmt.Errorf("only %d of the %d certificates in %s can be read: look for one that is indented or cut off", read, marked, path)
	}
	return roots, nil
}

// quotedValue is how the YAML parser cites a value, which in this file may be a secret.
var quotedValue = regexp.MustCompile("`[^`]*`")

func loadHTTPConfig(path string) (config.HTTPClientConfig, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return config.HTTPClientConfig{}, err
	}
	loaded, err := config.LoadHTTPConfig(string(text))
	if err != nil {
		return config.HTTPClientConfig{}, errors.New(quotedValue.ReplaceAllString(err.Error(), "value"))
	}
	loaded.SetDirectory(filepath.Dir(path))
	if file := loaded.TLSConfig.CAFile; file != "" {
		_, err = loadRoots(file)
	}
	return *loaded, err
}
