package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/internal/paging"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/search"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// ClusterPage is a page of a list of clusters.
type ClusterPage struct {
	Clusters []fleet.ClusterState
	// Next is the token of the next page, and empty on the last.
	Next string

	query ClusterQuery
	total *int64
}

// Clusters returns a page of clusters. It finds the page's keys first, and then
// looks up the details of those clusters alone.
func (r *Reader) Clusters(ctx context.Context, query ClusterQuery, page paging.Page) (ClusterPage, error) {
	found := ClusterPage{query: query}
	p, err := newPager[clusterKey](query, page)
	if err != nil {
		return found, err
	}
	keys, err := r.clusterKeys(ctx, query, p.After, p.Limit())
	if err != nil || len(keys) == 0 {
		return found, err
	}
	if keys, found.Next, err = paging.Cut(p, keys, itself); err != nil {
		return found, err
	}
	found.total = keys[0].Total
	found.Clusters, err = r.ClustersByID(ctx, clusterIDs(keys))
	return found, err
}

// ClusterIDs returns the ids of the whole list, in its order.
func (r *Reader) ClusterIDs(ctx context.Context, query ClusterQuery) ([]uuid.UUID, error) {
	keys, err := r.clusterKeys(ctx, query, nil, nil)
	return clusterIDs(keys), err
}

// CountClusters returns the length of the whole list that a page is part of.
func (r *Reader) CountClusters(ctx context.Context, page ClusterPage) (int64, error) {
	if page.total != nil {
		return *page.total, nil
	}
	var params search.Params
	from, err := page.query.from(&params)
	if err != nil {
		return 0, err
	}
	return r.count(ctx, from, params)
}

// Unsearched counts the clusters at which a search could not look: by namespace, and by version, image, alert, expiry or size.
type Unsearched struct{ Namespaces, Facts int64 }

// CountUnsearched returns those of a query.
func (r *Reader) CountUnsearched(ctx context.Context, query ClusterQuery) (u Unsearched, err error) {
	if u.Namespaces, err = r.countBlind(ctx, query, search.BlindToNamespaces); err == nil {
		u.Facts, err = r.countBlind(ctx, query, search.BlindToFacts(r.Forecast()))
	}
	return u, err
}

func (r *Reader) countBlind(ctx context.Context, query ClusterQuery, blind search.Blind) (int64, error) {
	var params search.Params
	conditions, err := blind.Conditions(query.Text, &params)
	if err != nil {
		return 0, Invalid("query", err)
	}
	if len(conditions) == 0 {
		return 0, nil
	}
	from, err := query.fromWhere(conditions, &params)
	if err != nil {
		return 0, err
	}
	return r.count(ctx, from, params)
}

func (r *Reader) count(ctx context.Context, from string, params search.Params) (count int64, _ error) {
	if err := r.Tx.QueryRow(ctx, "SELECT count(*)"+from, unprepared(params)...).Scan(&count); err != nil {
		return 0, fmt.Errorf("count clusters: %w", err)
	}
	return count, nil
}

func (r *Reader) clusterKeys(ctx context.Context, query ClusterQuery, after *clusterKey, limit *int32) ([]clusterKey, error) {
	var params search.Params
	statement, err := query.keys(&params, after, limit)
	if err != nil {
		return nil, err
	}
	rows, _ := r.Tx.Query(ctx, statement, unprepared(params)...) // CollectRows returns its error
	keys, err := pgx.CollectRows(rows, pgx.RowToStructByPos[clusterKey])
	if err != nil {
		return nil, fmt.Errorf("list clusters: %w", err)
	}
	return keys, nil
}

// unprepared keeps the endless variety of searches out of the server's memory.
func unprepared(params search.Params) []any {
	return append([]any{pgx.QueryExecModeCacheDescribe}, params...)
}

func clusterIDs(keys []clusterKey) []uuid.UUID {
	ids := make([]uuid.UUID, len(keys))
	for i, key := range keys {
		ids[i] = key.ID
	}
	return ids
}

// lookUp reuses one plan, which suits any ids and takes as long to make as to run.
func (r *Reader) lookUp(ctx context.Context, ids []uuid.UUID) ([]fleet.ClusterState, error) {
	rows, err := fleetstore.With(ctx, r.Reader, "plan_cache_mode = force_generic_plan", "plan_cache_mode = force_custom_plan",
		func() ([]db.ClusterListByIDsRow, error) { return r.queries.ClusterListByIDs(ctx, ids) })
	if err != nil {
		return nil, fmt.Errorf("read clusters: %w", err)
	}
	clusters := make([]fleet.ClusterState, len(rows))
	for i, row := range rows {
		clusters[i] = stateOf(row)
		clusters[i].Central, clusters[i].Unpredictable = r.Inventory.Central, row.Unpredictable || !r.Forecast()
	}
	return clusters, r.addLoads(ctx, ids, clusters)
}

func (r *Reader) addLoads(ctx context.Context, ids []uuid.UUID, clusters []fleet.ClusterState) error {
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
		if clusters[i].Load = loads[c.ID]; c.Observed != nil && !c.Stale {
			clusters[i].PoolsAtMinimum = atMinimum[c.ID]
		}
	}
	return nil
}

func stateOf(row db.ClusterListByIDsRow) fleet.ClusterState {
	c := row.FleetviewCluster
	if !row.NamespacesKnown {
		c.Namespaces = nil
	}
	state := fleet.ClusterState{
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
func (r *Reader) ClustersByID(ctx context.Context, ids []uuid.UUID) ([]fleet.ClusterState, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	clusters, err := r.lookUp(ctx, ids)
	if err != nil {
		return nil, err
	}
	place := places(ids)
	slices.SortFunc(clusters, func(a, b fleet.ClusterState) int { return place[a.ID] - place[b.ID] })
	return slices.DeleteFunc(clusters, func(c fleet.ClusterState) bool { return !c.Live }), nil
}

func places(ids []uuid.UUID) map[uuid.UUID]int {
	place := make(map[uuid.UUID]int, len(ids))
	for i, id := range ids {
		place[id] = i
	}
	return place
}
