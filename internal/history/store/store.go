// Package store reads and writes the clusters' hours, days and months.
// The collector and both APIs share it, so that staff and tenants get the same report.
package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/history"
	"github.com/fleetview-dev/fleetview/internal/history/store/db"
)

// Store is history within one transaction. A read of several queries adds up only if that is repeatable.
type Store struct{ queries *db.Queries }

// New takes a transaction. A pool will do for a single query.
func New(through db.DBTX) Store { return Store{db.New(through)} }

// Status returns how far the collector has got, with the fleet or with an organization that is not nil.
func (s Store) Status(ctx context.Context, organization *uuid.UUID) (history.Status, error) {
	row, err := s.queries.StatusGet(ctx, organization)
	status := history.Status{
		Now: row.Now, Passed: row.Passed, Backfill: time.Duration(row.BackfillHours) * time.Hour, FinalBefore: row.FinalBefore,
		Backlog: history.Backlog{Waiting: row.WaitingHours, Blocked: row.BlockedHours},
	}
	if row.Forgets {
		status.Installed = &row.Installed
		status.Unwatched, err = s.Unwatched(ctx)
	}
	if row.Now.Sub(row.Synced) > history.ShortestLife {
		status.Unwatched = append(status.Unwatched, history.Span{Start: row.Synced, End: row.Now})
	}
	return status, failed("read the status of history", err)
}

// Unwatched returns the times since the install in which no collector followed the garden, once they are over.
func (s Store) Unwatched(ctx context.Context) ([]history.Span, error) {
	rows, err := s.queries.UnwatchedList(ctx)
	var spans []history.Span
	for _, row := range rows {
		spans = append(spans, history.Span{Start: row.Began, End: row.Ended})
	}
	return spans, failed("read when no collector watched", err)
}

// ReportStatus is Status for a usage report on a range.
func (s Store) ReportStatus(ctx context.Context, organization *uuid.UUID, within history.Span) (history.Status, error) {
	status, err := s.Status(ctx, organization)
	if err != nil || !within.Start.Before(status.FinalBefore) {
		return status, err
	}
	status.Latecomers, err = s.queries.LatecomersExist(ctx, db.LatecomersExistParams{Since: within.Start, Until: within.End, OrganizationID: organization})
	return status, failed("look for clusters that a final month lacks", err)
}

// TenantStatus is the part of Status that a tenant may read, and that a report needs.
func (s Store) TenantStatus(ctx context.Context) (history.Status, error) {
	row, err := s.queries.StatusGetOfTenant(ctx)
	return history.Status{Now: row.Now, FinalBefore: row.FinalBefore}, failed("read the status of history", err)
}

// TenantLatecomers is Status.Latecomers for the tenant's report on a range.
func (s Store) TenantLatecomers(ctx context.Context, within history.Span) (bool, error) {
	found, err := s.queries.LatecomersExistOfTenant(ctx, db.LatecomersExistOfTenantParams{Since: within.Start, Until: within.End})
	return found, failed("look for clusters that a final month lacks", err)
}

// Scope selects clusters, live or deleted. The zero value is the fleet.
type Scope struct {
	Organizations []uuid.UUID
	Cluster       *uuid.UUID
}

// Lives returns those that touch a range.
func (s Store) Lives(ctx context.Context, scope Scope, within history.Span) ([]history.Life, error) {
	rows, err := s.queries.LifeList(ctx, db.LifeListParams{Since: within.Start, Until: within.End, Organizations: scope.Organizations, ClusterID: scope.Cluster})
	lives := make([]history.Life, len(rows))
	for i, row := range rows {
		lives[i] = history.Life{
			ClusterID: row.ID, OrganizationID: row.OrganizationID, ClusterName: row.Name, OrganizationName: row.OrganizationName,
			Born: row.Born.UTC(), Ended: inUTC(row.Ended), Monitored: row.Monitored,
		}
	}
	return lives, failed("read the clusters' lives", err)
}

// BilledLives returns the parts that touch a range, of the fleet or of an organization that is not nil.
func (s Store) BilledLives(ctx context.Context, organization *uuid.UUID, within history.Span) ([]history.BilledLife, error) {
	return billedLivesOf(s.queries.BilledLifeList(ctx, db.BilledLifeListParams{Since: within.Start, Until: within.End, OrganizationID: organization}))
}

// TenantLives returns all parts, of the organization that the transaction names.
func (s Store) TenantLives(ctx context.Context) ([]history.BilledLife, error) {
	return billedLivesOf(s.queries.BilledLifeListOfTenant(ctx))
}

func billedLivesOf(rows []db.FleetviewBilledLife, err error) ([]history.BilledLife, error) {
	lives := make([]history.BilledLife, len(rows))
	for i, row := range rows {
		lives[i] = history.BilledLife{Settled: row.Settled, Deleted: row.Deleted, Life: history.Life{
			ClusterID: row.ID, OrganizationID: row.OrganizationID, ClusterName: row.Name, OrganizationName: row.OrganizationName,
			Born: row.Born.UTC(), Ended: inUTC(row.Ended), LastRead: fleet.OrZero(row.LastRead).UTC(),
		}}
	}
	return lives, failed("read the clusters' lives", err)
}

func inUTC(t *time.Time) *time.Time { return fleet.OrNil(fleet.OrZero(t).UTC()) }

func clusterIDs(lives []history.Life) []uuid.UUID {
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
