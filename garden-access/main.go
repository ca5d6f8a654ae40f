// Command garden-access lets our services read each shoot's monitoring secret
// and CA, and no other secret in the garden.
package main

import (
	"context"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/projectwatch"
	"github.com/fleetview-dev/fleetview/garden-access/internal/access"
	"github.com/fleetview-dev/fleetview/internal/gardenscope"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
)

// Settings are garden-access's environment variables.
type Settings struct {
	settings.Process
	gardenscope.Settings
	gardenscope.Garden
	Subjects access.Subjects `env:"GARDEN_ACCESS_SUBJECTS,required" help:"the service accounts to grant to, as comma-separated namespace/name"`
}

func main() {
	service.Main("garden-access", "grants access to the monitoring secrets of our shoots, by name", run)
}

func run(ctx context.Context, process *service.Process, config Settings) error {
	klog.SetSlogLogger(process.Logger)
	restConfig, client, err := connect(config.Kubeconfig)
	if err != nil {
		return fmt.Errorf("GARDENER_KUBECONFIG: %w; it takes the garden's kubeconfig file", err)
	}
	watch := projectwatch.Options{Static: config.Namespaces, Logger: process.Logger, Registerer: process.Metrics}
	if scope, scoped := config.Scope(config.Namespaces); scoped {
		if client, err = client.Within(scope); err != nil {
			return fmt.Errorf("GARDEN_NAMESPACES: %w", err)
		}
		watch.Static = nil
	}
	projects, err := projectwatch.New(client, watch)
	if err != nil {
		return fmt.Errorf("GARDEN_NAMESPACES: %w", err)
	}
	controller, err := access.New(access.Options{
		Config: restConfig, Garden: client, Projects: projects, Subjects: config.Subjects, Logger: process.Logger, Registerer: process.Metrics,
	})
	if err != nil {
		return err
	}
	return process.Serve(ctx, service.Parts{Ready: controller.Ready, Workers: []func(context.Context) error{controller.Run}})
}

func connect(kubeconfig string) (*rest.Config, *garden.Client, error) {
	config, err := garden.LoadConfig(kubeconfig)
	if err != nil {
		return nil, nil, err
	}
	client, err := garden.NewClient(config)
	return config, client, err
}
