package store

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store/db"
)

// Fundament may have no index on deleted rows, so these are read only for a time series.

func (s *Store) deletedClusters(ctx context.Context, who caller.Caller, since time.Time) (deleted []live.Deleted, err error) {
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		rows, err := m.ClusterListDeleted(ctx, db.ClusterListDeletedParams{OrganizationID: m.Organization, Since: since})
		if err != nil {
			return fmt.Errorf("list the deleted clusters: %w", err)
		}
		for _, row := range rows {
			deleted = append(deleted, live.Deleted{Cluster: row.ID, From: row.Created, Until: row.Deleted})
		}
		return nil
	})
	return deleted, err
}

func (s *Store) deletedNamespaces(ctx context.Context, who caller.Caller, cluster, project uuid.UUID, since time.Time) (deleted []live.Deleted, err error) {
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		rows, err := m.NamespaceListDeleted(ctx, db.NamespaceListDeletedParams{ProjectID: project, Since: since})
		if err != nil {
			return fmt.Errorf("list the deleted namespaces of project %s: %w", project, err)
		}
		for _, row := range rows {
			deleted = append(deleted, live.Deleted{Cluster: cluster, From: row.NCreated, Until: row.NDeleted})
		}
		return nil
	})
	return deleted, err
}
