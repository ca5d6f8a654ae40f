// Command garden-access lets our services read each shoot's monitoring secret
// and CA, and no other secret in the garden.
package main

import (
	"context"

	"k8s.io/klog/v2"

	"github.com/fleetview-dev/fleetview/garden-access/internal/access"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// Settings are garden-access's environment variables.
type Settings struct {
	settings.Process
	gardenconn.Settings
	Subjects access.Subjects `env:"GARDEN_ACCESS_SUBJECTS,required" help:"the service accounts to grant to, as comma-separated namespace/name"`
}

func main() {
	service.Main("garden-access", "grants access to the monitoring secrets of our shoots, by name", run)
}

func run(ctx context.Context, process *service.Process, config Settings) error {
	klog.SetSlogLogger(process.Logger)
	garden, err := gardenconn.Connect(config.Settings, process.Logger, process.Metrics)
	if err != nil {
		return err
	}
	controller, err := access.New(access.Options{
		Config: garden.Config, Garden: garden.Client, Projects: garden.Projects, Subjects: config.Subjects, Logger: process.Logger, Registerer: process.Metrics,
	})
	if err != nil {
		return err
	}
	return process.Serve(ctx, service.Parts{Ready: controller.Ready, Workers: []func(context.Context) error{controller.Run}})
}
