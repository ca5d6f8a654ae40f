// Package historystore reads and writes the clusters' hours, days and months.
// The collector and both APIs share it, so that staff and tenants get the same report.
package historystore

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/historystore/db"
)

// Store is history within one transaction. A read of several queries adds up only if that is repeatable.
type Store struct{ queries *db.Queries }

// New returns a Store.
func New(tx pgx.Tx) Store { return Store{db.New(tx)} }

// Status returns how far the collector has got.
func (s Store) Status(ctx context.Context) (fleet.History, error) {
	row, err := s.queries.StatusGet(ctx)
	status := fleet.History{
		Now: row.Now, Passed: row.Passed, Backfill: time.Duration(row.BackfillHours) * time.Hour,
		Backlog: fleet.Backlog{Waiting: row.WaitingHours, Blocked: row.BlockedHours},
	}
	if row.Forgets {
		status.Installed = &row.Installed
	}
	return status, failed("read the status of history", err)
}

// TenantStatus is the part of Status that a tenant may read, and that a report needs.
func (s Store) TenantStatus(ctx context.Context) (fleet.History, error) {
	row, err := s.queries.BackfillGet(ctx)
	return fleet.History{Now: row.Now, Backfill: time.Duration(row.BackfillHours) * time.Hour}, failed("read the status of history", err)
}

// Scope selects clusters, live or deleted. The zero value is the fleet.
type Scope struct {
	Organizations []uuid.UUID
	Cluster       *uuid.UUID
}

// Lives returns those that touch a range.
func (s Store) Lives(ctx context.Context, scope Scope, within fleet.Span) ([]fleet.Life, error) {
	return livesOf(s.queries.LifeList(ctx, db.LifeListParams{Since: within.Start, Until: within.End, Organizations: scope.Organizations, ClusterID: scope.Cluster}))
}

// TenantLives returns all those of the organization that the transaction names.
func (s Store) TenantLives(ctx context.Context) ([]fleet.Life, error) {
	return livesOf(s.queries.LifeListOfTenant(ctx))
}

func livesOf(rows []db.FleetviewClusterLife, err error) ([]fleet.Life, error) {
	lives := make([]fleet.Life, len(rows))
	for i, row := range rows {
		lives[i] = fleet.Life{
			ClusterID: row.ID, OrganizationID: row.OrganizationID, ClusterName: row.Name, OrganizationName: row.OrganizationName,
			Born: row.Born.UTC(), Ended: fleet.OrNil(fleet.OrZero(row.Ended).UTC()), LastRead: fleet.OrZero(row.LastRead).UTC(),
			Settled: fleet.OrZero(row.Settled).UTC(), Monitored: row.Monitored,
		}
	}
	return lives, failed("read the clusters' lives", err)
}

func clusterIDs(lives []fleet.Life) []uuid.UUID {
	ids := make([]uuid.UUID, len(lives))
	for i, life := range lives {
		ids[i] = life.ClusterID
	}
	return ids
}

func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", doing, err)
}
