package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store/db"
)

// Cluster is a cluster as its tenant sees it.
type Cluster struct {
	ID   uuid.UUID
	Name string
	// These are the Shoot's where Fundament does not record them, and nil if neither is known.
	Region, KubernetesVersion *string
	Created                   time.Time
	Projects, NodePools       int32

	fleet.StatusFacts
	ShootStatusUpdated *time.Time
	Sync               fleet.Sync
}

// Clusters returns the organization's clusters, newest first. A deleted one stays until its Shoot is gone.
func (s *Store) Clusters(ctx context.Context, who caller.Caller) ([]Cluster, error) {
	return s.clusters(ctx, who, nil)
}

// Cluster returns one of Clusters.
func (s *Store) Cluster(ctx context.Context, who caller.Caller, id uuid.UUID) (Cluster, error) {
	clusters, err := s.clusters(ctx, who, &id)
	if err != nil {
		return Cluster{}, err
	}
	if len(clusters) == 0 {
		return Cluster{}, hidden("cluster")
	}
	return clusters[0], nil
}

func (s *Store) clusters(ctx context.Context, who caller.Caller, only *uuid.UUID) (clusters []Cluster, err error) {
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		rows, err := m.ClusterList(ctx, db.ClusterListParams{OrganizationID: m.Organization, ClusterID: only})
		if err != nil {
			return fmt.Errorf("list clusters: %w", err)
		}
		for _, row := range rows {
			clusters = append(clusters, clusterOf(row))
		}
		return nil
	})
	return clusters, err
}

func clusterOf(row db.ClusterListRow) Cluster {
	sync := fleet.ShownSync(
		fleet.Sync{Status: row.SyncStatus, Retries: row.SyncRetries, Info: row.SyncInfo},
		fleet.Sync{Status: row.PoolSyncStatus, Retries: row.PoolSyncRetries, Info: row.PoolSyncInfo})
	return Cluster{
		ID: row.ID, Name: row.Name, Region: cmp.Or(row.Region, row.ShootRegion), KubernetesVersion: cmp.Or(row.KubernetesVersion, row.ShootVersion),
		Created: row.Created, Projects: row.ProjectCount, NodePools: row.NodePoolCount, ShootStatusUpdated: row.ShootStatusUpdated, Sync: sync,
		StatusFacts: fleet.StatusFacts{
			Deleted: row.Deleted != nil, ShootStatus: row.ShootStatus, StatusMessage: row.ShootStatusMessage,
			ShootHealth: row.ShootHealth, ShootUpdating: row.ShootUpdating, LatestSyncFailed: sync.Failed(), AnySyncCompleted: row.EverSynced,
			Hibernated: row.Hibernated, FallingAsleep: row.FallingAsleep, ShootHealthy: row.Healthy,
		},
	}
}
