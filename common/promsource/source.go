// Package promsource builds the resolver from the settings, in the same way for
// the collector and the organization API.
package promsource

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/config"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/projectwatch"
	"github.com/fleetview-dev/fleetview/common/promresolver"
)

// Source is the way to the garden and the shoots. In mock mode its fields are nil, unless it comes from OpenWithin.
type Source struct {
	GardenConfig *rest.Config
	Garden       *garden.Client
	Projects     *projectwatch.Watcher
	Resolver     *promresolver.Resolver

	mock bool
}

// Open reads the files that the settings name. It makes no request. registerer may be nil.
func Open(s Settings, logger *slog.Logger, registerer prometheus.Registerer) (*Source, error) {
	if s.Mode == Mock {
		return &Source{}, nil
	}
	return open(s, nil, logger, registerer)
}

// OpenWithin is Open for a plain Gardener. The scope takes the place of Fundament's labels and
// of s.GardenNamespaces, and Shoots are found by their UIDs. Mock mode follows the garden too.
func OpenWithin(s Settings, scope garden.Scope, logger *slog.Logger, registerer prometheus.Registerer) (*Source, error) {
	s.GardenNamespaces = nil
	return open(s, &scope, logger, registerer)
}

func open(s Settings, scope *garden.Scope, logger *slog.Logger, registerer prometheus.Registerer) (*Source, error) {
	source := &Source{mock: s.Mode == Mock}
	options, err := resolverOptions(s)
	if err != nil {
		return nil, err
	}

	if source.GardenConfig, err = garden.LoadConfig(s.Kubeconfig); err == nil {
		source.Garden, err = garden.NewClient(source.GardenConfig)
	}
	if err != nil {
		var otherwise string
		if scope == nil {
			otherwise = " (PROMETHEUS_URL=mock needs none)"
		}
		return nil, fmt.Errorf("GARDENER_KUBECONFIG: %w; it takes the garden's kubeconfig file%s", err, otherwise)
	}
	if options.ByShootUID = scope != nil; options.ByShootUID {
		source.Garden, err = source.Garden.Within(*scope)
	}
	if err == nil {
		source.Projects, err = projectwatch.New(source.Garden, projectwatch.Options{Static: s.GardenNamespaces, Logger: logger, Registerer: registerer})
	}
	if err != nil {
		return nil, fmt.Errorf("GARDEN_NAMESPACES: %w", err)
	}

	options.Namespaces, options.Logger, options.Registerer = source.Projects, logger, registerer
	if source.Resolver, err = promresolver.New(source.Garden, options); err != nil {
		return nil, fmt.Errorf("PROMETHEUS_URL: %w", err)
	}
	source.Projects.Subscribe("resolver", func(_ context.Context, event projectwatch.Event) error {
		if event.Type == projectwatch.Removed {
			source.Resolver.ForgetNamespace(event.Namespace)
		}
		return nil
	})
	return source, nil
}

// Mock reports whether numbers must be invented, with package mockmetrics.
func (s *Source) Mock() bool { return s.mock || s.Resolver == nil }

// Listed returns nil once the garden's Shoots and Projects have been listed, or if there is no garden to list.
func (s *Source) Listed(ctx context.Context) error {
	if s.Resolver == nil {
		return nil
	}
	if err := s.Resolver.WaitForSync(ctx); err != nil {
		return fmt.Errorf("the garden has never been listed: %w", err)
	}
	return nil
}

// Run follows the garden until ctx ends. It is a service.Parts worker.
func (s *Source) Run(ctx context.Context) error {
	if s.Resolver == nil {
		return nil
	}
	ctx = klog.NewContext(ctx, logr.FromSlogHandler(slog.Default().Handler())) // client-go's lines become JSON too
	var watches sync.WaitGroup
	watches.Go(func() { s.Projects.Run(ctx) })
	watches.Go(func() { s.Resolver.Run(ctx) })
	watches.Wait()
	return nil
}

func resolverOptions(s Settings) (promresolver.Options, error) {
	options := promresolver.Options{AllowedHosts: s.AllowedHosts}
	if s.CAFile != "" {
		var err error
		if options.ExtraRoots, err = loadRoots(s.CAFile); err != nil {
			return options, fmt.Errorf("PROMETHEUS_CA_FILE: %w; it takes a PEM file", err)
		}
	}

	if !s.Mode.Central() {
		if s.HTTPConfigFile != "" {
			return options, errors.New("PROMETHEUS_HTTP_CONFIG is set, but applies only when PROMETHEUS_URL is a central store's URL")
		}
		return options, nil
	}
	options.Central = &promresolver.Central{URL: string(s.Mode), ClusterLabel: string(s.ClusterLabel), HTTP: config.DefaultHTTPClientConfig}
	if s.HTTPConfigFile != "" {
		loaded, err := loadHTTPConfig(s.HTTPConfigFile)
		if err != nil {
			return options, fmt.Errorf("PROMETHEUS_HTTP_CONFIG: %w; it takes a file in Prometheus's HTTP client format", err)
		}
		options.Central.HTTP = loaded
	}
	return options, nil
}
