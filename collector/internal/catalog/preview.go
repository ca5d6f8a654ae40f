package catalog

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Preview is what a sync would leave in the catalog now.
type Preview struct {
	Shoots        fleet.Shoots
	Organizations []fleet.Organization
	Clusters      []fleet.Cluster
}

// Preview writes nothing.
func (s *Syncer) Preview(ctx context.Context) (Preview, error) {
	shoots, err := s.previewShoots(ctx)
	if err != nil {
		return Preview{}, err
	}
	organizations, clusters, err := s.Source.Read(ctx, shoots)
	return Preview{Shoots: shoots, Organizations: organizations, Clusters: clusters}, err
}

func (s *Syncer) previewShoots(ctx context.Context) (fleet.Shoots, error) {
	if s.Labelled {
		stored, err := s.Store.StoredShoots(ctx)
		if err != nil {
			return fleet.Shoots{}, err
		}
		return allShoots(ctx, s.Store, stored, nil)
	}
	seen, err := s.Garden.Shoots(ctx)
	if err != nil {
		return fleet.Shoots{}, fmt.Errorf("read the garden: %w", err)
	}
	return allShoots(ctx, s.Store, nil, s.withClaims(seen))
}

// Live returns the live clusters.
func (p Preview) Live() []store.LiveCluster {
	names := make(map[uuid.UUID]string, len(p.Organizations))
	for _, organization := range p.Organizations {
		names[organization.ID] = organization.Name
	}
	var live []store.LiveCluster
	for _, c := range p.Clusters {
		if c.Live {
			live = append(live, store.LiveCluster{ID: c.ID, Organization: names[c.OrganizationID], Name: c.Name, Status: c.Status, Scheduled: c.Scheduled})
		}
	}
	return live
}
