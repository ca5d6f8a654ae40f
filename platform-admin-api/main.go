// Command platform-admin-api serves the staff's view of the fleet: the API
// fleet.v1.FleetService, and the pages under /platform.
package main

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/dashboard"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/server"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/signin"
)

const (
	name           = "platform-admin-api"
	maxConnections = 8
	requestTimeout = 15 * time.Second
)

type config struct {
	settings.Process
	settings.Database
	fleetsource.Setting
	signin.Settings
	settings.CORS
	LoginURL     settings.URL `env:"STAFF_LOGIN_URL" help:"the page where staff sign in, such as https://dcim.example.com/login; shown to visitors without a token"`
	DashboardURL settings.URL `env:"GARDENER_DASHBOARD_URL" help:"the Gardener dashboard, such as https://dashboard.garden.example.com; each Shoot is linked to it"`
}

func main() {
	service.Main(name, "the staff's view of the fleet, as an API and as pages", run)
}

func run(ctx context.Context, process *service.Process, c config) error {
	// A page makes megabytes of garbage and almost nothing is kept, so by default Go would collect several times for each.
	service.DefaultGOGC(400)
	pool, err := c.Open(ctx, string(c.DatabaseURL), database.Options{Application: name, MaxConns: maxConnections})
	if err != nil {
		return err
	}
	defer pool.Close()
	probe, err := database.Apart(ctx, pool)
	if err != nil {
		return err
	}
	defer probe.Close()
	return process.Serve(ctx, service.Parts{
		Ready: probe.Ping,
		Handler: server.New(server.Config{
			Pool: pool, Logger: process.Logger, Timeout: requestTimeout,
			Source: c.Source, SignIn: c.Settings,
			LoginURL: string(c.LoginURL), Dashboard: dashboard.Address(c.DashboardURL), AllowedOrigins: c.AllowedOrigins,
		}),
	})
}
