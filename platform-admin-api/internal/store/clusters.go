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

func (r *Reader) lookUp(ctx context.Context, ids []uuid.UUID) ([]fleetstore.ClusterState, error) {
	rows, err := r.queries.ClusterListByIDs(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read clusters: %w", err)
	}
	clusters := make([]fleetstore.ClusterState, len(rows))
	for i, row := range rows {
		clusters[i] = r.stateOf(row)
	}
	if err := r.addShoots(ctx, clusters); err != nil {
		return nil, err
	}
	if err := r.addSeedTroubles(ctx, clusters); err != nil {
		return nil, err
	}
	if err := r.addTags(ctx, ids, clusters); err != nil {
		return nil, err
	}
	if err := r.addChecks(ctx, ids, clusters); err != nil {
		return nil, err
	}
	return clusters, r.addLoads(ctx, ids, clusters)
}

func (r *Reader) addTags(ctx context.Context, ids []uuid.UUID, clusters []fleetstore.ClusterState) error {
	rows, err := r.queries.TagsListByClusters(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the clusters' tags: %w", err)
	}
	tags := make(map[uuid.UUID]fleet.Tags, len(rows))
	for _, row := range rows {
		tags[row.ClusterID] = row.Tags
	}
	for i, c := range clusters {
		var known bool
		clusters[i].Tags, known = tags[c.ID]
		if !known {
			clusters[i].Tags.LabelsIncomplete = true
		}
	}
	return nil
}

func (r *Reader) addSeedTroubles(ctx context.Context, clusters []fleetstore.ClusterState) error {
	seeds, err := r.Synced.Seeds(ctx)
	for i, c := range clusters {
		if c.Live {
			clusters[i].SeedTrouble = seeds[fleet.OrZero(c.Seed)].Trouble()
		}
	}
	return err
}

func (r *Reader) addShoots(ctx context.Context, clusters []fleetstore.ClusterState) error {
	var uids []string
	for _, c := range clusters {
		if c.ShootUID != nil {
			uids = append(uids, *c.ShootUID)
		}
	}
	shoots, err := r.Synced.Shoots(ctx, uids)
	for i, c := range clusters {
		if shoot, found := shoots[fleet.OrZero(c.ShootUID)]; found {
			clusters[i].Shoot = &shoot
		}
	}
	return err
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

func (r *Reader) stateOf(row db.ClusterListByIDsRow) fleetstore.ClusterState {
	c := row.FleetviewCluster
	state := fleetstore.ClusterState{
		Cluster:          fleetstore.ClusterOf(fleetstore.ClusterRow(c)),
		OrganizationName: fleet.OrZero(row.OrganizationName),
		OrganizationLive: fleet.OrZero(row.OrganizationLive),
		Size:             fleet.Size{NodePools: c.NodePools, Projects: c.Projects, AutoscaleMin: c.AutoscaleMin, AutoscaleMax: c.AutoscaleMax},
		Attempts: fleet.Attempts{
			Attempted:     row.Attempted,
			LastErrorKind: fleet.FailureKind(fleet.OrZero(row.LastErrorKind)),
			LastError:     row.LastError,
			LastErrorAt:   row.LastErrorAt,
			FailingSince:  row.FailingSince,
			Failures:      fleet.OrZero(row.Failures),
		},
		Stale:         row.Stale,
		Outdated:      row.Outdated,
		Central:       r.Inventory.Central,
		NoCollector:   r.NoCollector(),
		ShootSeen:     row.LastSeen,
		NextExpiry:    fleet.OrNil(row.NextExpiry.UTC()),
		Unpredictable: row.Unpredictable || !r.Forecast(),
	}
	if row.NamespacesKnown {
		state.Namespaces = c.Namespaces
	}
	if !row.Outdated {
		state.Snapshot = snapshotOf(row)
	}
	// Without a reconcile, each sync sees every Shoot, and writes only those that have changed.
	if !r.Reconcile.Expected() && row.LastSeen != nil {
		state.ShootSeen = cmp.Or(c.Deleted, r.GardenRead(), row.LastSeen)
	}
	return state
}

func snapshotOf(row db.ClusterListByIDsRow) fleet.Snapshot {
	return fleet.Snapshot{
		Observed:            row.Observed,
		Nodes:               row.Nodes,
		NodesReady:          row.NodesReady,
		NodesUnmatched:      fleet.OrZero(row.NodesUnmatched),
		NodeFacts:           row.NodeFacts,
		Pods:                row.Pods,
		PodsSource:          fleet.PodSource(fleet.OrZero(row.PodsSource)),
		SourceReason:        fleet.SourceReason(fleet.OrZero(row.PodsSourceReason)),
		PodsNodesCovered:    row.PodsNodesCovered,
		PodsAllocatable:     row.PodsAllocatable,
		CPUAllocatableM:     row.CPUAllocatableM,
		MemoryAllocatableMi: row.MemoryAllocatableMi,
	}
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
