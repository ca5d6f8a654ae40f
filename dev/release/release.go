// Package release builds the binaries of the last release, for the tests of an upgrade.
package release

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetview-dev/fleetview/dev/install"
	"github.com/fleetview-dev/fleetview/dev/process"
)

//go:embed commit
var commit string

// Binary returns the path of a deployable as it was released. It needs the checkout's history.
func Binary(t testing.TB, deployable string) string {
	t.Helper()
	return BinaryOf(t, strings.TrimSpace(commit), deployable)
}

// BinaryOf is Binary for any release.
func BinaryOf(t testing.TB, commit, deployable string) string {
	t.Helper()
	root, err := process.Root()
	require.NoError(t, err)
	// The underscore keeps the copy out of ./...
	dir := filepath.Join(root, "bin", "_release-"+commit)
	binary := filepath.Join(dir, "bin", deployable)
	require.NoError(t, os.MkdirAll(dir, 0o755))
	run := func(in, program string, args ...string) error {
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir = in
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command, err, output)
		}
		return nil
	}
	require.NoError(t, install.Exclusively(dir+".lock", func() error {
		if _, err := os.Stat(binary); err == nil {
			return nil
		}
		if err := run(root, "git", "archive", "--output", dir+".tar", commit); err != nil {
			return fmt.Errorf("in a shallow clone, run `git fetch --unshallow` first: %w", err)
		}
		if err := run(dir, "tar", "-xf", dir+".tar"); err != nil {
			return err
		}
		return run(dir, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./"+deployable)
	}))
	return binary
}
