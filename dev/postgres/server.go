// Package postgres runs temporary PostgreSQL servers, and prepares databases on them.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleetview-dev/fleetview/dev/install"
	"github.com/fleetview-dev/fleetview/internal/localpg"
)

// Options tunes a server.
type Options struct {
	// Durable keeps fsync on, as in production. Benchmarks need it; tests are faster without.
	Durable bool
	// StandbyOf makes it a streaming replica of that server.
	StandbyOf *Server
	// Settings are of the form name=value.
	Settings []string
}

// Server is a PostgreSQL instance whose data ends with it.
type Server struct {
	*localpg.Server
	// Bin has its programs.
	Bin string
	dir string
}

// Start finds or installs PostgreSQL, and starts an instance.
func Start(ctx context.Context, options Options) (_ *Server, err error) {
	s := &Server{}
	s.Bin, err = install.Postgres(ctx)
	if err != nil {
		return nil, err
	}
	s.dir, err = os.MkdirTemp("", "fleetview-postgres-")
	if err != nil {
		return nil, err
	}
	settings := append([]string{"max_connections=300"}, options.Settings...)
	if !options.Durable {
		settings = append(settings, "fsync=off", "full_page_writes=off")
	}
	if options.StandbyOf != nil {
		err = s.copyFrom(ctx, options.StandbyOf)
	}
	if err == nil {
		s.Server, err = localpg.Start(ctx, s.Bin, s.dir, settings...)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	return s, nil
}

func (s *Server) copyFrom(ctx context.Context, primary *Server) error {
	if err := errors.Join(localpg.HandOver(s.dir), os.Link(filepath.Join(primary.dir, localpg.PasswordFile), filepath.Join(s.dir, localpg.PasswordFile))); err != nil {
		return err
	}
	backup := localpg.Command(ctx, s.dir, filepath.Join(s.Bin, "pg_basebackup"),
		"--dbname", primary.URL, "-D", localpg.DataFolder, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	if output, err := backup.CombinedOutput(); err != nil {
		return fmt.Errorf("pg_basebackup: %w\n%s", err, output)
	}
	return nil
}

// Close stops the server and removes its data.
func (s *Server) Close() error {
	s.Pause()
	return os.RemoveAll(s.dir)
}
