// Package app lets `fleetview up` run the collector in its own process.
package app

import (
	"context"
	"log/slog"

	"github.com/fleetview-dev/fleetview/collector/internal/cli"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// Run is `collector run` with these environment variables.
func Run(ctx context.Context, environment map[string]string, logger *slog.Logger) error {
	config, err := settings.Parse[cli.Settings](environment)
	if err != nil {
		return err
	}
	process := service.NewProcess("collector", config.Process)
	process.Logger = logger
	return cli.Run(ctx, config, process)
}
