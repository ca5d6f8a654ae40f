package cli

import (
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/reconcile"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/common/service"
	"github.com/fleetview-dev/fleetview/common/settings"
)

// poolSize does not grow with the workers, which spend their time waiting for shoots.
const poolSize = 8

// parts is what the commands that read shoots have in common.
type parts struct {
	settings  Settings
	process   *service.Process
	pool      *pgxpool.Pool
	source    *promsource.Source
	collector *inventory.Collector
	// reconciler is nil in mock mode.
	reconciler *reconcile.Reconciler
}

type openDatabase func(context.Context, string, database.Options) (*pgxpool.Pool, error)

// withParts builds the parts, and follows the garden for as long as use runs.
func withParts(ctx context.Context, open openDatabase, use func(parts) error) error {
	config, err := settings.Load[Settings]()
	if err != nil {
		return err
	}
	p := parts{settings: config, process: service.NewProcess("collector", config.Process)}
	slog.SetDefault(p.process.Logger)
	if p.source, err = promsource.Open(config.Settings, p.process.Logger, p.process.Metrics); err != nil {
		return err
	}
	if p.pool, err = open(ctx, string(config.DatabaseURL), database.Options{Application: "fleetview-collector", MaxConns: poolSize}); err != nil {
		return err
	}
	defer p.pool.Close()

	p.collector = &inventory.Collector{Queries: store.New(p.pool), Resolver: p.source.Resolver, Timeout: config.Timeout.Duration}
	if !p.source.Mock() {
		p.reconciler = &reconcile.Reconciler{Pool: p.pool, Garden: p.source.Garden, Namespaces: p.source.Projects, Interval: config.ReconcileInterval.Duration}
	}

	// The resolver outlives ctx: if it stopped first, running attempts would record that as their shoot's failure.
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go func() { _ = p.source.Run(following) }() // never fails
	return use(p)
}

// withAdmin connects for a command that needs only the database.
func withAdmin(ctx context.Context, use func(*pgxpool.Pool) error) error {
	config, err := settings.Load[settings.Database]()
	if err != nil {
		return err
	}
	pool, err := database.Connect(ctx, string(config.DatabaseURL), database.Options{Application: "fleetview-admin", MaxConns: 1})
	if err != nil {
		return err
	}
	defer pool.Close()
	return use(pool)
}
