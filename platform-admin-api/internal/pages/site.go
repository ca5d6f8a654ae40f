// Package pages serves the staff's pages and CSV files under /platform.
package pages

import (
	"context"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"connectrpc.com/connect"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/common/rpc"
	"github.com/fleetview-dev/fleetview/common/webui"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/signin"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
)

// Config is what the pages are built from.
type Config struct {
	Pool   *pgxpool.Pool
	Logger *slog.Logger
	// Timeout bounds the reading of one page, or of one batch of a download.
	Timeout time.Duration
	Source  fleet.Source
	Gate    *signin.Gate
	// LoginURL may be empty.
	LoginURL  string
	Dashboard fleet.Dashboard
}

type site struct {
	Config
	templates *template.Template
}

// New returns the handler for /platform and all below it, for the path of OIDC_REDIRECT_URL, and for the paths that nothing else serves.
func New(config Config) http.Handler {
	s := site{config, parseTemplates(config)}
	private := http.NewServeMux()
	private.Handle("GET /platform", s.page(overviewPage))
	private.Handle("GET /platform/organizations", s.page(organizationsPage))
	private.Handle("GET /platform/organizations/{id}", s.page(organizationPage))
	private.Handle("GET /platform/clusters", s.page(clustersPage))
	private.Handle("GET /platform/clusters/{id}", s.page(clusterPage))
	private.Handle("GET /platform/seeds", s.page(seedsPage))
	private.Handle("GET /platform/events", s.page(eventsPage))
	private.Handle("GET /platform/upgrades", s.page(upgradesPage))
	private.HandleFunc("GET /platform/upgrades.csv", s.upgradesCSV)
	private.Handle("GET /platform/usage", s.page(usagePage))
	private.HandleFunc("GET /platform/usage.csv", s.usageCSV)
	private.Handle("GET /platform/capacity", s.page(capacityPage))
	if config.Source != fleet.Gardener {
		private.Handle("GET /platform/drift", s.page(driftPage))
	}
	private.HandleFunc("GET /platform/organizations.csv", s.organizationsCSV)
	private.HandleFunc("GET /platform/clusters.csv", s.clustersCSV)
	noSuchPage := webui.NoSuchPage(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.fail(r.Context(), w, r, errNoPage) }))
	private.Handle("GET /platform/", noSuchPage)

	mux := http.NewServeMux()
	// The page that asks for a sign-in needs the styles too.
	mux.Handle("GET "+stylesheet.Path, stylesheet)
	staffOnly := s.staffOnly(s.wellFormed(private))
	mux.Handle("/platform", staffOnly)
	mux.Handle("/platform/", staffOnly)
	mux.Handle("/", noSuchPage)
	if config.Gate.OIDC != nil {
		s.routeSignIn(mux)
	}
	return webui.Secure(mux)
}

var errNoPage = store.NotFoundError("there is no page at this address")

// wellFormed refuses an address whose parameters net/http would drop without a word, so that the whole list would be shown.
func (s site) wellFormed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := url.ParseQuery(r.URL.RawQuery); err != nil {
			s.fail(r.Context(), w, r, store.Invalid("The part after the question mark", fmt.Errorf("%w; write %%25 for a %% and %%3B for a semicolon", err)))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// page serves what build makes of one view of the database.
func (s site) page(build func(context.Context, *store.Reader, *http.Request) (view, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), s.Timeout)
		defer cancel()
		built, err := store.Read(ctx, s.Pool, func(r *store.Reader) (view, error) {
			built, err := build(ctx, r, request)
			built.Freshness = &r.Freshness
			return built, err
		})
		if err != nil {
			s.fail(ctx, w, request, err)
			return
		}
		s.render(w, request, built)
	})
}

func (s site) fail(ctx context.Context, w http.ResponseWriter, r *http.Request, err error) {
	failure := s.explain(ctx, r, err)
	if failure.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	s.render(w, r, view{Template: "error", Title: failure.Title, Status: failure.Status, Body: failure})
}

type failure struct {
	Status         int
	Title, Message string
	// Action and its Href may be empty.
	Action, Href string
}

func (s site) explain(ctx context.Context, r *http.Request, err error) failure {
	if errors.Is(err, paging.ErrToken) {
		first := link{path: r.URL.Path, query: r.URL.Query().Encode()}.With("page_token", "")
		return failure{http.StatusBadRequest, "This list cannot go on from here", err.Error(), "Start again", first.String()}
	}
	if mistake, ok := errors.AsType[*store.InvalidError](err); ok {
		return failure{Status: http.StatusBadRequest, Title: "This address has a mistake in it", Message: mistake.Error()}
	}
	if missing, ok := errors.AsType[store.NotFoundError](err); ok {
		return failure{Status: http.StatusNotFound, Title: "Not found", Message: sentence(missing.Error())}
	}
	shown := rpc.SanitizeError(ctx, s.Logger, r.URL.Path, err)
	if shown.Code() == connect.CodeInternal {
		return failure{http.StatusInternalServerError, "Something went wrong", sentence(shown.Message()), "Try again", r.URL.RequestURI()}
	}
	return failure{http.StatusServiceUnavailable, "The fleet cannot be read right now", sentence(shown.Message()), "Try again", r.URL.RequestURI()}
}
