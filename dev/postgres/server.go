// Package postgres runs a private PostgreSQL server on loopback.
package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/dev/install"
	"github.com/fleetview-dev/fleetview/dev/process"
)

// nobody runs the server when we are root, which PostgreSQL refuses to run as.
const nobody = 65534

// Options tunes a server.
type Options struct {
	// Durable keeps fsync on, as in production. Benchmarks need it; tests are faster without.
	Durable bool
	// Dir keeps the data after Close, for the next Start. Without it, the data is temporary.
	Dir string
	// StandbyOf makes it a streaming replica of that server.
	StandbyOf *Server
}

// Server is a PostgreSQL instance.
type Server struct {
	// URL connects as the superuser to the database "postgres".
	URL string

	bin, dir string
	lasting  bool
	args     []string
	running  *process.Process
}

// Start finds or installs PostgreSQL, and starts an instance.
func Start(ctx context.Context, options Options) (*Server, error) {
	bin, err := install.Postgres(ctx)
	if err != nil {
		return nil, err
	}
	port, err := freePort(ctx)
	if err != nil {
		return nil, err
	}
	dir := options.Dir
	if dir == "" {
		dir, err = os.MkdirTemp("", "fleetview-postgres-")
	} else {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, err
	}

	kept, err := os.ReadFile(filepath.Join(dir, passwordFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	initialized := err == nil
	password := cmp.Or(string(kept), rand.Text())
	s := &Server{
		URL: fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", password, port),
		bin: bin, dir: dir, lasting: options.Dir != "",
		args: []string{
			"-D", "data", "-p", strconv.Itoa(port), "-c", "listen_addresses=127.0.0.1",
			"-c", "unix_socket_directories=", "-c", "max_connections=300",
		},
	}
	if !options.Durable {
		s.args = append(s.args, "-c", "fsync=off", "-c", "full_page_writes=off")
	}
	if primary := options.StandbyOf; primary != nil {
		s.URL = Database(primary.URL).At(Database(s.URL).Address()).AdminURL()
		err = s.prepare(ctx, "pg_basebackup", "--dbname", primary.URL, "-D", "data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	} else if !initialized {
		err = s.initialize(ctx, password)
	}
	if err == nil {
		err = s.Resume(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// passwordFile gets its name last, so that a first start that was cut short is done again.
const passwordFile = "password"

func (s *Server) initialize(ctx context.Context, password string) error {
	// The directory is private, so the file in it need not be.
	draft := filepath.Join(s.dir, "new-password")
	if err := errors.Join(os.RemoveAll(filepath.Join(s.dir, "data")), os.WriteFile(draft, []byte(password), 0o644)); err != nil {
		return err
	}
	err := s.prepare(ctx, "initdb", "-D", "data", "--username=postgres", "--pwfile=new-password",
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale="+utf8Locale(), "--no-sync")
	if err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(s.dir, passwordFile))
}

// prepare runs a program that fills the data directory.
func (s *Server) prepare(ctx context.Context, program string, args ...string) error {
	if err := handOver(s.dir); err != nil {
		return err
	}
	if output, err := s.command(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// handOver gives a directory to the user that runs the servers.
func handOver(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(dir, nobody, nobody)
}

// Resume starts the server again after Pause, with the same data and port.
func (s *Server) Resume(ctx context.Context) error {
	running, err := process.StartCommand(s.command(context.WithoutCancel(ctx), "postgres", s.args...))
	if err != nil {
		return fmt.Errorf("start PostgreSQL: %w", err)
	}
	s.running = running
	return awaitLogin(ctx, running, s.URL)
}

func awaitLogin(ctx context.Context, server *process.Process, url string) error {
	for {
		connection, err := pgx.Connect(ctx, url)
		if err == nil {
			return connection.Close(ctx)
		}
		select {
		case <-server.Exited():
			return fmt.Errorf("the database server ended at start:\n%s", server.Output())
		case <-ctx.Done():
			return fmt.Errorf("wait for the database server: %w", err)
		case <-time.After(30 * time.Millisecond):
		}
	}
}

// Pause shuts the server down, cutting its connections, and keeps the data.
func (s *Server) Pause() error {
	if s.running == nil {
		return nil
	}
	running := s.running
	s.running = nil
	return running.StopWith(syscall.SIGINT)
}

// Close stops the server and removes its data, unless that is meant to last.
func (s *Server) Close() error {
	if s.lasting {
		return s.Pause()
	}
	return errors.Join(s.Pause(), os.RemoveAll(s.dir))
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	return unprivileged(ctx, s.dir, filepath.Join(s.bin, program), args...)
}

func unprivileged(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	command.Env = []string{"LC_ALL=" + utf8Locale(), "TZ=UTC"}
	command.SysProcAttr = process.Attributes()
	if os.Geteuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return command
}

// utf8Locale knows the letter case of non-ASCII text, as a production database does.
func utf8Locale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
