package store

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store/queries"
)

// Cluster is a cluster's row, with all that its status is decided from.
type Cluster = queries.ClusterListRow

// Clusters returns the organization's clusters by name. A deleted one stays until its Shoot is gone.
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
		if clusters, err = m.ClusterList(ctx, queries.ClusterListParams{OrganizationID: m.Organization, ClusterID: only}); err != nil {
			return fmt.Errorf("list clusters: %w", err)
		}
		return nil
	})
	return clusters, err
}
