package server

import (
	"context"
	"net/http"

	"github.com/fleetview-dev/fleetview/platform-public-api/internal/overview"
)

type responseHeaderKey struct{}

// noStoreByDefault keeps every error out of caches, also those that the mux or
// Connect writes before our code runs. A handler lifts it with allowCaching.
func noStoreByDefault(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), responseHeaderKey{}, w.Header())))
	})
}

// allowCaching goes through the context because Connect can add a header to a response, but not replace one.
func allowCaching(ctx context.Context, answer *overview.Answer) {
	ctx.Value(responseHeaderKey{}).(http.Header).Set("Cache-Control", answer.CacheControl())
}
