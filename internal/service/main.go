// Package service is the frame of every long-running deployable: settings,
// logging, health routes, metrics and a graceful shutdown.
package service

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/fleetview-dev/fleetview/internal/settings"
)

// Settings is satisfied by any struct that embeds settings.Process.
type Settings interface {
	ProcessSettings() settings.Process
}

// Process is what a deployable's parts share.
type Process struct {
	Logger  *slog.Logger
	Metrics *prometheus.Registry

	name     string
	settings settings.Process
}

// NewProcess sets up JSON logging to standard error and a metrics registry.
func NewProcess(name string, config settings.Process) *Process {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	logger := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: config.LogLevel}))
	return &Process{Logger: logger, Metrics: registry, name: name, settings: config}
}

// Main is the whole main function of a deployable without subcommands. It
// answers --help and --version, loads S, and calls run with a context that ends
// on SIGINT or SIGTERM. If run fails, the process exits with status 1.
func Main[S Settings](name, summary string, run func(context.Context, *Process, S) error) {
	switch args := os.Args[1:]; {
	case len(args) == 0:
	case slices.Contains([]string{"-h", "-help", "--help", "help"}, args[0]):
		fmt.Printf("%s: %s\n\nSettings, as environment variables:\n%s", name, summary, settings.Usage[S]())
		return
	case slices.Contains([]string{"-version", "--version", "version"}, args[0]):
		fmt.Println(name, Version())
		return
	default:
		exit(name, fmt.Errorf("unexpected argument %q; settings are environment variables, which --help lists", args[0]))
	}

	config, err := settings.Load[S]()
	if err != nil {
		exit(name, err)
	}
	ctx, stop := SignalContext()
	process := NewProcess(name, config.ProcessSettings())
	slog.SetDefault(process.Logger)
	err = run(ctx, process, config)
	stop()
	if err != nil {
		exit(name, err)
	}
}

// SignalContext ends on the first SIGINT or SIGTERM. A second one kills the process.
func SignalContext() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func exit(name string, err error) {
	fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
	os.Exit(1)
}
