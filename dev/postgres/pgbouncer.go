package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleetview-dev/fleetview/dev/install"
	"github.com/fleetview-dev/fleetview/dev/process"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/localpg"
)

// BehindPgBouncer runs that pooler in a pool_mode, and returns the database as its clients reach it.
// In transaction mode, each transaction gets another server connection than the last.
func (d Database) BehindPgBouncer(ctx context.Context, mode string) (pooled Database, stop func(), err error) {
	program, err := install.PgBouncer(ctx)
	if err != nil {
		return "", nil, err
	}
	port, err := localpg.FreePort(ctx)
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp("", "fleetview-pgbouncer-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir) // it has read its files once it lets us in

	server := d.parsed()
	users := ""
	password, _ := server.User.Password()
	for _, role := range append(database.Logins(), server.User.Username()) {
		users += fmt.Sprintf("%q %q\n", role, password)
	}
	config := fmt.Sprintf(`[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = %s
server_round_robin = 1
`, server.Hostname(), server.Port(), port, mode)
	err = errors.Join(localpg.HandOver(dir), os.WriteFile(filepath.Join(dir, "users"), []byte(users), 0o644), os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o644))
	if err != nil {
		return "", nil, err
	}
	running, err := process.StartCommand(localpg.Command(context.WithoutCancel(ctx), dir, program, "config"))
	if err != nil {
		return "", nil, err
	}
	pooled = d.At(fmt.Sprint("127.0.0.1:", port))
	if err := localpg.AwaitLogin(ctx, pooled.AdminURL(), running.Exited()); err != nil {
		running.Kill()
		return "", nil, fmt.Errorf("%w\n%s", err, running.Output())
	}
	return pooled, running.Kill, nil
}
