package api

import (
	"context"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/fleetview-dev/fleetview/common/clusterstatus"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/fleet"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// What these leave out is the default.
var (
	filters = map[fleetv1.ClusterFilter]fleet.Filter{
		fleetv1.ClusterFilter_CLUSTER_FILTER_NEEDS_ATTENTION:    fleet.NeedsAttention,
		fleetv1.ClusterFilter_CLUSTER_FILTER_STALE:              fleet.Stale,
		fleetv1.ClusterFilter_CLUSTER_FILTER_COLLECTION_FAILING: fleet.CollectionFailing,
	}
	orders = map[fleetv1.ClusterOrder]fleet.Order{
		fleetv1.ClusterOrder_CLUSTER_ORDER_NODES:              fleet.ByNodes,
		fleetv1.ClusterOrder_CLUSTER_ORDER_PODS:               fleet.ByPods,
		fleetv1.ClusterOrder_CLUSTER_ORDER_LONGEST_IN_TROUBLE: fleet.LongestInTrouble,
	}
)

// ListClusters returns a page of live clusters.
func (s Service) ListClusters(
	ctx context.Context, request *connect.Request[fleetv1.ListClustersRequest],
) (*connect.Response[fleetv1.ListClustersResponse], error) {
	query := fleet.ClusterQuery{
		Organization: optionalID(request.Msg.GetOrganizationId()), Text: request.Msg.GetQuery(),
		Filter: filters[request.Msg.GetFilter()], Order: orders[request.Msg.GetOrderBy()],
	}
	return answer(ctx, s, func(r *fleet.Reader) (*fleetv1.ListClustersResponse, error) {
		page, err := r.Clusters(ctx, query, pageOf(request.Msg))
		return &fleetv1.ListClustersResponse{
			Clusters:      each(page.Clusters, func(c fleet.Cluster) *fleetv1.Cluster { return cluster(c, r.Now) }),
			NextPageToken: unlessEmpty(page.Next),
		}, err
	})
}

func status(s clusterstatus.Status) *fleetv1.ClusterStatus {
	return new(fleetv1.ClusterStatus(fleetv1.ClusterStatus_value["CLUSTER_STATUS_"+strings.ToUpper(string(s))]))
}

func cluster(c fleet.Cluster, now time.Time) *fleetv1.Cluster {
	message := &fleetv1.Cluster{
		Id: idText(&c.ID), Name: &c.Name, OrganizationId: idText(&c.OrganizationID), OrganizationName: &c.OrganizationName,
		Region: &c.Region, KubernetesVersion: c.ShootVersion, RequestedKubernetesVersion: &c.RequestedVersion, Seed: c.Seed,
		Status: status(c.Status), StatusMessage: c.StatusMessage,
		NeedsAttention: &c.NeedsAttention, NeedsAttentionSince: timestamp(c.NeedsAttentionSince),
		Counted: &c.Counted, Stale: &c.Stale, CollectionFailing: new(c.FailureKind != nil),
		Projects: narrow(&c.Projects), Namespaces: narrow(&c.Namespaces), Snapshot: snapshot(c, now),
		Created: timestamp(&c.Created), Deleted: timestamp(c.Deleted),
	}
	if c.NodePools > 0 {
		message.AutoscaleMin, message.AutoscaleMax = narrow(&c.AutoscaleMin), narrow(&c.AutoscaleMax)
	}
	return message
}

func snapshot(c fleet.Cluster, now time.Time) *fleetv1.ClusterSnapshot {
	if c.Attempted == nil {
		return nil
	}
	message := &fleetv1.ClusterSnapshot{
		Observed: timestamp(c.Observed), Nodes: c.Nodes, NodesReady: c.NodesReady, Pods: c.Pods, PodsSource: c.PodsSource,
		PodsAllocatable: c.PodsAllocatable, CpuAllocatableM: c.CpuAllocatableM, MemoryAllocatableMi: c.MemoryAllocatableMi,
		Attempted: timestamp(c.Attempted), LastError: c.LastError, LastErrorKind: c.LastErrorKind,
		LastErrorAt: timestamp(c.LastErrorAt), FailingSince: timestamp(c.FailingSince),
	}
	if c.Observed != nil {
		message.AgeSeconds = narrow(new(int64(max(0, now.Sub(*c.Observed).Seconds()))))
	}
	return message
}
