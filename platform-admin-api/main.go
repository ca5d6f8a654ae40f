// Command platform-admin-api serves the staff's view of the fleet: the API
// fleet.v1.FleetService, and the pages under /platform.
package main

import (
	"context"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/platform-admin-api/app"
)

func main() {
	service.Main(app.Name, "the staff's view of the fleet, as an API and as pages", run)
}

func run(ctx context.Context, process *service.Process, settings app.Settings) error {
	// A page makes megabytes of garbage and almost nothing is kept, so by default Go would collect several times for each.
	service.DefaultGOGC(400)
	handler, pool, err := app.Open(ctx, settings, process.Logger)
	if err != nil {
		return err
	}
	defer pool.Close()
	probe, err := database.Apart(ctx, pool)
	if err != nil {
		return err
	}
	defer probe.Close()
	return process.Serve(ctx, service.Parts{Ready: probe.Ping, Handler: handler})
}
