package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// lookUp reuses one plan, which suits any ids and takes as long to make as to run.
func (r *Reader) lookUp(ctx context.Context, ids []uuid.UUID) ([]fleetstore.ClusterState, error) {
	rows, err := fleetstore.With(ctx, r.Reader, "plan_cache_mode = force_generic_plan", "plan_cache_mode = force_custom_plan",
		func() ([]db.ClusterListByIDsRow, error) { return r.queries.ClusterListByIDs(ctx, ids) })
	if err != nil {
		return nil, fmt.Errorf("read clusters: %w", err)
	}
	clusters := make([]fleetstore.ClusterState, len(rows))
	for i, row := range rows {
		clusters[i] = stateOf(row)
		clusters[i].Central, clusters[i].Unpredictable = r.Inventory.Central, row.Unpredictable || !r.Forecast()
		clusters[i].NoCollector, clusters[i].ShootSeen = r.NoCollector(), row.LastSeen
		// Without a reconcile, each sync sees every Shoot, and writes only those that have changed.
		if !r.Reconcile.Expected() && row.LastSeen != nil {
			clusters[i].ShootSeen = cmp.Or(row.FleetviewCluster.Deleted, r.GardenRead(), row.LastSeen)
		}
	}
	return clusters, r.addLoads(ctx, ids, clusters)
}

func (r *Reader) addLoads(ctx context.Context, ids []uuid.UUID, clusters []fleetstore.ClusterState) error {
	loads, err := r.history.Loads(ctx, ids)
	if err != nil || len(loads) == 0 {
		return err
	}
	pools, err := r.queries.NodePoolCountAtMinimum(ctx, ids)
	if err != nil {
		return fmt.Errorf("count the pools at their minimum: %w", err)
	}
	atMinimum := make(map[uuid.UUID]*int32, len(pools))
	for _, row := range pools {
		atMinimum[row.ClusterID] = &row.AtMinimum
	}
	for i, c := range clusters {
		if c.Counted {
			clusters[i].Load = loads[c.ID]
		}
		if c.Observed != nil && !c.Stale {
			clusters[i].PoolsAtMinimum = atMinimum[c.ID]
		}
	}
	return nil
}

func stateOf(row db.ClusterListByIDsRow) fleetstore.ClusterState {
	c := row.FleetviewCluster
	if !row.NamespacesKnown {
		c.Namespaces = nil
	}
	state := fleetstore.ClusterState{
		Cluster: fleet.Cluster{
			ID: c.ID, OrganizationID: c.OrganizationID, Name: c.Name, Region: c.Region, RequestedVersion: c.RequestedVersion,
			Live: c.Live, Created: c.Created, Deleted: c.Deleted,
			Status: fleet.Status(c.Status), StatusMessage: c.StatusMessage, NeedsAttentionSince: c.NeedsAttentionSince,
			Trouble:  fleet.Trouble{Cause: fleet.Cause(fleet.OrZero(c.Cause)), Detail: fleet.OrZero(c.CauseDetail), Muted: c.Muted},
			ShootUID: c.ShootUID, ShootVersion: c.ShootVersion, Seed: c.Seed,
			Coverage: fleet.Coverage{Scheduled: c.Scheduled, Counted: c.Counted, Monitored: c.Monitored, UpSince: c.UpSince},
		},
		OrganizationName: fleet.OrZero(row.OrganizationName), OrganizationLive: fleet.OrZero(row.OrganizationLive), Stale: row.Stale,
		Report: fleet.OrZero(row.Report), NextExpiry: fleet.OrNil(row.NextExpiry.UTC()),
		Size: fleet.Size{
			NodePools: c.NodePools, Projects: c.Projects, Namespaces: c.Namespaces, AutoscaleMin: c.AutoscaleMin, AutoscaleMax: c.AutoscaleMax,
		},
		Snapshot: fleet.Snapshot{
			Observed: row.Observed, Nodes: row.Nodes, NodesReady: row.NodesReady, Pods: row.Pods, PodsAllocatable: row.PodsAllocatable,
			PodsSource: fleet.PodSource(fleet.OrZero(row.PodsSource)), CPUAllocatableM: row.CPUAllocatableM, MemoryAllocatableMi: row.MemoryAllocatableMi,
			SourceReason: fleet.SourceReason(fleet.OrZero(row.PodsSourceReason)), PodsNodesCovered: row.PodsNodesCovered, NodesUnmatched: fleet.OrZero(row.NodesUnmatched),
			NodeFacts: row.NodeFacts,
		},
		Attempts: fleet.Attempts{
			Attempted: row.Attempted, LastErrorKind: fleet.FailureKind(fleet.OrZero(row.LastErrorKind)), LastError: row.LastError,
			LastErrorAt: row.LastErrorAt, FailingSince: row.FailingSince, Failures: fleet.OrZero(row.Failures),
		},
	}
	if c.SyncError != nil {
		state.FailedSync = &fleet.FailedSync{Error: *c.SyncError}
	}
	if state.Outdated = row.Outdated; state.Outdated {
		state.Snapshot = fleet.Snapshot{}
	}
	return state
}

// ClustersByID returns those of the clusters that are live, in the order of ids.
func (r *Reader) ClustersByID(ctx context.Context, ids []uuid.UUID) ([]fleetstore.ClusterState, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	clusters, err := r.lookUp(ctx, ids)
	if err != nil {
		return nil, err
	}
	place := places(ids)
	slices.SortFunc(clusters, func(a, b fleetstore.ClusterState) int { return place[a.ID] - place[b.ID] })
	return slices.DeleteFunc(clusters, func(c fleetstore.ClusterState) bool { return !c.Live }), nil
}

func places(ids []uuid.UUID) map[uuid.UUID]int {
	place := make(map[uuid.UUID]int, len(ids))
	for i, id := range ids {
		place[id] = i
	}
	return place
}
