// Command collector keeps each cluster's snapshot current, finds drift, and has the operator's commands.
package main

import (
	"os"

	"github.com/fleetview-dev/fleetview/collector/internal/cli"
	"github.com/fleetview-dev/fleetview/internal/service"
)

func main() {
	ctx, stop := service.SignalContext()
	status := cli.Main(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}
