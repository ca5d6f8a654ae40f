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
	"slices"
	"strings"
	"sync"

	"github.com/fleetview-dev/fleetview/internal/localpg"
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
	built      = map[string]bool{}
)

// Build compiles the main package in a folder of the checkout, such as
// "collector", and returns the binary's path. It does so once per process.
// The flags are those of go build, and each set of them has a binary of its own.
func Build(ctx context.Context, folder string, flags ...string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(root, "bin", "dev", filepath.Base(folder)+strings.Join(flags, ""))

	buildMutex.Lock()
	defer buildMutex.Unlock()
	if built[binary] {
		return binary, nil
	}
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return "", err
	}
	args := slices.Concat([]string{"build", "-ldflags=-s -w", "-o", binary}, flags, []string{"./" + folder})
	err = localpg.Exclusively(binary+".lock", func() error {
		build := exec.CommandContext(ctx, "go", args...)
		build.Dir = root
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("build %s: %w\n%s", folder, err, output)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	built[binary] = true
	return binary, nil
}
