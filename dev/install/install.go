// Package install finds the programs that tests, the demo and the benchmarks
// need, and installs the missing ones. It fails with instructions when it cannot.
package install

import (
	"context"
	"os"
	"path/filepath"

	"github.com/fleetview-dev/fleetview/internal/localpg"
)

// Apt installs Debian packages, through sudo unless run as root.
func Apt(ctx context.Context, packages ...string) error {
	cache, err := localpg.CacheDir()
	if err != nil {
		return err
	}
	apt := []string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--yes", "--quiet"}
	if os.Geteuid() != 0 {
		apt = append([]string{"sudo"}, apt...)
	}
	return localpg.Exclusively(filepath.Join(cache, "apt.lock"), func() error {
		if err := localpg.RunInstaller(ctx, append(apt, "update")...); err != nil {
			return err
		}
		return localpg.RunInstaller(ctx, append(append(apt, "install", "--no-install-recommends"), packages...)...)
	})
}
