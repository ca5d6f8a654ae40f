package cli

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/collector/internal/source/fundament"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/common/service"
	"github.com/fleetview-dev/fleetview/common/settings"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/layout"
)

// poolSize does not grow with the workers, which spend their time waiting for shoots.
const poolSize = 8

// parts is what the commands that read shoots have in common.
type parts struct {
	settings  Settings
	process   *service.Process
	pool      *pgxpool.Pool
	syncer    *catalog.Syncer
	mode      mode
	collector *inventory.Collector
	// heartbeat is the inventory's. The pages learn of mock mode from it.
	heartbeat fleet.Heartbeat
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
	metrics, err := promsource.Open(config.Settings, p.process.Logger, p.process.Metrics)
	if err != nil {
		return err
	}
	if p.pool, err = open(ctx, string(config.DatabaseURL), database.Options{Application: "fleetview-collector", MaxConns: poolSize}); err != nil {
		return err
	}
	defer p.pool.Close()

	// The resolver outlives ctx: if it stopped first, running attempts would record that as their shoot's failure.
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go func() { _ = metrics.Run(following) }() // never fails
	return withSyncer(ctx, p.pool, config.CatalogSettings, func(syncer *catalog.Syncer) error {
		p.syncer, p.mode = syncer, newMode(config, metrics, syncer)
		p.collector = &inventory.Collector{Store: syncer.Store, Shoots: p.mode, Timeout: config.Timeout.Duration}
		p.heartbeat = fleet.Heartbeat{Worker: fleet.WorkerInventory, Interval: config.Interval.Duration, Mock: metrics.Mock()}
		return use(p)
	})
}

func withSyncer(ctx context.Context, pool *pgxpool.Pool, config CatalogSettings, use func(*catalog.Syncer) error) error {
	source, err := fundament.Open(ctx, pool)
	if err != nil {
		return err
	}
	defer source.Close()
	return use(&catalog.Syncer{Store: store.New(pool), Source: source, Interval: config.CatalogInterval.Duration})
}

// withAdmin connects for a command that needs only the database.
func withAdmin(ctx context.Context, config settings.Database, use func(*pgxpool.Pool) error) error {
	pool, err := database.Connect(ctx, string(config.DatabaseURL), database.Options{Application: "fleetview-admin", MaxConns: 1})
	if err != nil {
		return err
	}
	defer pool.Close()
	return use(pool)
}

// asOwner needs no more of an administrator than `collector migrate` does: membership in the owner's role.
func asOwner(ctx context.Context, admin *pgxpool.Pool, use func(*pgxpool.Pool) error) error {
	owner, err := layout.OwnerPool(ctx, admin, "")
	if err != nil {
		return err
	}
	defer owner.Close()
	if err := owner.Ping(ctx); err != nil {
		return fmt.Errorf("DATABASE_URL must name the administrator who has run `collector migrate`: %w", err)
	}
	if err := database.CheckSchema(ctx, owner); err != nil {
		return err
	}
	return use(owner)
}
