package up

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/caarlos0/env/v11"

	"github.com/fleetview-dev/fleetview/fleetview/internal/target"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/localpg"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

// data is one target's lasting database.
type data struct {
	dir    string
	lock   *os.File
	server *localpg.Server
	// urls has one for each login.
	urls map[string]string
}

func dataHome() (string, error) {
	if home := os.Getenv("FLEETVIEW_DATA"); home != "" {
		return filepath.Abs(home)
	}
	return localpg.CacheDir()
}

// openData gives each target a folder of its own, so that one's clusters never show as another's deleted ones.
func openData(ctx context.Context, t target.Target) (*data, error) {
	home, err := dataHome()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(home, 0o755); err != nil {
		return nil, err
	}
	digest := sha256.Sum256([]byte(strings.Join(append([]string{t.Server}, t.Namespaces...), " ")))
	d := &data{dir: filepath.Join(home, fmt.Sprintf("local-%x", digest[:6])), urls: map[string]string{}}
	d.lock, err = tryLock(d.dir, syscall.LOCK_EX)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("another `fleetview up` is running for %s: use its link, or stop it first", t)
	}
	if err != nil {
		return nil, err
	}
	if err := d.start(ctx); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

// tryLock holds a folder's lock until the file is closed, or the process ends.
func tryLock(dir string, how int) (*os.File, error) {
	lock, err := os.OpenFile(dir+".lock", os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), how|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

func (d *data) start(ctx context.Context) error {
	if err := d.withdraw(); err != nil {
		return err
	}
	bin, err := localpg.Find(ctx, localpg.StoredVersion(d.dir))
	if err != nil {
		return err
	}
	fmt.Println("Starting a private PostgreSQL.")
	d.server, err = localpg.Start(ctx, bin, d.dir)
	if errors.Is(err, fs.ErrPermission) && os.Geteuid() == 0 {
		return fmt.Errorf("%w\nFor root, PostgreSQL runs as the user nobody: set FLEETVIEW_DATA to a folder that this user can reach", err)
	}
	if err != nil {
		return fmt.Errorf("%w\nTo start afresh, remove %s", err, d.dir)
	}
	admin, err := database.Connect(ctx, d.server.URL, database.Options{Application: "fleetview-up", MaxConns: 1, CallTimeout: migrator.CallTimeout})
	if err != nil {
		return err
	}
	defer admin.Close()
	if err := migrator.Run(ctx, admin, migrator.Options{Source: fleet.Gardener, Output: io.Discard}); err != nil {
		return err
	}
	for _, login := range []string{database.LoginCollector, database.LoginStaffAPI} {
		password := rand.Text()
		d.urls[login], err = database.URLAs(d.server.URL, login, password)
		if err := cmp.Or(err, database.SetPassword(ctx, admin, login, password)); err != nil {
			return err
		}
	}
	return nil
}

func (d *data) close() {
	if d.server != nil {
		d.server.Pause()
	}
	_ = d.lock.Close() // nothing was written
}

// ignoreOtherDatabases drops variables such as PGSERVICE, which the driver would apply to our own server too.
func ignoreOtherDatabases() (err error) {
	for name := range env.ToMap(os.Environ()) {
		if strings.HasPrefix(name, "PG") {
			err = cmp.Or(err, os.Unsetenv(name))
		}
	}
	return err
}
