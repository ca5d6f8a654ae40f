package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/dev/landscape"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/dev/tokens"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

const (
	collector = "collector"
	staffAPI  = "platform-admin-api"
	publicAPI = "platform-public-api"
	tenantAPI = "organization-api"
)

type demo struct {
	source    fleet.Source
	binaries  map[string]string
	database  postgres.Database
	landscape *landscape.Landscape
	fleet     []*fundamentdb.Organization
	// shoots has the one of each cluster that has any, by ORG/NAME.
	shoots map[string]*landscape.Shoot
	// breakages happen after the first round, so that their clusters have a snapshot that then ages.
	breakages []func()

	services  map[string]*process.Process
	secret    string
	signIn    *http.Server
	signInURL string
	envFile   string
}

func (d *demo) deployables() []string {
	if d.source == fleet.Gardener {
		return []string{collector, staffAPI, publicAPI}
	}
	return []string{collector, staffAPI, publicAPI, tenantAPI}
}

func (d *demo) adminEnv() process.Env {
	return process.Env{"FLEET_SOURCE": string(d.source), "DATABASE_URL": d.database.AdminURL()}
}

func (d *demo) collectorEnv() process.Env {
	return process.Env{
		"FLEET_SOURCE":        string(d.source),
		"DATABASE_URL":        d.database.URL(database.LoginCollector),
		"GARDENER_KUBECONFIG": d.landscape.Kubeconfig,
		"INVENTORY_INTERVAL":  "1m",
		"INVENTORY_TIMEOUT":   "5s",
		"RECONCILE_INTERVAL":  "1m",
		"HISTORY_BACKFILL":    "1h",
	}
}

// collector runs one of its commands, and accepts that some clusters fail.
func (d *demo) collector(ctx context.Context, env process.Env, args ...string) (string, error) {
	result, err := process.Run(ctx, d.binaries[collector], env, args...)
	if err == nil && result.ExitCode != 0 && result.ExitCode != 3 {
		err = fmt.Errorf("collector %s: %s", args[0], result.Stderr)
	}
	return result.Stdout, err
}

func (d *demo) collectFirstRounds(ctx context.Context) error {
	// One process simulates all shoots. On a busy machine, asking them at once would run into the demo's short timeout.
	gentle := d.collectorEnv()
	gentle["INVENTORY_WORKERS"] = "4"
	if _, err := d.collector(ctx, gentle, "once"); err != nil {
		return err
	}
	if err := d.writePast(ctx); err != nil {
		return err
	}
	if _, err := d.collector(ctx, d.collectorEnv(), "history"); err != nil {
		return err
	}
	if err := d.forgetBacklog(ctx); err != nil {
		return err
	}
	for _, breakage := range d.breakages {
		breakage()
	}
	report, err := d.collector(ctx, d.collectorEnv(), "once")
	fmt.Printf("\n$ collector once\n%s", report)
	return err
}

func (d *demo) listPublicly(ctx context.Context) error {
	for _, organization := range organizations {
		if !organization.listed {
			continue
		}
		if _, err := d.collector(ctx, d.adminEnv(), "listing", organization.name, "on"); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) startServices(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	d.secret = rand.Text() + rand.Text()
	d.signInURL = "http://" + listener.Addr().String() + "/"

	settings := map[string]process.Env{
		collector: d.collectorEnv(),
		staffAPI:  {"DATABASE_URL": d.database.URL(database.LoginStaffAPI), "JWT_SECRET": d.secret, "STAFF_LOGIN_URL": d.signInURL, "GARDENER_DASHBOARD_URL": "https://dashboard.garden.example.com"},
		publicAPI: {"DATABASE_URL": d.database.URL(database.LoginPublicAPI)},
		tenantAPI: {
			"DATABASE_URL": d.database.URL(database.LoginTenantAPI), "JWT_SECRET": d.secret, "PUBLIC_LISTING_SELF_SERVICE": "true",
			"GARDENER_KUBECONFIG": d.landscape.Kubeconfig,
		},
	}
	for _, name := range d.deployables() {
		var args []string
		if name == collector {
			args = []string{"run"}
		}
		env := settings[name]
		env["FLEET_SOURCE"] = string(d.source)
		env["SHUTDOWN_TIMEOUT"] = "2s"
		started, err := process.StartService(ctx, d.binaries[name], env, args...)
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		d.services[name] = started
	}
	d.signIn = &http.Server{Handler: tokens.SignIn(d.secret, d.services[staffAPI].URL+"/platform")}
	go func() { _ = d.signIn.Serve(listener) }() // returns when it is closed
	return d.writeEnvFile()
}

// writeEnvFile lets a second terminal run the collector's commands against the demo.
func (d *demo) writeEnvFile() error {
	exports := fmt.Sprintf("export ADMIN_DATABASE_URL='%s'\nexport STAFF_TOKEN='%s'\n", d.database.AdminURL(), tokens.Staff(d.secret))
	for name, value := range d.collectorEnv() {
		exports += fmt.Sprintf("export %s='%s'\n", name, value)
	}
	d.envFile = filepath.Join(filepath.Dir(d.binaries[collector]), "demo.env")
	return os.WriteFile(d.envFile, []byte(exports), 0o600)
}

// wait returns at Ctrl-C, or when a service dies.
func (d *demo) wait(ctx context.Context) error {
	died := make(chan string, len(d.services))
	for name, running := range d.services {
		go func() {
			<-running.Exited()
			died <- name
		}()
	}
	select {
	case <-ctx.Done():
		return nil
	case name := <-died:
		return fmt.Errorf("%s ended by itself:\n%s", name, d.services[name].Output())
	}
}

func (d *demo) stopServices() {
	if d.signIn != nil {
		_ = d.signIn.Close() // reports only a listener that was closed before
		_ = os.Remove(d.envFile)
	}
	for name, running := range d.services {
		if err := running.Stop(); err != nil {
			fmt.Fprintf(os.Stderr, "demo: stop %s: %v\n", name, err)
		}
	}
}
