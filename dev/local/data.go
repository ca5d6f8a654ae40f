package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/fleetview-dev/fleetview/dev/install"
	"github.com/fleetview-dev/fleetview/dev/postgres"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// data is one target's lasting database.
type data struct {
	dir      string
	database postgres.Database

	lock   *os.File
	server *postgres.Server
}

// openData gives each target a folder of its own, so that one's clusters never show as another's deleted ones.
func openData(ctx context.Context, t target) (_ *data, err error) {
	base := os.Getenv("FLEETVIEW_DATA")
	if base == "" {
		base, err = install.CacheDir()
		if err != nil {
			return nil, err
		}
	}
	digest := sha256.Sum256([]byte(strings.Join(append([]string{t.server}, t.namespaces...), " ")))
	d := &data{dir: filepath.Join(base, fmt.Sprintf("local-%x", digest[:6]))}
	if err := os.MkdirAll(base, 0o755); err != nil {
		return nil, err
	}
	d.lock, err = os.OpenFile(d.dir+".lock", os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, d.Close())
		}
	}()
	if syscall.Flock(int(d.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return nil, say("Another `make local` is running for %s: use its link, or stop it first.", t)
	}

	fmt.Println("Starting a private PostgreSQL.")
	d.server, err = postgres.Start(ctx, postgres.Options{Durable: true, Dir: d.dir})
	if err != nil {
		return nil, fmt.Errorf("%w\nTo start afresh, remove %s", err, d.dir)
	}
	d.database = postgres.Database(d.server.URL)
	if err := d.database.Migrate(ctx, fleet.Gardener); err != nil {
		return nil, err
	}
	return d, d.database.SetPasswords(ctx, database.LoginCollector, database.LoginStaffAPI)
}

func (d *data) Close() (err error) {
	if d.server != nil {
		err = d.server.Close()
	}
	return errors.Join(err, d.lock.Close())
}
