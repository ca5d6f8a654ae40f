package api

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAClientThatStopsReadingIsDroppedButAQuietStreamIsNot(t *testing.T) {
	t.Parallel()
	const timeout = 2 * time.Second
	for _, http2 := range []bool{false, true} {
		afterPause, afterStall := make(chan error, 1), make(chan error, 1)
		server := httptest.NewUnstartedServer(limitWrites(timeout, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.(http.Flusher).Flush()
			time.Sleep(timeout + time.Second)
			push := make([]byte, 16<<10)
			_, err := w.Write(push)
			for afterPause <- err; err == nil; {
				_, err = w.Write(push)
			}
			afterStall <- err
		})))
		server.EnableHTTP2 = http2
		server.StartTLS()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		require.NoError(t, err)
		response, err := server.Client().Do(request)
		require.NoError(t, err)

		assert.NoError(t, <-afterPause)
		assert.ErrorIs(t, <-afterStall, os.ErrDeadlineExceeded)
		assert.NoError(t, response.Body.Close())
		server.Close()
	}
}
