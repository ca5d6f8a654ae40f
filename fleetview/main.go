// Command fleetview is the operator's command. It queries every shoot, runs Fleetview on this machine, and prints the staff API's answers.
package main

import (
	"os"

	"github.com/fleetview-dev/fleetview/fleetview/internal/cli"
	"github.com/fleetview-dev/fleetview/internal/service"
)

func main() {
	ctx, stop := service.SignalContext()
	status := cli.Main(ctx, os.Args[1:])
	stop()
	os.Exit(status)
}
