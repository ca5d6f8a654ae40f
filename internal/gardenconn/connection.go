// Package gardenconn sets up a process's connection to the garden from its settings: the
// client, the Projects that are ours, the resolver, and for the collector all else that it reads there.
package gardenconn

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Connection is the way to the garden and the shoots. Its constructors read the files that the settings name, and make no request.
type Connection struct {
	// These are nil in mock mode on Fundament, which needs no garden.
	Config   *rest.Config
	Client   *garden.Client
	Projects *Projects
	Resolver *promresolver.Resolver
	// Facts is set only by OpenWithFacts.
	Facts *Facts
	// Mock means that numbers must be invented.
	Mock bool
}

// Connect is for a process that asks no shoot, and so returns no Resolver. metrics may be nil.
func Connect(s Settings, logger *slog.Logger, metrics prometheus.Registerer) (*Connection, error) {
	c := &Connection{}
	var err error
	c.Config, err = garden.LoadContext(s.Kubeconfig, s.Context)
	if err == nil {
		c.Client, err = garden.NewClient(c.Config)
	}
	if err != nil {
		return nil, fmt.Errorf("GARDENER_KUBECONFIG: %w; it takes the garden's kubeconfig file", err)
	}

	options := ProjectOptions{Logger: logger, Registerer: metrics}
	if s.Source == fleet.Gardener {
		c.Client, err = c.Client.Within(garden.Scope{Projects: s.Projects.parsed, Namespaces: s.Namespaces})
	} else {
		options.Static = s.Namespaces
	}
	if err == nil {
		c.Projects, err = NewProjects(c.Client, options)
	}
	if err != nil {
		return nil, fmt.Errorf("GARDEN_NAMESPACES: %w", err)
	}
	return c, nil
}

// Open is Connect with a Resolver.
func Open(s Settings, p Prometheus, logger *slog.Logger, metrics prometheus.Registerer) (*Connection, error) {
	return open(s, p, false, logger, metrics)
}

// OpenWithFacts is Open for the collector.
func OpenWithFacts(s Settings, p Prometheus, logger *slog.Logger, metrics prometheus.Registerer) (*Connection, error) {
	return open(s, p, true, logger, metrics)
}

func open(s Settings, p Prometheus, withFacts bool, logger *slog.Logger, metrics prometheus.Registerer) (*Connection, error) {
	plain := s.Source == fleet.Gardener
	if p.Mode == Mock && !plain {
		return &Connection{Mock: true}, nil
	}
	options, err := p.ResolverOptions()
	if err != nil {
		return nil, err
	}
	c, err := Connect(s, logger, metrics)
	if err != nil && !plain {
		return nil, fmt.Errorf("%w (PROMETHEUS_URL=mock needs no garden)", err)
	}
	if err != nil {
		return nil, err
	}
	c.Mock = p.Mode == Mock

	options.ByShootUID = plain
	options.Namespaces = c.Projects
	options.Logger = logger
	options.Registerer = metrics
	if withFacts {
		c.Facts = newFacts(c.Client, c.Projects, logger)
		options.Shoots = c.Facts.shoots
	}
	c.Resolver, err = promresolver.New(c.Client, options)
	if err != nil {
		return nil, fmt.Errorf("PROMETHEUS_URL: %w", err)
	}
	c.Projects.Subscribe("resolver", func(_ context.Context, event Event) error {
		if event.Type == Removed {
			c.Resolver.ForgetNamespace(event.Namespace)
		}
		return nil
	})
	return c, nil
}

// Listed returns nil once the garden's Shoots and Projects have been listed, or if there is no garden to list.
func (c *Connection) Listed(ctx context.Context) error {
	if c.Resolver == nil {
		return nil
	}
	if err := c.Resolver.WaitForSync(ctx); err != nil {
		return fmt.Errorf("the garden has never been listed: %w", err)
	}
	return nil
}

// Follow starts the watches of a Connection with a Resolver. They outlive ctx and end only with
// stop, because a request that is still running at shutdown would take their end for its shoot's failure.
func (c *Connection) Follow(ctx context.Context) (stop func()) {
	if c.Resolver == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	ctx = klog.NewContext(ctx, logr.FromSlogHandler(slog.Default().Handler())) // client-go's lines become JSON too
	var watches sync.WaitGroup
	watches.Go(func() { c.Projects.Run(ctx) })
	watches.Go(func() { c.Resolver.Run(ctx) })
	if c.Facts != nil {
		watches.Go(func() { c.Facts.run(ctx) })
	}
	return func() {
		cancel()
		watches.Wait()
	}
}
