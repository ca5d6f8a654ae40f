package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
)

const (
	readinessTimeout  = 3 * time.Second
	readHeaderTimeout = 10 * time.Second
	idleTimeout       = 2 * time.Minute
	maxHeaderBytes    = 64 << 10
)

// Parts is what a deployable hands to Serve. Each field is optional.
type Parts struct {
	// Handler gets every request but those for /livez, /readyz and /version.
	Handler http.Handler
	// Ready decides /readyz. Its error is logged and not shown to the caller.
	Ready func(context.Context) error
	// Workers run until their context ends. One that fails stops the process.
	Workers []func(context.Context) error
}

// Serve listens and runs the workers until ctx ends, then gives running
// requests SHUTDOWN_TIMEOUT to finish. Request contexts do not end with ctx,
// so a handler that streams must watch ctx itself.
func (p *Process) Serve(ctx context.Context, parts Parts) error {
	p.limitMemory(memlimit.FromCgroup)
	var listen net.ListenConfig
	listener, err := listen.Listen(ctx, "tcp", string(p.settings.ListenAddr))
	if err != nil {
		return fmt.Errorf("LISTEN_ADDR: %w", err)
	}
	started := []any{"service", p.name, "version", Version(), "addr", listener.Addr().String()}

	group, ctx := errgroup.WithContext(ctx)
	if p.settings.MetricsAddr != "" {
		metricsListener, err := listen.Listen(ctx, "tcp", string(p.settings.MetricsAddr))
		if err != nil {
			return errors.Join(fmt.Errorf("METRICS_ADDR: %w", err), listener.Close())
		}
		started = append(started, "metrics_addr", metricsListener.Addr().String())
		metrics := http.NewServeMux()
		metrics.Handle("GET /metrics", promhttp.HandlerFor(p.Metrics, promhttp.HandlerOpts{}))
		group.Go(func() error { return p.serveHTTP(ctx, metricsListener, metrics) })
	}
	group.Go(func() error { return p.serveHTTP(ctx, listener, p.routes(parts)) })
	for _, work := range parts.Workers {
		group.Go(func() error { return work(ctx) })
	}
	p.Logger.Info("listening", started...)
	return group.Wait()
}

func (p *Process) routes(parts Parts) http.Handler {
	mux := http.NewServeMux()
	if parts.Handler != nil {
		mux.Handle("/", parts.Handler)
	}
	mux.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n")
	})
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if parts.Ready != nil {
			ctx, cancel := context.WithTimeout(r.Context(), readinessTimeout)
			defer cancel()
			if err := parts.Ready(ctx); err != nil {
				p.Logger.Warn("not ready", "error", err)
				http.Error(w, "not ready; the log says why", http.StatusServiceUnavailable)
				return
			}
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	mux.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"name": p.name, "version": Version()})
	})
	return mux
}

func (p *Process) serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	// gRPC needs HTTP/2, and TLS ends at the ingress.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	server := &http.Server{
		Handler:           handler,
		Protocols:         &protocols,
		ReadHeaderTimeout: readHeaderTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(p.Logger.Handler(), slog.LevelWarn),
	}

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve on %s: %w", listener.Addr(), err)
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.settings.ShutdownTimeout.Duration)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		p.Logger.Warn("closing requests that outlasted SHUTDOWN_TIMEOUT", "error", err)
		return server.Close()
	}
	return nil
}
