// Command demo runs the real binaries, under their real database roles, against
// a simulated landscape on loopback. Ctrl-C stops everything.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/common/service"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
)

func main() {
	ctx, stop := service.SignalContext()
	err := run(ctx)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
	fmt.Println("\nEverything has stopped.")
}

func run(ctx context.Context) (err error) {
	d := &demo{binaries: map[string]string{}, services: map[string]*process.Process{}}
	fmt.Println("Building the binaries. The first time, this takes some minutes.")
	for _, folder := range []string{collector, staffAPI, publicAPI, tenantAPI} {
		if d.binaries[folder], err = process.Build(ctx, folder); err != nil {
			return err
		}
	}

	fmt.Println("Starting a private PostgreSQL and a simulated landscape.")
	server, err := postgres.Start(ctx, postgres.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	if d.landscape, err = landscape.Start(landscape.Options{}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.landscape.Close()) }()

	if d.database, err = postgres.CreateDatabase(ctx, server.URL, "fleetview", ""); err != nil {
		return err
	}
	if _, err := d.collector(ctx, process.Env{"DATABASE_URL": d.database.AdminURL()}, "migrate", "--isolated"); err != nil {
		return err
	}
	if err := d.database.SetPasswords(ctx, database.Logins()...); err != nil {
		return err
	}
	if err := d.populate(ctx); err != nil {
		return err
	}
	if err := d.collectFirstRounds(ctx); err != nil {
		return err
	}
	defer d.stopServices()
	if err := d.startServices(ctx); err != nil {
		return err
	}
	d.printGuide()
	return d.wait(ctx)
}
