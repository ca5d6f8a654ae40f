// Command local shows the fleet of the garden in KUBECONFIG. It runs the collector and the staff
// pages on loopback, with a PostgreSQL of their own, and only reads the garden. Ctrl-C stops everything.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/caarlos0/env/v11"

	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/service"
)

const (
	collector = "collector"
	staffAPI  = "platform-admin-api"
)

func main() {
	ctx, stop := service.SignalContext()
	err := run(ctx)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("\nEverything has stopped. The data stays for the next run.")
}

func run(ctx context.Context) (err error) {
	garden, err := findGarden(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("Reading %s. Nothing there is changed.\n", garden)

	fmt.Println("Building the binaries. The first time, this takes some minutes.")
	binaries := map[string]string{}
	for _, folder := range []string{collector, staffAPI} {
		binaries[folder], err = process.Build(ctx, folder)
		if err != nil {
			return err
		}
	}
	data, err := openData(ctx, garden)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, data.Close()) }()
	watch, err := newWatch(ctx, data)
	if err != nil {
		return err
	}
	defer watch.Close()

	secret := rand.Text() + rand.Text()
	ours := func(role string) process.Env {
		return process.Env{
			"FLEET_SOURCE": "gardener", "DATABASE_URL": data.database.URL(role),
			"LISTEN_ADDR": "127.0.0.1:0", "METRICS_ADDR": "", "LOG_LEVEL": "info", "SHUTDOWN_TIMEOUT": "5s",
		}
	}
	// The collector gets the whole environment, which an exec plugin needs and which may hold further settings.
	collecting := process.Env(env.ToMap(os.Environ()))
	serving := ours(database.LoginStaffAPI)
	maps.Copy(collecting, ours(database.LoginCollector))
	collecting["GARDEN_NAMESPACES"] = strings.Join(garden.namespaces, ",")
	serving["JWT_SECRET"] = secret

	watch.collector, err = process.StartService(ctx, binaries[collector], collecting, "run")
	if err != nil {
		return err
	}
	defer func() { _ = watch.collector.Stop() }() // one that ended early has been reported
	watch.pages, err = process.StartService(ctx, binaries[staffAPI], serving)
	if err != nil {
		return err
	}
	defer func() { _ = watch.pages.Stop() }()

	link, stopSignIn, err := serveSignIn(ctx, secret, watch.pages.URL+"/platform")
	if err != nil {
		return err
	}
	defer stopSignIn()
	fmt.Printf("\nOpen this link, which signs you in:\n\n  %s\n\nThe data and the log are in %s. Ctrl-C stops everything.\n\n", link, data.dir)
	return watch.run(ctx)
}

// serveSignIn answers only at a secret path, because other users of this machine reach loopback too.
func serveSignIn(ctx context.Context, secret, target string) (link string, stop func(), _ error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	path := "/" + rand.Text()
	mux := http.NewServeMux()
	mux.Handle("GET "+path, tokens.SignIn(secret, target))
	server := &http.Server{Handler: mux}
	go func() { _ = server.Serve(listener) }() // returns when it is closed
	return "http://" + listener.Addr().String() + path, func() { _ = server.Close() }, nil
}
