// Command demo runs the real binaries, under their real database roles, against
// a simulated landscape on loopback. Ctrl-C stops everything.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/service"
)

func main() {
	source := fleet.Fundament
	flag.Func("source", "fundament or gardener", func(name string) error { return source.UnmarshalText([]byte(name)) })
	flag.Parse()
	ctx, stop := service.SignalContext()
	err := run(ctx, source)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
	fmt.Println("\nEverything has stopped.")
}

func run(ctx context.Context, source fleet.Source) (err error) {
	d := &demo{source: source, binaries: map[string]string{}, services: map[string]*process.Process{}, shoots: map[string]*landscape.Shoot{}}
	fmt.Println("Building the binaries. The first time, this takes some minutes.")
	for _, folder := range d.deployables() {
		d.binaries[folder], err = process.Build(ctx, folder)
		if err != nil {
			return err
		}
	}

	fmt.Println("Starting a private PostgreSQL and a simulated landscape.")
	server, err := postgres.Start(ctx, postgres.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	d.landscape, err = landscape.Start(landscape.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.landscape.Close()) }()

	d.database, err = postgres.CreateDatabase(ctx, server.URL, "fleetview", "")
	if err != nil {
		return err
	}
	if _, err := d.collector(ctx, d.adminEnv(), "migrate"); err != nil {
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
	if err := d.listPublicly(ctx); err != nil {
		return err
	}
	defer d.stopServices()
	if err := d.startServices(ctx); err != nil {
		return err
	}
	go d.churn(ctx)
	d.printGuide()
	return d.wait(ctx)
}
