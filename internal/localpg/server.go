// Package localpg finds or installs PostgreSQL, and runs a private server on loopback.
package localpg

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// The names in a server's directory. PasswordFile gets its name last, so that a first start that was cut short is done again.
const (
	DataFolder   = "data"
	PasswordFile = "password"
	logFile      = "postgres.log"
)

// Server is a PostgreSQL instance.
type Server struct {
	// URL connects as the superuser to the database "postgres".
	URL string

	bin, dir string
	args     []string
	// running is nil while it is stopped.
	running *os.Process
	exited  chan struct{}
}

// StoredVersion returns the major version that alone can open a directory, or 0 for a new one.
func StoredVersion(dir string) int {
	text, _ := os.ReadFile(filepath.Join(dir, DataFolder, "PG_VERSION")) // Start reports what is wrong with the directory
	major, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return major
}

// Start runs the programs in bin on a directory, which it sets up if that is new. Settings are of the form name=value.
func Start(ctx context.Context, bin, dir string, settings ...string) (*Server, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	port, err := FreePort(ctx)
	if err != nil {
		return nil, err
	}
	kept, err := os.ReadFile(filepath.Join(dir, PasswordFile))
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return nil, err
	}
	password := cmp.Or(string(kept), rand.Text())
	s := &Server{
		URL: fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", password, port),
		bin: bin, dir: dir, args: []string{"-D", DataFolder, "-p", strconv.Itoa(port)},
	}
	for _, setting := range append([]string{"listen_addresses=127.0.0.1", "unix_socket_directories="}, settings...) {
		s.args = append(s.args, "-c", setting)
	}
	if isNew {
		if err := s.initialize(ctx, password); err != nil {
			return nil, err
		}
	}
	if err := s.Resume(ctx); err != nil {
		s.Pause()
		return nil, err
	}
	return s, nil
}

func (s *Server) initialize(ctx context.Context, password string) error {
	// The directory is private, so the file in it need not be.
	draft := filepath.Join(s.dir, "new-password")
	if err := errors.Join(os.RemoveAll(filepath.Join(s.dir, DataFolder)), os.WriteFile(draft, []byte(password), 0o644), HandOver(s.dir)); err != nil {
		return err
	}
	initdb := Command(ctx, s.dir, filepath.Join(s.bin, "initdb"), "-D", DataFolder, "--username=postgres", "--pwfile=new-password",
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale="+utf8Locale(), "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return os.Rename(draft, filepath.Join(s.dir, PasswordFile))
}

// Resume starts the server again after Pause, with the same data and port.
func (s *Server) Resume(ctx context.Context) error {
	log, err := os.Create(filepath.Join(s.dir, logFile))
	if err != nil {
		return err
	}
	defer log.Close()
	command := Command(context.WithoutCancel(ctx), s.dir, filepath.Join(s.bin, "postgres"), s.args...)
	command.Stderr = log
	if err := command.Start(); err != nil {
		return fmt.Errorf("start PostgreSQL: %w", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // the log says why
		close(exited)
	}()
	s.running = command.Process
	s.exited = exited
	if err := AwaitLogin(ctx, s.URL, exited); err != nil {
		said, _ := os.ReadFile(log.Name()) // err stands without it
		return fmt.Errorf("%w\n%s", err, said)
	}
	return nil
}

// Exited is closed when the server has ended.
func (s *Server) Exited() <-chan struct{} { return s.exited }

// Pause shuts the server down, cutting its connections, and keeps the data.
func (s *Server) Pause() {
	if s.running != nil {
		_ = s.running.Signal(syscall.SIGINT) // it may have ended by itself
		<-s.exited
		s.running = nil
	}
}

// AwaitLogin returns once a server that has just started admits a URL, or has exited.
func AwaitLogin(ctx context.Context, url string, exited <-chan struct{}) error {
	for {
		connection, err := pgx.Connect(ctx, url)
		if err == nil {
			return connection.Close(ctx)
		}
		select {
		case <-exited:
			return errors.New("the database server ended at start")
		case <-ctx.Done():
			return fmt.Errorf("wait for the database server: %w", err)
		case <-time.After(30 * time.Millisecond):
		}
	}
}
