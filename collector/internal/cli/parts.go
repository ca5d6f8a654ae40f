package cli

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/inventory"
	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetsource"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/service"
	"github.com/fleetview-dev/fleetview/internal/settings"
	"github.com/fleetview-dev/fleetview/migrations/migrator"
)

// poolSize does not grow with the workers, which spend their time waiting for shoots.
const poolSize = 8

// parts is what the commands that read shoots have in common.
type parts struct {
	settings  Settings
	process   *service.Process
	pool      *pgxpool.Pool
	garden    *gardenconn.Connection
	syncer    *catalog.Syncer
	mode      mode
	collector *inventory.Collector
	// heartbeat is the inventory's. The pages learn of mock mode from it.
	heartbeat fleet.Heartbeat
}

// opener connects a command to its database.
type opener func(context.Context, CatalogSettings, database.Options) (*pgxpool.Pool, error)

func unchecked(ctx context.Context, config CatalogSettings, options database.Options) (*pgxpool.Pool, error) {
	return database.Connect(ctx, string(config.DatabaseURL), options)
}

func checked(ctx context.Context, config CatalogSettings, options database.Options) (*pgxpool.Pool, error) {
	return config.Open(ctx, string(config.DatabaseURL), options)
}

// checkedPrimary is for the commands that keep running. They can start on a standby, and then wait for a primary.
func checkedPrimary(ctx context.Context, config CatalogSettings, options database.Options) (*pgxpool.Pool, error) {
	anywhere, err := checked(ctx, config, options)
	if err != nil {
		return nil, err
	}
	defer anywhere.Close()
	return database.OnPrimary(ctx, anywhere)
}

// withParts takes its settings from the environment, and refuses another garden than the database's.
func withParts(ctx context.Context, open opener, use func(parts) error) error {
	return withPartsOfAnyGarden(ctx, open, inOwnGarden(ctx, use))
}

func inOwnGarden(ctx context.Context, use func(parts) error) func(parts) error {
	return func(p parts) error {
		if err := p.garden.RefuseOtherGarden(ctx, p.pool); err != nil {
			return err
		}
		return use(p)
	}
}

func withPartsOfAnyGarden(ctx context.Context, open opener, use func(parts) error) error {
	config, err := settings.Load[Settings]()
	if err != nil {
		return err
	}
	process := service.NewProcess("collector", config.Process)
	slog.SetDefault(process.Logger)
	return assemble(ctx, config, process, open, use)
}

func assemble(ctx context.Context, config Settings, process *service.Process, open opener, use func(parts) error) error {
	p := parts{settings: config, process: process}
	from, err := openSource(config.Settings, config.Prometheus, p.process.Logger, p.process.Metrics)
	if err != nil {
		return err
	}
	p.pool, err = open(ctx, config.CatalogSettings, database.Options{Application: "fleetview-collector", MaxConns: poolSize})
	if err != nil {
		return err
	}
	defer p.pool.Close()

	return from.withSyncer(ctx, p.pool, config.CatalogSettings, func(syncer *catalog.Syncer) error {
		p.garden = from.garden
		p.syncer = syncer
		p.mode = newMode(config, from.garden, syncer)
		p.collector = &inventory.Collector{Store: syncer.Store, Shoots: p.mode, Timeout: config.Timeout.Duration}
		if syncer.Labelled && syncer.Garden != nil {
			p.collector.HasClaim = syncer.Garden.HasClaim
		}
		p.heartbeat = fleet.Heartbeat{Worker: fleet.WorkerInventory, Interval: config.Interval.Duration, Mock: from.garden.Mock, Central: config.Mode.Central()}
		return use(p)
	})
}

// withAdmin connects for a command that needs only the database.
func withAdmin(ctx context.Context, config settings.Database, use func(*pgxpool.Pool) error) error {
	pool, err := database.Connect(ctx, string(config.DatabaseURL), database.Options{Application: "fleetview-admin", MaxConns: 1, CallTimeout: migrator.CallTimeout})
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := database.RequireSession(ctx, pool); err != nil {
		return err
	}
	return use(pool)
}

// ownerSettings are those of the commands that run asOwner.
type ownerSettings struct {
	settings.Database
	fleetsource.Setting
}

// asOwner needs no more of an administrator than `collector migrate` does: membership in the owner's role.
func asOwner(ctx context.Context, admin *pgxpool.Pool, source fleetsource.Setting, use func(*pgxpool.Pool) error) error {
	return asOwnerOfAnySource(ctx, admin, func(owner *pgxpool.Pool) error {
		if err := source.Check(ctx, owner); err != nil {
			return err
		}
		return use(owner)
	})
}

func asOwnerOfAnySource(ctx context.Context, admin *pgxpool.Pool, use func(*pgxpool.Pool) error) error {
	owner, err := database.OwnerPool(ctx, admin, "")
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
