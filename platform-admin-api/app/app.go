// Package app builds the staff API, for its own binary and for `fleetview up`.
package app

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/internal/settings"
	"github.com/fleetview-dev/fleetview/internal/usageapi"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/dashboard"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/server"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/signin"
)

// Name is that of the binary.
const Name = "platform-admin-api"

const (
	maxConnections = 8
	requestTimeout = 15 * time.Second
)

// Settings are its environment variables.
type Settings struct {
	settings.Process
	settings.Database
	fleetsource.Setting
	signin.Settings
	settings.CORS
	usageapi.TargetSetting
	LoginURL     settings.URL `env:"STAFF_LOGIN_URL" help:"the page where staff sign in, such as https://dcim.example.com/login; shown to visitors without a token"`
	DashboardURL settings.URL `env:"GARDENER_DASHBOARD_URL" help:"the Gardener dashboard, such as https://dashboard.garden.example.com; each Shoot is linked to it"`
}

// Open connects to the database. The caller closes the pool.
func Open(ctx context.Context, s Settings, logger *slog.Logger) (http.Handler, *pgxpool.Pool, error) {
	pool, err := s.Open(ctx, string(s.DatabaseURL), database.Options{Application: Name, MaxConns: maxConnections})
	if err != nil {
		return nil, nil, err
	}
	return server.New(server.Config{
		Pool: pool, Logger: logger, Timeout: requestTimeout,
		Source: s.Source, SignIn: s.Settings, Target: s.Target,
		LoginURL: string(s.LoginURL), Dashboard: dashboard.Address(s.DashboardURL), AllowedOrigins: s.AllowedOrigins,
	}), pool, nil
}
