package landscape

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Stalling is another way to the garden, on which watches can stay open and say nothing, while lists work.
type Stalling struct {
	// Kubeconfig is the path of a file for GARDENER_KUBECONFIG.
	Kubeconfig string
	// Stalled holds the events back while it is set.
	Stalled atomic.Bool
}

// Stalling opens that way for the length of a test.
func (l *Landscape) Stalling(t testing.TB) *Stalling {
	t.Helper()
	garden, err := url.Parse(l.gardenURL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(garden)
	s := &Stalling{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("watch") == "true" {
			w = heldBack{w, r, s}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	require.NoError(t, writeKubeconfig(s.Kubeconfig, server.URL))
	return s
}

type heldBack struct {
	http.ResponseWriter
	request *http.Request
	by      *Stalling
}

func (h heldBack) Write(events []byte) (int, error) {
	for h.by.Stalled.Load() {
		select {
		case <-h.request.Context().Done():
			return 0, h.request.Context().Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
	return h.ResponseWriter.Write(events)
}

// Unwrap lets the proxy flush.
func (h heldBack) Unwrap() http.ResponseWriter { return h.ResponseWriter }
