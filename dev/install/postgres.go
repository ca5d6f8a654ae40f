package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const (
	oldestPostgres = 15
	newestPostgres = 18
)

// Postgres returns the directory with initdb and postgres. POSTGRES_BIN names
// one outright, and POSTGRES_VERSION asks for one major version. Otherwise the
// newest supported installation wins.
func Postgres(ctx context.Context) (string, error) {
	if bin := os.Getenv("POSTGRES_BIN"); bin != "" {
		return bin, nil
	}
	wanted := 0
	if text := os.Getenv("POSTGRES_VERSION"); text != "" {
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
	err = Exclusively(filepath.Join(cache, "postgresql.lock"), func() error {
		bin = findPostgres(ctx, cache, wanted)
		if bin != "" {
			return nil
		}
		if err := installPostgres(ctx, wanted); err != nil {
			return err
		}
		bin = findPostgres(ctx, cache, wanted)
		if bin == "" {
			return errors.New("the package manager installed no suitable version")
		}
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("find PostgreSQL %d to %d (install it and set POSTGRES_BIN to its bin directory): %w",
			oldestPostgres, newestPostgres, err)
	}
	return bin, nil
}

func installPostgres(ctx context.Context, wanted int) error {
	major := strconv.Itoa(cmp.Or(wanted, newestPostgres))
	switch {
	case Has("micromamba"):
		_, err := Conda(ctx, "postgresql-"+major, "initdb", "postgresql="+major)
		return err
	case Has("apt-get") && wanted != 0:
		return Apt(ctx, "postgresql-"+major)
	case Has("apt-get"):
		return Apt(ctx, "postgresql")
	case Has("brew"):
		return run(ctx, "brew", "install", "postgresql@"+major)
	}
	return errors.New("none of micromamba, apt-get and brew is there to install it")
}

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

func findPostgres(ctx context.Context, cache string, wanted int) string {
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
		output, err := exec.CommandContext(ctx, initdb, "--version").Output()
		match := majorVersion.FindSubmatch(output)
		if err != nil || match == nil {
			continue
		}
		major, _ := strconv.Atoi(string(match[1]))
		if major > bestMajor && major <= newestPostgres && (wanted == 0 || major == wanted) {
			best = filepath.Dir(initdb)
			bestMajor = major
		}
	}
	return best
}
