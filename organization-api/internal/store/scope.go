package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/common/kubename"
	"github.com/fleetview-dev/fleetview/common/mockmetrics"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store/queries"
)

// OrganizationScope returns the organization's live clusters, by name.
func (s *Store) OrganizationScope(ctx context.Context, who caller.Caller) (scope live.Scope, err error) {
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		scope.Clusters, err = s.toMeasure(ctx, m, nil)
		return err
	})
	return scope, err
}

// ClusterScope returns one cluster, which any member may view.
func (s *Store) ClusterScope(ctx context.Context, who caller.Caller, id uuid.UUID) (scope live.Scope, err error) {
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		scope.Clusters, err = s.toMeasure(ctx, m, &id)
		return err
	})
	return scope, err
}

// ProjectScope returns a project with its cluster, to its own members and the organization's admins.
func (s *Store) ProjectScope(ctx context.Context, who caller.Caller, id uuid.UUID) (scope live.Scope, err error) {
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		project, err := m.ProjectGetByID(ctx, queries.ProjectGetByIDParams{OrganizationID: m.Organization, UserID: m.User, ProjectID: id})
		if errors.Is(err, pgx.ErrNoRows) || (err == nil && !project.IsMember && !m.admin) {
			return hidden("project")
		}
		if err != nil {
			return fmt.Errorf("read project %s: %w", id, err)
		}
		namespaces, err := m.namespaces(ctx, project.ClusterID)
		if err != nil {
			return err
		}
		scope.Project = live.NewProject(id, namespaces)
		if !scope.Project.Empty() {
			scope.Clusters, err = s.toMeasure(ctx, m, &project.ClusterID)
		}
		return err
	})
	return scope, err
}

func (s *Store) toMeasure(ctx context.Context, m member, only *uuid.UUID) ([]live.Cluster, error) {
	rows, err := m.ClusterListToMeasure(ctx, queries.ClusterListToMeasureParams{OrganizationID: m.Organization, ClusterID: only})
	if err != nil {
		return nil, fmt.Errorf("list clusters: %w", err)
	}
	if only != nil && len(rows) == 0 {
		return nil, hidden("cluster")
	}
	clusters := make([]live.Cluster, len(rows))
	for i, row := range rows {
		clusters[i] = live.Cluster{ID: row.ID, Name: row.Name, Ready: row.Ready}
		if !s.mock {
			continue
		}
		if clusters[i].Pools, err = m.pools(ctx, row.ID); err != nil {
			return nil, err
		}
		if clusters[i].Namespaces, err = m.namespaces(ctx, row.ID); err != nil {
			return nil, err
		}
	}
	return clusters, nil
}

func (m member) namespaces(ctx context.Context, cluster uuid.UUID) ([]kubename.Namespace, error) {
	rows, err := m.NamespaceListByCluster(ctx, queries.NamespaceListByClusterParams{OrganizationID: m.Organization, ClusterID: cluster})
	if err != nil {
		return nil, fmt.Errorf("list the namespaces of cluster %s: %w", cluster, err)
	}
	namespaces := make([]kubename.Namespace, len(rows))
	for i, row := range rows {
		namespaces[i] = kubename.Namespace(row)
	}
	return namespaces, nil
}

func (m member) pools(ctx context.Context, cluster uuid.UUID) ([]mockmetrics.Pool, error) {
	rows, err := m.NodePoolListByCluster(ctx, queries.NodePoolListByClusterParams{OrganizationID: m.Organization, ClusterID: cluster})
	if err != nil {
		return nil, fmt.Errorf("list the node pools of cluster %s: %w", cluster, err)
	}
	pools := make([]mockmetrics.Pool, len(rows))
	for i, row := range rows {
		pools[i] = mockmetrics.Pool(row)
	}
	return pools, nil
}
