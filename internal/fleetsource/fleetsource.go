// Package fleetsource keeps a process with one source of the fleet off a database that has the other.
package fleetsource

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Setting is FLEET_SOURCE. Embed it.
type Setting struct {
	Source fleet.Source `env:"FLEET_SOURCE" envDefault:"fundament" help:"fundament or gardener: where the organizations and clusters come from"`
}

// Open is database.Open, and also refuses a database that has the other source.
func (s Setting) Open(ctx context.Context, url string, options database.Options) (*pgxpool.Pool, error) {
	pool, err := database.Open(ctx, url, options)
	if err != nil {
		return nil, err
	}
	if err := s.Check(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

// Check returns a *MismatchError if a migrated database has the other source.
func (s Setting) Check(ctx context.Context, db database.Querier) error {
	found, err := Read(ctx, db)
	if err == nil && found != s.Source {
		return &MismatchError{Database: found, Process: s.Source}
	}
	return err
}

// Read returns the source of a migrated database.
func Read(ctx context.Context, db database.Querier) (source fleet.Source, err error) {
	if err := db.QueryRow(ctx, "SELECT fleetview.fleet_source()").Scan(&source); err != nil {
		return "", fmt.Errorf("read the database's source: %w", err)
	}
	return source, nil
}

// MismatchError reports a process whose source is not its database's.
type MismatchError struct{ Database, Process fleet.Source }

func (e *MismatchError) Error() string {
	return fmt.Sprintf("the database was set up for the source %s, and this process has FLEET_SOURCE=%s: set FLEET_SOURCE=%[1]s, or use another database",
		e.Database, e.Process)
}
