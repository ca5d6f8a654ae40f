package catalog

import (
	"context"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
)

// Preview returns the live clusters that a sync would leave in the catalog now, and writes nothing.
func (s *Syncer) Preview(ctx context.Context) ([]store.LiveCluster, error) {
	shoots, err := s.Store.Shoots(ctx)
	if err != nil {
		return nil, err
	}
	organizations, clusters, err := s.Source.Read(ctx, shoots)
	names := make(map[uuid.UUID]string, len(organizations))
	for _, organization := range organizations {
		names[organization.ID] = organization.Name
	}
	var live []store.LiveCluster
	for _, c := range clusters {
		if c.Live {
			live = append(live, store.LiveCluster{ID: c.ID, Organization: names[c.OrganizationID], Name: c.Name, Status: c.Status, Scheduled: c.Scheduled})
		}
	}
	return live, err
}
