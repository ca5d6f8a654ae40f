package api

import (
	"context"

	"connectrpc.com/connect"
	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

// GetCluster returns one cluster, live or deleted, with everything in it.
func (s Service) GetCluster(
	ctx context.Context, request *connect.Request[fleetv1.GetClusterRequest],
) (*connect.Response[fleetv1.GetClusterResponse], error) {
	return answer(ctx, s, func(ctx context.Context, r *store.Reader) (*fleetv1.GetClusterResponse, error) {
		detail, err := r.Cluster(ctx, uuid.MustParse(request.Msg.GetClusterId()))
		return &fleetv1.GetClusterResponse{
			Cluster: cluster(detail.Cluster, r.Now), Shoot: shoot(detail.Cluster, s.Dashboard), NodePools: each(detail.Pools, nodePool),
			Projects: each(detail.Projects, project), Findings: each(detail.Findings, finding), ForcedUpgrades: nextUpgrades(detail.Upgrades),
			Checks: checkResults(detail.Cluster),
		}, err
	})
}

func nodePool(p store.Pool) *fleetv1.NodePool {
	return &fleetv1.NodePool{
		Id: idText(&p.ID), Name: &p.Name, WorkerName: &p.Worker, MachineType: p.MachineType,
		AutoscaleMin: &p.AutoscaleMin, AutoscaleMax: &p.AutoscaleMax, Nodes: p.Nodes, NodesReady: p.NodesReady, Observed: timestamp(p.Observed),
		NodesUnknownReason: fleet.OrNil(p.Unknown), Status: fleet.OrNil(p.Status), StatusMessage: fleet.OrNil(p.StatusMessage),
	}
}

func project(p store.Project) *fleetv1.Project {
	return &fleetv1.Project{Id: idText(&p.ID), Name: &p.Name, Alias: &p.Alias, Namespaces: each(p.Namespaces, namespace)}
}

func namespace(n store.Namespace) *fleetv1.Namespace {
	return &fleetv1.Namespace{
		Id: idText(&n.ID), Name: &n.Name, NameOnCluster: &n.NameOnCluster, HashedNameOnCluster: fleet.OrNil(n.HashedName),
		Pods: n.Pods, Observed: timestamp(n.Observed), PodsUnknownReason: fleet.OrNil(n.Unknown), SummedNamespaces: fleet.OrNil(n.Summed),
	}
}
