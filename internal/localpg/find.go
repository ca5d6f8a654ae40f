package localpg

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

const (
	oldestPostgres = 15
	newestPostgres = 18
)

// Find returns the directory with initdb and postgres. POSTGRES_BIN names one outright. Otherwise it has the major
// version that is wanted, or that of POSTGRES_VERSION, or else the newest. micromamba installs one that is missing into the cache.
func Find(ctx context.Context, wanted int) (string, error) {
	if bin := os.Getenv("POSTGRES_BIN"); bin != "" {
		major, err := majorOf(ctx, filepath.Join(bin, "initdb"))
		if err != nil {
			return "", fmt.Errorf("POSTGRES_BIN takes the directory that has initdb: %w", err)
		}
		if wanted != 0 && major != wanted {
			return "", fmt.Errorf("the data needs PostgreSQL %d, and POSTGRES_BIN has %d: unset that, or point it at %[1]d", wanted, major)
		}
		return filepath.Abs(bin)
	}
	if text := os.Getenv("POSTGRES_VERSION"); text != "" && wanted == 0 {
		var err error
		wanted, err = strconv.Atoi(text)
		if err != nil || wanted < oldestPostgres || wanted > newestPostgres {
			return "", fmt.Errorf("POSTGRES_VERSION=%s: it takes a major version from %d to %d", text, oldestPostgres, newestPostgres)
		}
	}
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}

	var bin string
	// The lock keeps us from finding what another process has half installed.
	err = Exclusively(filepath.Join(cache, "postgresql.lock"), func() (err error) {
		bin = findInstalled(ctx, cache, wanted)
		if bin != "" {
			return nil
		}
		if !Has("micromamba") {
			return &MissingError{wanted}
		}
		major := strconv.Itoa(cmp.Or(wanted, newestPostgres))
		bin, err = Conda(ctx, "postgresql-"+major, "initdb", "postgresql="+major)
		return err
	})
	return bin, err
}

// MissingError means that only the system's package manager could install PostgreSQL.
type MissingError struct {
	// major is 0 if any will do.
	major int
}

func (e *MissingError) Error() string {
	versions := fmt.Sprintf("%d to %d", oldestPostgres, newestPostgres)
	if e.major != 0 {
		versions = strconv.Itoa(e.major)
	}
	missing := "PostgreSQL " + versions + " is not installed, and micromamba is not there to fetch it"
	if e.Command() == "" {
		return missing + ": install either, or set POSTGRES_BIN to the directory that has initdb"
	}
	return missing + ". Set POSTGRES_BIN to the directory that has initdb, or run:\n\n  " + e.Command()
}

// Command installs it on this machine. It is empty if we do not know the package manager.
func (e *MissingError) Command() string {
	switch {
	case Has("apt-get"):
		return "sudo apt-get install " + e.DebianPackage()
	case Has("dnf"):
		return "sudo dnf install postgresql-server"
	case Has("brew"):
		return "brew install postgresql@" + strconv.Itoa(cmp.Or(e.major, newestPostgres))
	}
	return ""
}

// DebianPackage is its name for apt.
func (e *MissingError) DebianPackage() string {
	if e.major == 0 {
		return "postgresql"
	}
	return "postgresql-" + strconv.Itoa(e.major)
}

func majorOf(ctx context.Context, initdb string) (major int, _ error) {
	output, err := exec.CommandContext(ctx, initdb, "--version").Output()
	if err == nil {
		_, err = fmt.Sscanf(string(output), "initdb (PostgreSQL) %d", &major)
	}
	return major, err
}

func findInstalled(ctx context.Context, cache string, wanted int) string {
	var candidates []string
	for _, pattern := range []string{
		filepath.Join(cache, "postgresql-*"), "/usr/lib/postgresql/*", "/usr/pgsql-*",
		"/opt/homebrew/opt/postgresql@*", "/usr/local/opt/postgresql@*", "/home/linuxbrew/.linuxbrew/opt/postgresql@*",
	} {
		matches, _ := filepath.Glob(filepath.Join(pattern, "bin", "initdb")) // the patterns are well-formed
		candidates = append(candidates, matches...)
	}
	if onPath, err := exec.LookPath("initdb"); err == nil {
		if resolved, err := filepath.EvalSymlinks(onPath); err == nil {
			candidates = append(candidates, resolved)
		}
	}

	best := ""
	bestMajor := oldestPostgres - 1
	for _, initdb := range candidates {
		major, err := majorOf(ctx, initdb)
		if err == nil && major > bestMajor && major <= newestPostgres && (wanted == 0 || major == wanted) {
			best = filepath.Dir(initdb)
			bestMajor = major
		}
	}
	return best
}
