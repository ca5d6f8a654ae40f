package api

import (
	"context"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/common/clusterstatus"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

type clusterService struct{ store *store.Store }

func (s clusterService) ListClusters(
	ctx context.Context, _ *connect.Request[pb.ListClustersRequest],
) (*connect.Response[pb.ListClustersResponse], error) {
	clusters, err := s.store.Clusters(ctx, caller.From(ctx))
	if err != nil {
		return nil, err
	}
	response := &pb.ListClustersResponse{}
	for _, c := range clusters {
		response.Clusters = append(response.Clusters, &pb.ClusterSummary{
			Id: new(c.ID.String()), Name: &c.Name, Status: status(c), Region: &c.Region,
			ProjectCount: &c.ProjectCount, NodePoolCount: &c.NodePoolCount, SyncState: syncState(c),
		})
	}
	return connect.NewResponse(response), nil
}

func (s clusterService) GetCluster(
	ctx context.Context, request *connect.Request[pb.GetClusterRequest],
) (*connect.Response[pb.GetClusterResponse], error) {
	c, err := s.store.Cluster(ctx, caller.From(ctx), validatedID(request.Msg.GetClusterId()))
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(&pb.GetClusterResponse{Cluster: &pb.ClusterDetails{
		Id: new(c.ID.String()), Name: &c.Name, Region: &c.Region, KubernetesVersion: &c.KubernetesVersion,
		Status: status(c), Created: timestamppb.New(c.Created), SyncState: syncState(c),
	}}), nil
}

// validatedID parses an id that its protovalidate rule has let through.
func validatedID(id string) uuid.UUID { return uuid.MustParse(id) }

var statuses = map[clusterstatus.Status]pb.ClusterStatus{
	clusterstatus.Provisioning: pb.ClusterStatus_CLUSTER_STATUS_PROVISIONING,
	clusterstatus.Starting:     pb.ClusterStatus_CLUSTER_STATUS_STARTING,
	clusterstatus.Running:      pb.ClusterStatus_CLUSTER_STATUS_RUNNING,
	clusterstatus.Upgrading:    pb.ClusterStatus_CLUSTER_STATUS_UPGRADING,
	clusterstatus.Unhealthy:    pb.ClusterStatus_CLUSTER_STATUS_UNHEALTHY,
	clusterstatus.Error:        pb.ClusterStatus_CLUSTER_STATUS_ERROR,
	clusterstatus.Lost:         pb.ClusterStatus_CLUSTER_STATUS_LOST,
	clusterstatus.Deleting:     pb.ClusterStatus_CLUSTER_STATUS_DELETING,
	clusterstatus.Stopped:      pb.ClusterStatus_CLUSTER_STATUS_STOPPED,
	clusterstatus.Hibernated:   pb.ClusterStatus_CLUSTER_STATUS_STOPPED, // the console knows no other word for it
}

func status(c store.Cluster) *pb.ClusterStatus {
	return new(statuses[clusterstatus.Of(clusterstatus.Facts{
		Deleted:          c.Deleted != nil,
		ShootStatus:      c.ShootStatus,
		StatusMessage:    c.ShootStatusMessage,
		ShootHealth:      c.ShootHealth,
		ShootUpdating:    c.ShootUpdating,
		LatestSyncFailed: c.SyncStatus != nil && *c.SyncStatus == "failed",
		AnySyncCompleted: c.EverSynced,
		Hibernated:       c.Hibernated != nil && *c.Hibernated,
		ShootHealthy:     c.Healthy,
	})])
}

func syncState(c store.Cluster) *pb.SyncState {
	state := &pb.SyncState{
		OutboxStatus: c.SyncStatus, OutboxRetries: c.SyncRetries, OutboxError: c.SyncInfo,
		ShootStatus: c.ShootStatus, ShootMessage: c.ShootStatusMessage,
	}
	if c.ShootStatusUpdated != nil {
		state.StatusUpdatedAt = timestamppb.New(*c.ShootStatusUpdated)
	}
	return state
}
