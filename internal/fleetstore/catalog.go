package fleetstore

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore/db"
)

// Catalog reads what the sync has stored. The sync itself uses it within its transaction.
type Catalog struct{ queries *db.Queries }

// NewCatalog reads through a pool or a transaction.
func NewCatalog(through db.DBTX) Catalog { return Catalog{db.New(through)} }

// Shoots returns those that have ever been stored, by UID.
func (c Catalog) Shoots(ctx context.Context, uids []string) (map[string]fleet.Shoot, error) {
	rows, err := c.queries.ShootListByUIDs(ctx, uids)
	if err != nil {
		return nil, fmt.Errorf("read the Shoots: %w", err)
	}
	shoots := make(map[string]fleet.Shoot, len(rows))
	for _, row := range rows {
		shoots[row.Facts.UID] = fleet.Shoot{ShootFacts: row.Facts, ClusterID: row.ClusterID, Contested: row.Contested, ShootMemory: row.Memory}
	}
	return shoots, nil
}

// Clusters returns those with these ids, or with nil all that the catalog has ever had.
func (c Catalog) Clusters(ctx context.Context, ids []uuid.UUID) ([]fleet.Cluster, error) {
	rows, err := c.queries.ClusterList(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the catalog's clusters: %w", err)
	}
	clusters := make([]fleet.Cluster, len(rows))
	for i, row := range rows {
		clusters[i] = ClusterOf(row)
	}
	return clusters, nil
}

// ClusterRow is one of the table clusters. Another store's row of that table converts to it.
type ClusterRow = db.FleetviewCluster

// ClusterOf returns all that is stored of a cluster.
func ClusterOf(row ClusterRow) fleet.Cluster {
	return fleet.Cluster{
		ID:                  row.ID,
		OrganizationID:      row.OrganizationID,
		Name:                row.Name,
		Region:              row.Region,
		RequestedVersion:    row.RequestedVersion,
		System:              row.System,
		Live:                row.Live,
		Created:             row.Created,
		Deleted:             row.Deleted,
		Status:              fleet.Status(row.Status),
		StatusMessage:       row.StatusMessage,
		NeedsAttentionSince: row.NeedsAttentionSince,
		Trouble:             fleet.Trouble{Cause: fleet.Cause(fleet.OrZero(row.Cause)), Detail: fleet.OrZero(row.CauseDetail), CauseSince: row.CauseSince},
		Muted:               row.Muted,
		SyncError:           row.SyncError,
		ShootUID:            row.ShootUID,
		ShootVersion:        row.ShootVersion,
		Seed:                row.Seed,
		Coverage:            fleet.Coverage{Scheduled: row.Scheduled, Counted: row.Counted, Unaccounted: row.Unaccounted, Monitored: row.Monitored, UpSince: row.UpSince},
		Rollout: fleet.Rollout{
			Ready:      row.Ready,
			Updating:   row.Updating,
			SyncEvent:  fleet.OrZero(row.SyncEvent),
			SyncStatus: fleet.OrZero(row.SyncStatus),
			Changed:    row.Changed,
		},
	}
}

// Seeds returns them by name.
func (c Catalog) Seeds(ctx context.Context) (map[string]fleet.Seed, error) {
	rows, err := c.queries.SeedList(ctx)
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
func (c Catalog) Readings(ctx context.Context) (fleet.Readings, error) {
	rows, err := c.queries.ReadingList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read how the garden was read: %w", err)
	}
	readings := make(fleet.Readings, len(rows))
	for _, row := range rows {
		readings[fleet.Resource(row.Resource)] = fleet.Reading{Error: row.Error, Denied: row.Denied}
	}
	return readings, nil
}
