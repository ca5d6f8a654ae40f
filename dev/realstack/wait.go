//go:build e2e

package realstack

import (
	"context"
	"fmt"
	"net"
	"time"
)

// waitTimeout bounds each wait. It is generous, for machines under heavy load.
const waitTimeout = 4 * time.Minute

// WaitFor calls check until it returns nil. If that takes minutes, the error
// holds what check last said.
func WaitFor(ctx context.Context, what string, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	var last error
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w", what, last)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// freePort is for programs that do not tell which port they took.
func freePort(ctx context.Context) (string, error) {
	var listen net.ListenConfig
	listener, err := listen.Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}
