package localpg

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// CacheDir is where installed programs are kept: FLEETVIEW_CACHE, or the user's
// cache. Root gets a shared one, because PostgreSQL runs as another user there.
func CacheDir() (string, error) {
	dir := os.Getenv("FLEETVIEW_CACHE")
	if dir == "" {
		base := "/var/cache"
		err := error(nil)
		if os.Geteuid() != 0 {
			base, err = os.UserCacheDir()
			if err != nil {
				return "", fmt.Errorf("find a cache directory (or set FLEETVIEW_CACHE): %w", err)
			}
		}
		dir = filepath.Join(base, "fleetview")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", fmt.Errorf("make the cache directory (or set FLEETVIEW_CACHE): %w", err)
	}
	return dir, nil
}

// Has reports whether a program is on the PATH.
func Has(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Conda returns the bin directory of the named environment in the cache. If
// program is not there yet, micromamba installs the packages from conda-forge.
func Conda(ctx context.Context, environment, program string, packages ...string) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, environment)
	bin := filepath.Join(prefix, "bin")
	return bin, Exclusively(prefix+".lock", func() error {
		if _, err := os.Stat(filepath.Join(bin, program)); err == nil {
			return nil
		}
		create := []string{"micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
		return RunInstaller(ctx, append(create, packages...)...)
	})
}

// Exclusively runs do while holding a file lock, because several processes may want the same program.
func Exclusively(lockPath string, do func() error) error {
	lock, err := os.OpenFile(lockPath, os.O_CREATE|os.O_RDONLY, 0o644)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", lockPath, err)
	}
	return do()
}

// RunInstaller says what it runs, and shows the output only of a failure.
func RunInstaller(ctx context.Context, command ...string) error {
	line := strings.Join(command, " ")
	fmt.Fprintln(os.Stderr, "Installing:", line)
	if output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", line, err, output)
	}
	return nil
}
