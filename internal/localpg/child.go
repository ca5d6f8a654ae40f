package localpg

import (
	"context"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// nobody runs the server when we are root, which PostgreSQL refuses to run as.
const nobody = 65534

// HandOver gives a directory to the user that a Command runs as.
func HandOver(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(dir, nobody, nobody)
}

// Command runs a program in a directory, never as root, and with none of our environment.
func Command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	command.Env = []string{"LC_ALL=" + utf8Locale(), "TZ=UTC"}
	command.SysProcAttr = ChildAttributes()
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

// FreePort returns one on loopback.
func FreePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
