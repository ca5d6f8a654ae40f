// Package server serves the overview as a Connect API and as a page.
package server

import (
	"log/slog"
	"net/http"

	"github.com/klauspost/compress/gzhttp"

	"github.com/fleetview-dev/fleetview/internal/rpcserver"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/overview"
	"github.com/fleetview-dev/fleetview/proto/platform/v1/platformv1connect"
)

const pagePath = "/platform"

// New returns all of the service's routes. Pages on the origins may call the API.
func New(cache *overview.Cache, origins []string, logger *slog.Logger) http.Handler {
	mux := http.NewServeMux()

	// The query's own deadline comes first, so a stalled database is reported as unavailable.
	options := rpcserver.HandlerOptions(logger, 2*overview.QueryTimeout)
	path, handler := platformv1connect.NewOverviewServiceHandler(api{cache}, options)
	mux.Handle(path, rpcserver.AnonymousCORS(origins, handler))
	rpcserver.Reflect(mux, []string{platformv1connect.OverviewServiceName})

	mux.Handle("GET "+pagePath, gzhttp.GzipHandler(page{cache: cache, logger: logger}))
	mux.Handle("GET "+stylesheet.Path, stylesheet)
	mux.Handle("GET /{$}", http.RedirectHandler(pagePath, http.StatusFound))
	mux.Handle("/", webui.NoSuchPage(http.HandlerFunc(notFound)))

	return rpcserver.LimitBody(noStoreByDefault(webui.Secure(mux)))
}
