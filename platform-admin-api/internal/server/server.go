// Package server puts the API and the pages behind the staff token.
package server

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"connectrpc.com/connect"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/common/rpc"
	"github.com/fleetview-dev/fleetview/common/token"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/api"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/pages"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

// Config is what the handler is built from.
type Config struct {
	Pool   *pgxpool.Pool
	Logger *slog.Logger
	// Timeout bounds one call or page.
	Timeout   time.Duration
	JWTSecret string
	// AcceptMissingAudience admits a token that has the right issuer and no audience.
	AcceptMissingAudience bool
	LoginURL              string
	AllowedOrigins        []string
}

// New returns the handler for everything but the health routes.
func New(config Config) http.Handler {
	verifier := token.NewVerifier(token.Staff, config.JWTSecret)
	if config.AcceptMissingAudience {
		verifier = verifier.AcceptingMissingAudience()
	}
	staffOnly := connect.WithRequestGate(func(ctx context.Context, _ connect.Spec, _ connect.Peer, header http.Header) (context.Context, error) {
		if _, err := verifier.FromHeader(header); err != nil {
			return nil, connect.NewError(connect.CodeUnauthenticated, err)
		}
		return ctx, nil
	})
	calls := http.NewServeMux()
	calls.Handle(fleetv1connect.NewFleetServiceHandler(api.Service{Pool: config.Pool},
		staffOnly, rpc.StrictJSON(), rpc.HandlerOptions(config.Logger, config.Timeout)))
	rpc.Reflect(calls, []string{fleetv1connect.FleetServiceName}, staffOnly)

	site := pages.New(pages.Config{Pool: config.Pool, Logger: config.Logger, Timeout: config.Timeout, Verifier: verifier, LoginURL: config.LoginURL})
	mux := http.NewServeMux()
	mux.Handle("/", rpc.CredentialedCORS(config.AllowedOrigins, calls))
	mux.Handle("/platform", site)
	mux.Handle("/platform/", site)
	mux.Handle("GET /{$}", http.RedirectHandler("/platform", http.StatusFound))
	return rpc.LimitBody(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Calls may come as GET with a cookie, which a shared cache would otherwise keep.
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	}))
}
