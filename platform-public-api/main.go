// Command platform-public-api shows anyone which organizations agreed to be
// listed, and how much they use the platform. Its database role can learn nothing else.
package main

import (
	"context"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/overview"
	"github.com/fleetview-dev/fleetview/platform-public-api/internal/server"
)

const name = "platform-public-api"

type config struct {
	settings.Process
	settings.Database
	fleetsource.Setting
	settings.CORS
}

func main() {
	service.Main(name, "serves the public overview and its page, /platform", run)
}

func run(ctx context.Context, process *service.Process, config config) error {
	// One connection for the query that all visitors share, and one for /readyz.
	pool, err := config.Open(ctx, string(config.DatabaseURL), database.Options{Application: name, MaxConns: 2})
	if err != nil {
		return err
	}
	defer pool.Close()

	cache := overview.NewCache(overview.FromDatabase(pool), process.Logger)
	return process.Serve(ctx, service.Parts{
		Handler: server.New(cache, config.AllowedOrigins, process.Logger),
		Ready:   pool.Ping,
	})
}
