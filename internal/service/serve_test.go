package service

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

func testProcess() *Process {
	return NewProcess("example", settings.Process{
		ListenAddr:      "127.0.0.1:0",
		ShutdownTimeout: settings.Duration{Duration: time.Minute},
	})
}

func TestHealthRoutes(t *testing.T) {
	routes := testProcess().routes(Parts{Ready: func(context.Context) error { return errors.New("db.internal is down") }})
	for path, want := range map[string]int{"/livez": 200, "/version": 200, "/readyz": 503, "/metrics": 404} {
		answer := httptest.NewRecorder()
		routes.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		assert.Equal(t, want, answer.Code, path)
		assert.NotContains(t, answer.Body.String(), "db.internal")
	}
}

func TestAFailingWorkerStopsTheProcess(t *testing.T) {
	broken := errors.New("broken")
	err := testProcess().Serve(t.Context(), Parts{Workers: []func(context.Context) error{
		func(context.Context) error { return broken },
	}})
	require.ErrorIs(t, err, broken)
}

func TestShutdownLetsARunningRequestFinish(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() {
		served <- testProcess().serveHTTP(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			stop()
			time.Sleep(50 * time.Millisecond) // lets the shutdown begin
			_, _ = io.WriteString(w, "finished")
		}))
	}()

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String(), nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, "finished", string(body))
	require.NoError(t, <-served)
}
