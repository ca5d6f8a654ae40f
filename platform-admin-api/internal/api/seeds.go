package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// ListSeeds returns all seeds.
func (s Service) ListSeeds(ctx context.Context, _ *connect.Request[fleetv1.ListSeedsRequest]) (*connect.Response[fleetv1.ListSeedsResponse], error) {
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.ListSeedsResponse, error) {
		list, err := r.Seeds(ctx)
		return &fleetv1.ListSeedsResponse{Seeds: each(list.Seeds, seed), ClustersWithoutSeed: narrow(&list.Unscheduled.Clusters), GardenGaps: r.Gaps()}, err
	})
}

func seed(s fleetstore.SeedSummary) *fleetv1.Seed {
	sum := summary(s.Summary)
	room := fleet.OrZero(s.Room)
	return &fleetv1.Seed{
		Name: &s.Name, Provider: fleet.OrNil(s.Provider), Region: fleet.OrNil(s.Region), Healthy: s.Healthy(), Conditions: each(s.Conditions, condition),
		Clusters: sum.Clusters, ClustersNeedingAttention: sum.ClustersNeedingAttention, ClustersCollectionFailing: sum.ClustersCollectionFailing,
		ClustersStale: sum.ClustersStale, ClustersUnmeasured: sum.ClustersUnmeasured, Nodes: sum.Nodes, NodesReady: sum.NodesReady,
		AllocatableShoots: narrow(room.Allocatable), FreeShoots: narrow(s.FreeShoots()), FreeShootsAtMost: new(s.FreeAtMost()),
		TakesNewShoots: s.TakesNewShoots(), ClosedReason: fleet.OrNil(s.WhyClosed()),
		GardenerVersion: fleet.OrNil(room.GardenerVersion), KubernetesVersion: fleet.OrNil(room.KubernetesVersion),
		Causes: sum.Causes, CollectionFailures: sum.CollectionFailures,
		Organizations: each(s.Touched, func(o fleetstore.TouchedOrganization) *fleetv1.TouchedOrganization {
			return &fleetv1.TouchedOrganization{Id: idText(&o.ID), Name: &o.Name, Clusters: narrow(&o.Clusters)}
		}),
	}
}
