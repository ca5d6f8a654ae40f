// Package pages serves the staff's pages and CSV files under /platform.
package pages

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"connectrpc.com/connect"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/common/rpc"
	"github.com/fleetview-dev/fleetview/common/token"
	"github.com/fleetview-dev/fleetview/common/webui"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/fleet"
)

// Config is what the pages are built from.
type Config struct {
	Pool   *pgxpool.Pool
	Logger *slog.Logger
	// Timeout bounds the reading of one page, or of one batch of a download.
	Timeout  time.Duration
	Verifier *token.Verifier
	// LoginURL may be empty.
	LoginURL string
}

type site struct{ Config }

// New returns the handler for /platform and all below it.
func New(config Config) http.Handler {
	s := site{config}
	private := http.NewServeMux()
	private.Handle("GET /platform", s.page(overviewPage))
	private.Handle("GET /platform/{$}", http.RedirectHandler("/platform", http.StatusFound))
	private.Handle("GET /platform/organizations", s.page(organizationsPage))
	private.Handle("GET /platform/organizations/{id}", s.page(organizationPage))
	private.Handle("GET /platform/clusters", s.page(clustersPage))
	private.Handle("GET /platform/clusters/{id}", s.page(clusterPage))
	private.Handle("GET /platform/drift", s.page(driftPage))
	private.HandleFunc("GET /platform/organizations.csv", s.organizationsCSV)
	private.HandleFunc("GET /platform/clusters.csv", s.clustersCSV)
	private.HandleFunc("GET /platform/", func(w http.ResponseWriter, r *http.Request) { s.fail(r.Context(), w, r, errNoPage) })

	mux := http.NewServeMux()
	// The page that asks for a sign-in needs the styles too.
	mux.Handle("GET "+stylesheet.Path, stylesheet)
	mux.Handle("/", s.staffOnly(private))
	return webui.Secure(mux)
}

var errNoPage = connect.NewError(connect.CodeNotFound, errors.New("there is no page at this address"))

func (s site) staffOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := s.Verifier.FromHeader(r.Header)
		if err == nil {
			next.ServeHTTP(w, r)
			return
		}
		body := struct{ Refusal, LoginURL string }{LoginURL: s.LoginURL}
		if !errors.Is(err, token.ErrMissing) {
			body.Refusal = sentence(err.Error())
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		s.render(w, view{Template: "signin", Title: "Sign in", Status: http.StatusUnauthorized, Body: body})
	})
}

// page serves what build makes of one view of the database.
func (s site) page(build func(context.Context, *fleet.Reader, *http.Request) (view, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), s.Timeout)
		defer cancel()
		built, err := fleet.Read(ctx, s.Pool, func(r *fleet.Reader) (view, error) {
			built, err := build(ctx, r, request)
			built.Freshness = &r.Freshness
			return built, err
		})
		if err != nil {
			s.fail(ctx, w, request, err)
			return
		}
		s.render(w, built)
	})
}

func (s site) fail(ctx context.Context, w http.ResponseWriter, r *http.Request, err error) {
	shown := rpc.Conceal(ctx, s.Logger, r.URL.Path, err)
	failure := struct {
		Status         int
		Title, Message string
	}{Message: sentence(shown.Message())}
	switch shown.Code() {
	case connect.CodeInvalidArgument:
		failure.Status, failure.Title, failure.Message = http.StatusBadRequest, "This address has a mistake in it", shown.Message()
	case connect.CodeNotFound:
		failure.Status, failure.Title = http.StatusNotFound, "Not found"
	case connect.CodeUnavailable, connect.CodeDeadlineExceeded, connect.CodeCanceled:
		failure.Status, failure.Title = http.StatusServiceUnavailable, "The fleet cannot be read right now"
	default:
		failure.Status, failure.Title = http.StatusInternalServerError, "Something went wrong"
	}
	s.render(w, view{Template: "error", Title: failure.Title, Status: failure.Status, Body: failure})
}
