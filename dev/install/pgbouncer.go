package install

import (
	"context"
	"errors"
	"os/exec"

	"github.com/fleetview-dev/fleetview/internal/localpg"
)

// PgBouncer returns the path of that program, which conda-forge does not have.
func PgBouncer(ctx context.Context) (string, error) {
	find := func() (string, error) {
		if path, err := exec.LookPath("pgbouncer"); err == nil {
			return path, nil
		}
		return exec.LookPath("/usr/sbin/pgbouncer")
	}
	path, err := find()
	switch {
	case err == nil:
		return path, nil
	case localpg.Has("apt-get"):
		err = Apt(ctx, "pgbouncer")
	case localpg.Has("brew"):
		err = localpg.RunInstaller(ctx, "brew", "install", "pgbouncer")
	default:
		err = errors.New("install PgBouncer and put it on the PATH: neither apt-get nor brew is there to do that")
	}
	if err != nil {
		return "", err
	}
	return find()
}
