// Package process builds the real binaries and runs them as child processes,
// for tests, the demo and the benchmarks.
package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/fleetview-dev/fleetview/dev/install"
)

// Root returns the top of the checkout that holds the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", errors.New("run this from within the Fleetview checkout")
		}
		dir = parent
	}
}

var (
	buildMutex sync.Mutex
	built      = map[string]string{}
)

// Build compiles the main package in a folder of the checkout, such as
// "collector", and returns the binary's path. It does so once per process.
func Build(ctx context.Context, folder string) (string, error) {
	buildMutex.Lock()
	defer buildMutex.Unlock()
	if binary, done := built[folder]; done {
		return binary, nil
	}

	root, err := Root()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(root, "bin", "dev", filepath.Base(folder))
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return "", err
	}
	err = install.Exclusively(binary+".lock", func() error {
		build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", binary, "./"+folder)
		build.Dir = root
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("build %s: %w\n%s", folder, err, output)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	built[folder] = binary
	return binary, nil
}
