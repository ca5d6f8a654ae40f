package garden_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/fleetview-dev/fleetview/common/garden"
)

func idToken(expires time.Time) string {
	claims := fmt.Appendf(nil, `{"exp":%d}`, expires.Unix())
	return "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".c2lnbmVk"
}

// oidcKubeconfig has an expired token for a garden that is its own issuer, and admits only the token that it renews.
func oidcKubeconfig(t *testing.T, renewed string) string {
	mux := http.NewServeMux()
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	answer := func(w http.ResponseWriter, fields map[string]string) {
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(t, json.NewEncoder(w).Encode(fields))
	}
	mux.HandleFunc("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, map[string]string{"token_endpoint": server.URL + "/token"})
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "refresh", r.FormValue("refresh_token"))
		answer(w, map[string]string{"access_token": "unused", "id_token": renewed})
	})
	mux.HandleFunc("GET /apis/core.gardener.cloud/v1beta1/shoots", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer "+renewed, r.Header.Get("Authorization"))
		answer(w, map[string]string{"kind": "ShootList"})
	})

	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	provider := &api.AuthProviderConfig{Name: "oidc", Config: map[string]string{
		"idp-issuer-url":                 server.URL,
		"idp-certificate-authority-data": base64.StdEncoding.EncodeToString(ca),
		"client-id":                      "kubectl",
		"id-token":                       idToken(time.Now().Add(-time.Hour)),
		"refresh-token":                  "refresh",
	}}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"garden": {Server: server.URL, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*api.AuthInfo{"user": {AuthProvider: provider}},
		Contexts:       map[string]*api.Context{"garden": {Cluster: "garden", AuthInfo: "user"}},
		CurrentContext: "garden",
	}, path))
	return path
}

func TestAKubeconfigWithTheProviderOIDCRenewsItsToken(t *testing.T) {
	for name, writable := range map[string]bool{"writable": true, "read-only": false} {
		t.Run(name, func(t *testing.T) {
			renewed := idToken(time.Now().Add(time.Hour))
			path := oidcKubeconfig(t, renewed)
			if !writable {
				// A file's mode would not stop root, but client-go's lock file does.
				require.NoError(t, os.WriteFile(path+".lock", nil, 0o600))
			}
			config, err := garden.LoadConfig(path)
			require.NoError(t, err)
			client, err := garden.NewClient(config)
			require.NoError(t, err)
			require.NoError(t, client.Ping(t.Context()))

			saved, err := clientcmd.LoadFromFile(path)
			require.NoError(t, err)
			assert.Equal(t, writable, saved.AuthInfos["user"].AuthProvider.Config["id-token"] == renewed)
		})
	}
}
