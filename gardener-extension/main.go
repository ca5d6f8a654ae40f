// Command gardener-extension runs in each seed and gives every shoot's
// Prometheus the pods and the usage of all namespaces.
package main

import (
	"context"

	"github.com/fleetview-dev/fleetview/gardener-extension/internal/controller"
	"github.com/fleetview-dev/fleetview/internal/service"
)

func main() {
	service.Main("gardener-extension", "the Gardener extension of type tenant-metrics", run)
}

func run(ctx context.Context, process *service.Process, config Settings) error {
	extension, err := controller.New(ctx, controller.Options{
		Kubeconfig: config.Kubeconfig,
		Namespace:  config.Namespace,
		Objects:    config.objects(),
		Logger:     process.Logger,
	})
	if err != nil {
		return err
	}
	process.Metrics = controller.Metrics()
	return process.Serve(ctx, service.Parts{
		Ready:   extension.Ready,
		Workers: []func(context.Context) error{extension.Run},
	})
}
