// Package pages serves the staff's pages and CSV files under /platform.
package pages

import (
	"context"
	"html/template"
	"log/slog"
	"net/http"

	"github.com/fleetview-dev/fleetview/internal/history"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/dashboard"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/signin"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// Config is what the pages are built from.
type Config struct {
	Database *store.Database
	Logger   *slog.Logger
	Source   fleet.Source
	Gate     *signin.Gate
	// LoginURL may be empty.
	LoginURL  string
	Dashboard dashboard.Address
	Target    history.Target
}

type site struct {
	Config
	templates *template.Template
}

// New returns the handler for /platform and all below it, for the path of OIDC_REDIRECT_URL, and for the paths that nothing else serves.
func New(config Config) http.Handler {
	s := site{config, parseTemplates(config)}
	private := http.NewServeMux()
	for _, route := range s.routes() {
		private.Handle("GET "+route.path, s.checked(route.parameters, route.handler))
	}
	noSuchPage := webui.NoSuchPage(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.fail(w, r, errNoPage) }))
	private.Handle("GET /platform/", noSuchPage)

	mux := http.NewServeMux()
	// The page that asks for a sign-in needs the styles too.
	mux.Handle("GET "+stylesheet.Path, stylesheet)
	mux.Handle("GET "+script.Path, script)
	staffOnly := s.staffOnly(private)
	mux.Handle("/platform", staffOnly)
	mux.Handle("/platform/", staffOnly)
	mux.Handle("/", noSuchPage)
	if config.Gate.OIDC != nil {
		s.routeSignIn(mux)
	}
	return webui.Secure(mux)
}

// page serves what build makes of one view of the database.
func (s site) page(build func(context.Context, *store.Reader, *http.Request) (view, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		built, err := store.Read(request.Context(), s.Database, func(ctx context.Context, r *store.Reader) (view, error) {
			built, err := build(ctx, r, request)
			if err != nil {
				return built, err
			}
			built.Freshness = &r.Freshness
			built.GardenName, err = r.Garden(ctx)
			return built, err
		})
		if err != nil {
			s.fail(w, request, err)
			return
		}
		s.render(w, request, built)
	}
}
