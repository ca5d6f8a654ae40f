package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// GroupClusters sums up a list of clusters by a value.
func (s Service) GroupClusters(
	ctx context.Context, request *connect.Request[fleetv1.GroupClustersRequest],
) (*connect.Response[fleetv1.GroupClustersResponse], error) {
	query := store.ClusterQuery{
		Organization: optionalID(request.Msg.GetOrganizationId()),
		Text:         request.Msg.GetQuery(),
		Filter:       enumParam[store.Filter](request.Msg.GetFilter(), "CLUSTER_FILTER_", "ALL"),
	}
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.GroupClustersResponse, error) {
		selection, err := r.Select(ctx, query)
		if err != nil {
			return nil, err
		}
		found, err := selection.GroupBy(ctx, request.Msg.GetBy())
		response := &fleetv1.GroupClustersResponse{Groups: each(found.Groups, group), EmptyReason: fleet.OrNil(found.Empty.Sentences())}
		response.ClustersUnsearched, response.SearchNotes = searchCaveats(found.Caveats)
		return response, err
	})
}

func searchCaveats(c store.Caveats) (unsearched *int32, notes []string) {
	return narrow(new(c.Unsearched.Namespaces + c.Unsearched.Versions + c.Unsearched.Facts)), each(c.Notes, store.Note.Sentences)
}

func group(g store.Group) *fleetv1.ClusterGroup {
	o := organization(fleetstore.OrganizationSummary{Summary: fleetstore.Summary{Totals: g.Totals}})
	return &fleetv1.ClusterGroup{
		Value: fleet.OrNil(g.Value), OrganizationId: idText(fleet.OrNil(g.Organization)), Query: &g.Search,
		Clusters: o.Clusters, ClustersNeedingAttention: o.ClustersNeedingAttention, ClustersStale: o.ClustersStale,
		ClustersCollectionFailing: o.ClustersCollectionFailing, ClustersUnmeasured: o.ClustersUnmeasured, ClustersNotMonitored: o.ClustersNotMonitored,
		ClustersPodsUnknown: o.ClustersPodsUnknown, ClustersCapacityUnknown: o.ClustersCapacityUnknown,
		Projects: o.Projects, Namespaces: o.Namespaces, ClustersNamespacesUnknown: o.ClustersNamespacesUnknown,
		Nodes: o.Nodes, NodesReady: o.NodesReady, Pods: o.Pods, OldestObserved: o.OldestObserved,
		PodsAllocatable: o.PodsAllocatable, CpuAllocatableM: o.CpuAllocatableM, MemoryAllocatableMi: o.MemoryAllocatableMi,
		CpuUsedM: o.CpuUsedM, MemoryUsedMi: o.MemoryUsedMi, ClustersUseUnknown: o.ClustersUseUnknown,
	}
}
