package cli

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/common/database"
	"github.com/fleetview-dev/fleetview/common/service"
	"github.com/fleetview-dev/fleetview/common/settings"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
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

// withParts builds the parts, on a database that is fit for them.
func withParts(ctx context.Context, use func(parts) error) error {
	return withUncheckedParts(ctx, func(p parts) error {
		if err := checkDatabase(ctx, p.pool, p.settings.Setting); err != nil {
			return err
		}
		return use(p)
	})
}

func withUncheckedParts(ctx context.Context, use func(parts) error) error {
	config, err := settings.Load[Settings]()
	if err != nil {
		return err
	}
	p := parts{settings: config, process: service.NewProcess("collector", config.Process)}
	slog.SetDefault(p.process.Logger)
	from, err := openSource(config.CatalogSettings.Settings, config.Settings, p.process.Logger, p.process.Metrics)
	if err != nil {
		return err
	}
	if p.pool, err = database.Connect(ctx, string(config.DatabaseURL), database.Options{Application: "fleetview-collector", MaxConns: poolSize}); err != nil {
		return err
	}
	defer p.pool.Close()

	return from.withSyncer(ctx, p.pool, config.CatalogInterval.Duration, func(syncer *catalog.Syncer) error {
		p.syncer, p.mode = syncer, newMode(config, from.garden, syncer)
		p.collector = &inventory.Collector{Store: syncer.Store, Shoots: p.mode, Timeout: config.Timeout.Duration}
		p.heartbeat = fleet.Heartbeat{Worker: fleet.WorkerInventory, Interval: config.Interval.Duration, Mock: from.garden.Mock(), Central: config.Mode.Central()}
		return use(p)
	})
}

func checkDatabase(ctx context.Context, pool *pgxpool.Pool, source fleetsource.Setting) error {
	if err := database.CheckSchema(ctx, pool); err != nil {
		return err
	}
	return source.Check(ctx, pool)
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
func asOwner(ctx context.Context, admin *pgxpool.Pool, source fleetsource.Setting, use func(*pgxpool.Pool) error) error {
	owner, err := layout.OwnerPool(ctx, admin, "")
	if err != nil {
		return err
	}
	defer owner.Close()
	if err := owner.Ping(ctx); err != nil {
		return fmt.Errorf("DATABASE_URL must name the administrator who has run `collector migrate`: %w", err)
	}
	if err := checkDatabase(ctx, owner, source); err != nil {
		return err
	}
	return use(owner)
}
