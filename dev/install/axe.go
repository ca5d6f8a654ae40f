package install

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/fleetview-dev/fleetview/internal/localpg"
)

const axeVersion = "4.14.1"

// Axe returns the source of axe-core, which checks a page's accessibility: the file in AXE_CORE, or its makers' npm package.
func Axe(ctx context.Context) ([]byte, error) {
	if own := os.Getenv("AXE_CORE"); own != "" {
		return os.ReadFile(own)
	}
	cache, err := localpg.CacheDir()
	if err != nil {
		return nil, err
	}
	prefix := filepath.Join(cache, "axe-core-"+axeVersion)
	script := filepath.Join(prefix, "node_modules", "axe-core", "axe.min.js")
	err = localpg.Exclusively(prefix+".lock", func() error {
		if _, err := os.Stat(script); err == nil {
			return nil
		}
		if !localpg.Has("npm") {
			if !localpg.Has("apt-get") {
				return errors.New("no npm found to fetch axe-core: install Node.js, or set AXE_CORE to a copy of axe.min.js")
			}
			if err := Apt(ctx, "npm"); err != nil {
				return err
			}
		}
		return localpg.RunInstaller(ctx, "npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", "axe-core@"+axeVersion)
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(script)
}
