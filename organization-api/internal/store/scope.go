package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/kubename"
	"github.com/fleetview-dev/fleetview/internal/shoots"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/live"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store/db"
)

// OrganizationScope returns the organization's live clusters, by name.
func (s *Store) OrganizationScope(ctx context.Context, who caller.Caller) (scope live.Scope, err error) {
	scope.Organization = who.Organization
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		scope.Deleted = func(ctx context.Context, since time.Time) ([]live.Deleted, error) {
			return s.deletedClusters(ctx, who, since)
		}
		scope.Clusters, err = s.toMeasure(ctx, m, nil)
		return err
	})
	return scope, err
}

// ClusterScope returns one cluster, which any member may view.
func (s *Store) ClusterScope(ctx context.Context, who caller.Caller, id uuid.UUID) (scope live.Scope, err error) {
	scope.Organization = who.Organization
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		scope.Clusters, err = s.toMeasure(ctx, m, &id)
		return err
	})
	return scope, err
}

// ProjectScope returns a project with its cluster, to its own members and the organization's admins.
func (s *Store) ProjectScope(ctx context.Context, who caller.Caller, id uuid.UUID) (scope live.Scope, err error) {
	scope.Organization = who.Organization
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		project, err := m.ProjectGetByID(ctx, db.ProjectGetByIDParams{OrganizationID: m.Organization, UserID: m.User, ProjectID: id})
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
		scope.Deleted = func(ctx context.Context, since time.Time) ([]live.Deleted, error) {
			return s.deletedNamespaces(ctx, who, project.ClusterID, id, since)
		}
		if !scope.Project.Empty() {
			scope.Clusters, err = s.toMeasure(ctx, m, &project.ClusterID)
		}
		return err
	})
	return scope, err
}

func (s *Store) toMeasure(ctx context.Context, m member, only *uuid.UUID) ([]live.Cluster, error) {
	rows, err := m.ClusterListToMeasure(ctx, db.ClusterListToMeasureParams{OrganizationID: m.Organization, ClusterID: only})
	if err != nil {
		return nil, fmt.Errorf("list clusters: %w", err)
	}
	if only != nil && len(rows) == 0 {
		return nil, hidden("cluster")
	}
	clusters := make([]live.Cluster, len(rows))
	for i, row := range rows {
		contents := func(ctx context.Context) (fleet.Contents, error) { return s.contents(ctx, m.Caller, row.ID) }
		clusters[i] = live.Cluster{Cluster: shoots.Cluster{ID: row.ID, Contents: contents}, Name: row.Name, Ready: row.Ready, Created: row.Created}
	}
	return clusters, nil
}

func (m member) namespaces(ctx context.Context, cluster uuid.UUID) ([]kubename.Namespace, error) {
	rows, err := m.NamespaceListByCluster(ctx, db.NamespaceListByClusterParams{OrganizationID: m.Organization, ClusterID: cluster})
	if err != nil {
		return nil, fmt.Errorf("list the namespaces of cluster %s: %w", cluster, err)
	}
	namespaces := make([]kubename.Namespace, len(rows))
	for i, row := range rows {
		namespaces[i] = kubename.Namespace(row)
	}
	return namespaces, nil
}

// contents has the ids and the names as Fundament has them, and each pool's least size.
func (s *Store) contents(ctx context.Context, who caller.Caller, cluster uuid.UUID) (contents fleet.Contents, err error) {
	err = s.asMember(ctx, who, func(ctx context.Context, m member) error {
		pools, err := m.NodePoolListByCluster(ctx, db.NodePoolListByClusterParams{OrganizationID: m.Organization, ClusterID: cluster})
		if err != nil {
			return fmt.Errorf("list the node pools of cluster %s: %w", cluster, err)
		}
		for _, pool := range pools {
			contents.Pools = append(contents.Pools, fleet.Pool{ID: pool.ID, Name: pool.Name, Worker: kubename.Worker(pool.Name), AutoscaleMin: pool.AutoscaleMin})
		}
		namespaces, err := m.namespaces(ctx, cluster)
		projects := map[uuid.UUID]string{}
		for _, n := range namespaces {
			projects[n.ProjectID] = n.Project
			contents.Namespaces = append(contents.Namespaces, fleet.Namespace{ID: n.ID, ProjectID: n.ProjectID, Name: n.Name})
		}
		for id, name := range projects {
			contents.Projects = append(contents.Projects, fleet.Project{ID: id, Name: name})
		}
		return err
	})
	return contents, err
}
