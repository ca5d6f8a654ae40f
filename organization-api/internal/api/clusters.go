package api

import (
	"context"

	"connectrpc.com/connect"
	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store"
	pb "github.com/fleetview-dev/fleetview/proto/organization/v1"
)

type clusterService struct {
	store   *store.Store
	limiter responseLimiter
}

func (s clusterService) ListClusters(
	ctx context.Context, _ *connect.Request[pb.ListClustersRequest],
) (*connect.Response[pb.ListClustersResponse], error) {
	who := caller.From(ctx)
	clusters, err := s.store.Clusters(ctx, who)
	if err == nil {
		err = s.limiter.reserve(ctx, who.Organization, 2*len(clusters)) // reading a row takes as long as sending it
	}
	if err != nil {
		return nil, err
	}
	response := &pb.ListClustersResponse{}
	for _, c := range clusters {
		response.Clusters = append(response.Clusters, &pb.ClusterSummary{
			Id: new(c.ID.String()), Name: &c.Name, Status: status(c), Region: c.Region,
			ProjectCount: &c.Projects, NodePoolCount: &c.NodePools, SyncState: syncState(c),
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
		Id: new(c.ID.String()), Name: &c.Name, Region: c.Region, KubernetesVersion: c.KubernetesVersion,
		Status: status(c), Created: timestamppb.New(c.Created), SyncState: syncState(c),
	}}), nil
}

// validatedID parses an id that its protovalidate rule has let through.
func validatedID(id string) uuid.UUID { return uuid.MustParse(id) }

var statuses = map[fleet.Status]pb.ClusterStatus{
	fleet.Provisioning: pb.ClusterStatus_CLUSTER_STATUS_PROVISIONING,
	fleet.Starting:     pb.ClusterStatus_CLUSTER_STATUS_STARTING,
	fleet.Running:      pb.ClusterStatus_CLUSTER_STATUS_RUNNING,
	fleet.Upgrading:    pb.ClusterStatus_CLUSTER_STATUS_UPGRADING,
	fleet.Unhealthy:    pb.ClusterStatus_CLUSTER_STATUS_UNHEALTHY,
	fleet.Error:        pb.ClusterStatus_CLUSTER_STATUS_ERROR,
	fleet.Lost:         pb.ClusterStatus_CLUSTER_STATUS_LOST,
	fleet.Deleting:     pb.ClusterStatus_CLUSTER_STATUS_DELETING,
	fleet.Stopped:      pb.ClusterStatus_CLUSTER_STATUS_STOPPED,
	fleet.Hibernated:   pb.ClusterStatus_CLUSTER_STATUS_STOPPED, // the console knows no other word for it
}

func status(c store.Cluster) *pb.ClusterStatus { return new(statuses[c.Status()]) }

func syncState(c store.Cluster) *pb.SyncState {
	state := &pb.SyncState{
		OutboxStatus: c.Sync.Status, OutboxRetries: c.Sync.Retries, OutboxError: c.Sync.Info,
		ShootStatus: c.ShootStatus, ShootMessage: c.StatusMessage,
	}
	if c.ShootStatusUpdated != nil {
		state.StatusUpdatedAt = timestamppb.New(*c.ShootStatusUpdated)
	}
	return state
}
