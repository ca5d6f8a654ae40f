package fleetstore

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore/db"
)

// Garden reads what the sync has kept of the garden besides its Shoots. The sync uses it within its own transaction.
type Garden struct{ queries *db.Queries }

// NewGarden reads through a pool or a transaction.
func NewGarden(through db.DBTX) Garden { return Garden{db.New(through)} }

// Seeds returns them by name.
func (g Garden) Seeds(ctx context.Context) (map[string]fleet.Seed, error) {
	rows, err := g.queries.SeedList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the seeds: %w", err)
	}
	seeds := make(map[string]fleet.Seed, len(rows))
	for _, row := range rows {
		seeds[row.Name] = fleet.Seed(row)
	}
	return seeds, nil
}

// Readings returns how the last read of each resource went.
func (g Garden) Readings(ctx context.Context) (fleet.Readings, error) {
	rows, err := g.queries.ReadingList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read how the garden was read: %w", err)
	}
	readings := make(fleet.Readings, len(rows))
	for _, row := range rows {
		readings[fleet.Resource(row.Resource)] = fleet.Reading{Error: row.Error, Denied: row.Denied}
	}
	return readings, nil
}

// InDays returns the end of a range that starts now.
func (r *Reader) InDays(days int32) time.Time { return r.Now.UTC().AddDate(0, 0, int(days)) }

// CountUpgrades counts those of the fleet, or of one organization, that are due within some days.
// Without a current forecast it gives the last one, or nil if that has none: an old zero is no all-clear.
func (r *Reader) CountUpgrades(ctx context.Context, days int32, organization *uuid.UUID) (*UpgradeCount, error) {
	row, err := r.queries.UpgradeCount(ctx, db.UpgradeCountParams{Until: r.InDays(days), Kubernetes: string(fleet.Kubernetes), OrganizationID: organization})
	if err != nil {
		return nil, fmt.Errorf("count the forced upgrades: %w", err)
	}
	if row == (db.UpgradeCountRow{}) && !r.Forecast() {
		return nil, nil
	}
	return new(UpgradeCount(row)), nil
}
