package api

import (
	"context"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// What these leave out is the default.
var (
	filters = map[fleetv1.ClusterFilter]store.Filter{
		fleetv1.ClusterFilter_CLUSTER_FILTER_NEEDS_ATTENTION:    store.NeedsAttention,
		fleetv1.ClusterFilter_CLUSTER_FILTER_STALE:              store.Stale,
		fleetv1.ClusterFilter_CLUSTER_FILTER_COLLECTION_FAILING: store.CollectionFailing,
	}
	orders = map[fleetv1.ClusterOrder]store.Order{
		fleetv1.ClusterOrder_CLUSTER_ORDER_NODES:              store.ByNodes,
		fleetv1.ClusterOrder_CLUSTER_ORDER_PODS:               store.ByPods,
		fleetv1.ClusterOrder_CLUSTER_ORDER_LONGEST_IN_TROUBLE: store.LongestInTrouble,
		fleetv1.ClusterOrder_CLUSTER_ORDER_IDLE_CORES:         store.ByIdleCores,
	}
)

// ListClusters returns a page of live clusters.
func (s Service) ListClusters(
	ctx context.Context, request *connect.Request[fleetv1.ListClustersRequest],
) (*connect.Response[fleetv1.ListClustersResponse], error) {
	query := store.ClusterQuery{
		Organization: optionalID(request.Msg.GetOrganizationId()), Text: request.Msg.GetQuery(),
		Filter: filters[request.Msg.GetFilter()], Order: orders[request.Msg.GetOrderBy()],
	}
	return answer(ctx, s, func(r *store.Reader) (*fleetv1.ListClustersResponse, error) {
		page, err := r.Clusters(ctx, query, pageOf(request.Msg))
		if err != nil {
			return nil, err
		}
		unsearched, err := r.CountUnsearched(ctx, query)
		return &fleetv1.ListClustersResponse{
			Clusters:      each(page.Clusters, func(c fleet.ClusterState) *fleetv1.Cluster { return cluster(c, r.Now) }),
			NextPageToken: fleet.OrNil(page.Next), ClustersNamespacesUnsearched: narrow(&unsearched.Namespaces), ClustersUnsearched: narrow(&unsearched.Facts),
		}, err
	})
}

func status(s fleet.Status) *fleetv1.ClusterStatus {
	return new(fleetv1.ClusterStatus(fleetv1.ClusterStatus_value["CLUSTER_STATUS_"+strings.ToUpper(string(s))]))
}

func cluster(c fleet.ClusterState, now time.Time) *fleetv1.Cluster {
	message := &fleetv1.Cluster{
		Id: idText(&c.ID), Name: &c.Name, OrganizationId: idText(&c.OrganizationID), OrganizationName: &c.OrganizationName,
		Region: c.Region, KubernetesVersion: c.ShootVersion, RequestedKubernetesVersion: c.RequestedVersion, Seed: c.Seed,
		Status: status(c.Status), StatusMessage: c.StatusMessage,
		NeedsAttention: new(c.NeedsAttention()), NeedsAttentionSince: timestamp(c.NeedsAttentionSince),
		Cause: fleet.OrNil(string(c.Cause)), Owner: fleet.OrNil(string(c.Cause.Owner())), CauseDetail: fleet.OrNil(c.Detail), Muted: &c.Muted,
		OtherKubeletVersions: each(c.OtherKubelets(), func(t fleet.Tally) string { return t.Value }), NextExpiry: timestamp(c.NextExpiry),
		Counted: &c.Counted, NotMonitored: new(c.NotMonitored()), Stale: &c.Stale, CollectionFailing: new(c.FailureKind() != ""),
		Projects: &c.Projects, Namespaces: c.Namespaces, Snapshot: snapshot(c, now), Load: load(c),
		Created: timestamp(&c.Created), Deleted: timestamp(c.Deleted),
	}
	if c.FailedSync != nil {
		message.SyncError = &c.FailedSync.Error
	}
	if c.NodePools > 0 {
		message.AutoscaleMin, message.AutoscaleMax = narrow(&c.AutoscaleMin), narrow(&c.AutoscaleMax)
	}
	return message
}

func snapshot(c fleet.ClusterState, now time.Time) *fleetv1.ClusterSnapshot {
	if c.Attempted == nil {
		return nil
	}
	message := &fleetv1.ClusterSnapshot{
		Observed: timestamp(c.Observed), Nodes: c.Nodes, NodesReady: c.NodesReady, Pods: c.Pods, PodsSource: fleet.OrNil(string(c.PodsSource)),
		PodsAllocatable: c.PodsAllocatable, CpuAllocatableM: c.CPUAllocatableM, MemoryAllocatableMi: c.MemoryAllocatableMi,
		PodsSourceReason: fleet.OrNil(string(c.SourceReason)), PodsNodesCovered: c.PodsNodesCovered, CapacityUnknownReason: fleet.OrNil(c.WhyCapacityUnknown()),
		Attempted: timestamp(c.Attempted), LastError: c.LastError, LastErrorKind: fleet.OrNil(string(c.LastErrorKind)),
		LastErrorAt: timestamp(c.LastErrorAt), FailingSince: timestamp(c.FailingSince), NodeFacts: nodeFacts(c.NodeFacts),
	}
	if c.Observed != nil {
		message.AgeSeconds = narrow(new(int64(max(0, now.Sub(*c.Observed).Seconds()))))
	}
	return message
}
