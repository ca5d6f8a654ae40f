// Package server puts the API and the pages behind the sign-in.
package server

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/fleetview-dev/fleetview/internal/history"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/machinetoken"
	"github.com/fleetview-dev/fleetview/internal/rpcserver"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/api"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/dashboard"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/pages"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/signin"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	"github.com/fleetview-dev/fleetview/proto/fleet/v1/fleetv1connect"
)

// Config is what the handler is built from.
type Config struct {
	Pool   *pgxpool.Pool
	Logger *slog.Logger
	// Timeout bounds the reading of one call, one page or one batch of a file. The wait for a turn comes on top.
	Timeout        time.Duration
	Source         fleet.Source
	SignIn         signin.Settings
	LoginURL       string
	Dashboard      dashboard.Address
	AllowedOrigins []string
	Target         history.Target
}

// New returns the handler for everything but the health routes.
func New(config Config) http.Handler {
	gate := signin.New(config.SignIn, machinetoken.NewStore(config.Pool), config.Logger)
	database := store.NewDatabase(config.Pool, config.Timeout)
	calls := http.NewServeMux()
	calls.Handle(fleetv1connect.NewFleetServiceHandler(api.Service{Database: database, Dashboard: config.Dashboard, Target: config.Target},
		staffOnly(gate), logReads(gate), rpcserver.StrictJSON(), rpcserver.HandlerOptions(config.Logger, database.LongestRead())))
	rpcserver.Reflect(calls, []string{fleetv1connect.FleetServiceName}, staffOnly(gate))

	site := pages.New(pages.Config{
		Database: database, Logger: config.Logger, Source: config.Source, Gate: gate, LoginURL: config.LoginURL, Dashboard: config.Dashboard,
		Target: config.Target,
	})
	calls.Handle("/", site)
	mux := http.NewServeMux()
	mux.Handle("/", rpcserver.CredentialedCORS(config.AllowedOrigins, calls))
	mux.Handle("/platform", site)
	mux.Handle("/platform/", site)
	if gate.OIDC != nil {
		mux.Handle(gate.OIDC.CallbackPath(), site)
	}
	mux.Handle("GET /{$}", http.RedirectHandler("/platform", http.StatusFound))
	return rpcserver.LimitBody(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Calls may come as GET with a cookie, which a shared cache would otherwise keep.
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	}))
}
