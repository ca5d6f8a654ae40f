package api

import (
	"context"

	"connectrpc.com/connect"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/columns"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// ListOrganizations returns a page of live organizations.
func (s Service) ListOrganizations(
	ctx context.Context, request *connect.Request[fleetv1.ListOrganizationsRequest],
) (*connect.Response[fleetv1.ListOrganizationsResponse], error) {
	query := store.OrganizationQuery{
		Text:    request.Msg.GetQuery(),
		Sorting: store.Sorting{Order: enumParam[columns.Order](request.Msg.GetOrderBy(), "ORGANIZATION_ORDER_", "NAME"), Reverse: request.Msg.GetReverse()},
	}
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.ListOrganizationsResponse, error) {
		found, at, err := r.OrganizationPage(ctx, query, pageOf(request.Msg))
		if err != nil {
			return nil, err
		}
		if len(found) == 0 && at.Before == 0 {
			empty, err := r.WhyNoOrganizations(ctx, query)
			return &fleetv1.ListOrganizationsResponse{EmptyReason: fleet.OrNil(empty.Reason), SuggestedQuery: fleet.OrNil(empty.Suggestion)}, err
		}
		return &fleetv1.ListOrganizationsResponse{Organizations: each(found, organization), NextPageToken: fleet.OrNil(at.Next)}, nil
	})
}

// GetOrganization returns one live organization.
func (s Service) GetOrganization(
	ctx context.Context, request *connect.Request[fleetv1.GetOrganizationRequest],
) (*connect.Response[fleetv1.GetOrganizationResponse], error) {
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.GetOrganizationResponse, error) {
		found, err := r.Organization(ctx, uuid.MustParse(request.Msg.GetOrganizationId()))
		return &fleetv1.GetOrganizationResponse{Organization: organization(found)}, err
	})
}

func organization(o fleetstore.OrganizationSummary) *fleetv1.Organization {
	s := summary(o.Summary)
	return &fleetv1.Organization{
		Id: idText(&o.ID), Name: &o.Name, Alias: &o.Alias, ListedPublicly: &o.ListedPublicly, Created: timestamp(&o.Created),

		Clusters: s.Clusters, ClustersNeedingAttention: s.ClustersNeedingAttention, ClustersStale: s.ClustersStale,
		ClustersCollectionFailing: s.ClustersCollectionFailing, ClustersUnmeasured: s.ClustersUnmeasured, ClustersNotMonitored: s.ClustersNotMonitored,
		ClustersPodsUnknown: s.ClustersPodsUnknown, ClustersCapacityUnknown: s.ClustersCapacityUnknown,
		Projects: s.Projects, Namespaces: s.Namespaces, ClustersNamespacesUnknown: s.ClustersNamespacesUnknown,
		Nodes: s.Nodes, NodesReady: s.NodesReady, Pods: s.Pods,
		PodsAllocatable: s.PodsAllocatable, CpuAllocatableM: s.CpuAllocatableM, MemoryAllocatableMi: s.MemoryAllocatableMi,
		OldestObserved: s.OldestObserved, OpenFindings: s.OpenFindings, UnjudgedDifferences: s.UnjudgedDifferences,

		ClustersByStatus: s.ClustersByStatus, ClustersByVersion: s.ClustersByVersion, ClustersByPodSource: s.ClustersByPodSource,
		CapacityByRegion: s.CapacityByRegion, CollectionFailures: s.CollectionFailures, Causes: s.Causes,

		Growth: growth(o.Growth), CpuUsedM: o.UsedMillicores.Value(), MemoryUsedMi: o.UsedMebibytes.Value(), ClustersUseUnknown: narrow(new(o.UsedMillicores.Missing())),
	}
}
