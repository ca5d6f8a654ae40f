package api

import (
	"net/http"
	"time"
)

// limitWrites drops a client that stops reading. It would otherwise hold its
// stream inside a send for good, where no context reaches.
func limitWrites(timeout time.Duration, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(limitedWriter{w, timeout}, r)
	})
}

type limitedWriter struct {
	http.ResponseWriter
	timeout time.Duration
}

func (w limitedWriter) Write(data []byte) (int, error) {
	defer w.limit()()
	return w.ResponseWriter.Write(data)
}

func (w limitedWriter) Flush() {
	defer w.limit()()
	_ = http.NewResponseController(w.ResponseWriter).Flush() // the next Write reports it
}

// limit sets the deadline and returns what lifts it: HTTP/2 would enforce it between writes too.
func (w limitedWriter) limit() (lift func()) {
	controller := http.NewResponseController(w.ResponseWriter)
	_ = controller.SetWriteDeadline(time.Now().Add(w.timeout)) // net/http's writers all support it
	return func() { _ = controller.SetWriteDeadline(time.Time{}) }
}
