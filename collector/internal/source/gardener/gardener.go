// Package gardener is the catalog's source on a plain Gardener: each Project is an organization and each
// Shoot a cluster, by their UIDs. It reads the watches that the resolver keeps anyway, so a sync lists nothing.
package gardener

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// Source implements catalog.Source.
type Source struct {
	// Garden is being followed.
	Garden   *gardenconn.Connection
	Listings Listings
}

// Await implements catalog.Source.
func (s *Source) Await(ctx context.Context) error {
	if err := s.Garden.Resolver.WaitForSync(ctx); err != nil {
		return fmt.Errorf("read the garden: %w", err)
	}
	return nil
}

// Read implements catalog.Source.
func (s *Source) Read(ctx context.Context, shoots fleet.Shoots) ([]fleet.Organization, []fleet.Cluster, error) {
	if err := s.Garden.Client.Ping(ctx); err != nil {
		return nil, nil, fmt.Errorf("read the garden: %w", err)
	}
	projects, err := s.Garden.Projects.All(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("read the garden: %w", err)
	}
	listed, err := s.Listings.listed(ctx)
	if err != nil {
		return nil, nil, err
	}
	organizations := make([]fleet.Organization, len(projects))
	ids := make(map[string]uuid.UUID, len(projects))
	for i, project := range projects {
		id, err := uuid.Parse(project.UID)
		if err != nil {
			return nil, nil, fmt.Errorf("read the UID of Project %s: %w", project.Name, err)
		}
		ids[project.UID] = id
		organizations[i] = fleet.Organization{ID: id, Name: project.Name, ListedPublicly: listed[id], Created: project.Created}
	}

	owners := gardenconn.ByNamespace(projects)
	clusters := make([]fleet.Cluster, 0, len(shoots.Claims))
	for id, claims := range shoots.Claims {
		shoot, _ := fleet.Sole(claims) // no two have one UID
		owner, ours := owners[shoot.Namespace]
		if !ours {
			continue
		}
		cluster := clusterOf(id, shoot)
		cluster.OrganizationID = ids[owner.UID]
		cluster.Revision = revisionOf(shoot, owner.Name)
		clusters = append(clusters, cluster)
	}
	return organizations, clusters, nil
}

// Contents implements catalog.Source.
func (s *Source) Contents(ctx context.Context, shoots fleet.Shoots, clusters []uuid.UUID) (map[uuid.UUID]fleet.Contents, error) {
	projects, err := s.Garden.Projects.All(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the garden: %w", err)
	}
	owners := gardenconn.ByNamespace(projects)
	contents := make(map[uuid.UUID]fleet.Contents, len(clusters))
	for _, id := range clusters {
		shoot, _ := fleet.Sole(shoots.Claims[id])
		contents[id] = contentsOf(id, shoot, owners[shoot.Namespace].Name)
	}
	return contents, nil
}

// Events implements catalog.Source. Gardener keeps its own for an hour only.
func (*Source) Events(context.Context, time.Duration) ([]fleet.Event, error) { return nil, nil }
