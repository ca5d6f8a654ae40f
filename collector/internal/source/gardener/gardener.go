// Package gardener is the catalog's source on a plain Gardener: each Project is an organization and each
// Shoot a cluster, by their UIDs. It reads the watches that the resolver keeps anyway, so a sync lists nothing.
package gardener

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promsource"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Source implements catalog.Source.
type Source struct {
	// Garden comes from promsource.OpenWithin, and is running.
	Garden   *promsource.Source
	Listings Listings

	// listed means that the watches have had their first lists.
	listed atomic.Bool
	// contents is that of the last Read, so that a sync stores one state of the garden.
	contents atomic.Pointer[map[uuid.UUID]fleet.Contents]
}

// Await implements catalog.Source.
func (s *Source) Await(ctx context.Context) error {
	if s.listed.Load() {
		return nil
	}
	_, _, err := s.readGarden(ctx)
	s.listed.Store(err == nil)
	return err
}

// Read implements catalog.Source.
func (s *Source) Read(ctx context.Context, before fleet.Shoots) ([]fleet.Organization, []fleet.Cluster, error) {
	projects, shoots, err := s.readGarden(ctx)
	if err != nil {
		return nil, nil, err
	}
	listed, err := s.Listings.listed(ctx)
	if err != nil {
		return nil, nil, err
	}

	organizations, byNamespace := make([]fleet.Organization, len(projects)), make(map[string]fleet.Organization, len(projects))
	for i, project := range projects {
		id, err := uuid.Parse(project.UID)
		if err != nil {
			return nil, nil, fmt.Errorf("read the UID of Project %s: %w", project.Name, err)
		}
		organizations[i] = fleet.Organization{ID: id, Name: project.Name, ListedPublicly: listed[id], Created: project.Created.UTC()}
		// Gardener gives a namespace to the first Project that asks, and fails the others.
		if first, taken := byNamespace[project.Namespace]; !taken || project.Created.Before(first.Created) {
			byNamespace[project.Namespace] = organizations[i]
		}
	}

	// PostgreSQL keeps microseconds, and a time must come back from it as it was.
	now := time.Now().UTC().Truncate(time.Microsecond)
	clusters, contents := make([]fleet.Cluster, 0, len(shoots)), make(map[uuid.UUID]fleet.Contents, len(shoots))
	for _, shoot := range shoots {
		organization, ours := byNamespace[shoot.Namespace]
		if !ours {
			continue
		}
		id, err := uuid.Parse(shoot.UID)
		if err != nil {
			return nil, nil, fmt.Errorf("read the UID of Shoot %s: %w", shoot, err)
		}
		contents[id] = contentsOf(id, shoot, organization.Name)
		cluster := clusterOf(id, shoot, before.Claims[id], now)
		cluster.OrganizationID, cluster.Revision = organization.ID, contents[id].Revision
		clusters = append(clusters, cluster)
	}
	s.contents.Store(&contents)
	return organizations, clusters, nil
}

func (s *Source) readGarden(ctx context.Context) (projects []garden.Project, shoots []garden.Shoot, err error) {
	if err = s.Garden.Garden.Ping(ctx); err == nil {
		projects, err = s.Garden.Projects.Projects(ctx)
	}
	if err == nil {
		shoots, err = s.Garden.Resolver.Shoots(ctx)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read the garden: %w", err)
	}
	return projects, shoots, nil
}

// Contents implements catalog.Source. It has all clusters of the last Read.
func (s *Source) Contents(context.Context, []uuid.UUID) (map[uuid.UUID]fleet.Contents, error) {
	return fleet.OrZero(s.contents.Load()), nil
}

// Events implements catalog.Source. Gardener keeps its own for an hour only.
func (*Source) Events(context.Context, time.Duration) ([]fleet.Event, error) { return nil, nil }
