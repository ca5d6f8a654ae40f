// Package up runs the collector and the staff pages in this process, on loopback, with a PostgreSQL of their own.
package up

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"
	"golang.org/x/sync/errgroup"

	collector "github.com/fleetview-dev/fleetview/collector/app"
	"github.com/fleetview-dev/fleetview/fleetview/internal/target"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/settings"
	staffapi "github.com/fleetview-dev/fleetview/platform-admin-api/app"
)

// Run only reads the garden, and returns when ctx ends or a part fails. Port 0 is any free one.
func Run(ctx context.Context, access gardenconn.Access, port uint16) error {
	if err := ignoreOtherDatabases(); err != nil {
		return err
	}
	garden, err := target.Find(ctx, access, nil)
	if err != nil {
		return err
	}
	fmt.Printf("Reading %s. Nothing there is changed.\n", garden)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return err
	}
	defer listener.Close()
	d, err := openData(ctx, garden)
	if err != nil {
		return err
	}
	defer d.close()
	log, err := os.Create(filepath.Join(d.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	logger := slog.New(slog.NewMultiHandler(slog.NewJSONHandler(log, nil), &troubles{}))
	slog.SetDefault(logger)

	local := parts{garden: garden, access: access, data: d, logger: logger}
	return errors.Join(local.run(ctx, listener), d.withdraw())
}

// parts each log in with a role of their own, as when they are installed.
type parts struct {
	garden target.Target
	access gardenconn.Access
	data   *data
	logger *slog.Logger
}

func (p parts) run(ctx context.Context, listener net.Listener) error {
	secret := rand.Text() + rand.Text()
	staffToken, err := mint(secret)
	if err != nil {
		return err
	}
	staffSettings, err := settings.Parse[staffapi.Settings](map[string]string{
		"FLEET_SOURCE":           string(fleet.Gardener),
		"DATABASE_URL":           p.data.urls[database.LoginStaffAPI],
		"JWT_SECRET":             secret,
		"GARDENER_DASHBOARD_URL": os.Getenv("GARDENER_DASHBOARD_URL"),
		"AVAILABILITY_TARGET":    os.Getenv("AVAILABILITY_TARGET"),
	})
	if err != nil {
		return err
	}
	handler, pool, err := staffapi.Open(ctx, staffSettings, p.logger)
	if err != nil {
		return err
	}
	defer pool.Close()
	handler, signIn := withSignIn(handler, staffToken)
	address := "http://" + listener.Addr().String()
	instance := Instance{Garden: p.garden.String(), Server: p.garden.Server, Namespaces: p.garden.Namespaces, URL: address, Token: staffToken}
	if err := p.data.announce(instance); err != nil {
		return err
	}
	fmt.Printf("\nOpen this link, which signs you in:\n\n  %s%s\n\nThe data and the log are in %s. Ctrl-C stops everything.\n\n", address, signIn, p.data.dir)

	started := time.Now()
	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error { return collector.Run(ctx, p.collectorEnvironment(), p.logger) })
	running.Go(func() error { return serve(ctx, listener, handler) })
	running.Go(func() error { return followFirstRound(ctx, pool, started) })
	running.Go(func() error {
		select {
		case <-ctx.Done():
			return nil
		case <-p.data.server.Exited():
			return fmt.Errorf("PostgreSQL has ended: its log is in %s", p.data.dir)
		}
	})
	return running.Wait()
}

// collectorEnvironment starts with our own, which may hold further settings.
func (p parts) collectorEnvironment() map[string]string {
	environment := env.ToMap(os.Environ())
	maps.Copy(environment, map[string]string{
		"FLEET_SOURCE":        string(fleet.Gardener),
		"DATABASE_URL":        p.data.urls[database.LoginCollector],
		"GARDENER_KUBECONFIG": p.access.Kubeconfig,
		"GARDENER_CONTEXT":    p.access.Context,
		"GARDEN_NAMESPACES":   strings.Join(p.garden.Namespaces, ","),
		"LISTEN_ADDR":         "127.0.0.1:0",
		"METRICS_ADDR":        "",
		"SHUTDOWN_TIMEOUT":    "5s",
	})
	return environment
}
