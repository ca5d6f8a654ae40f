package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/store/db"
)

// ClusterDetail is one cluster with everything in it.
type ClusterDetail struct {
	Cluster  fleetstore.ClusterState
	Pools    []Pool
	Projects []Project
	Findings []fleet.Finding
	Upgrades []fleet.ClusterUpgrade
}

// Pool has either its nodes and Observed, or the reason why those are Unknown.
type Pool struct {
	fleet.Pool
	Nodes, NodesReady *int32
	Observed          *time.Time
	Unknown           string
}

// Project is a live project with its live namespaces.
type Project struct {
	fleet.Project
	Namespaces []Namespace
}

// Namespace has either Pods and Observed, or the reason why its pods are Unknown.
type Namespace struct {
	fleet.Namespace
	Pods     *int32
	Observed *time.Time
	Unknown  string
}

// Cluster returns a tenant's cluster, live or deleted.
func (r *Reader) Cluster(ctx context.Context, id uuid.UUID) (ClusterDetail, error) {
	found, err := r.one(ctx, id)
	if err != nil {
		return ClusterDetail{}, err
	}
	detail := ClusterDetail{Cluster: found}
	contents, err := r.Contents(ctx, id)
	if err != nil {
		return detail, err
	}
	var errs [4]error
	detail.Pools, errs[0] = r.pools(ctx, detail.Cluster, contents.Pools)
	detail.Projects, errs[1] = r.projects(ctx, detail.Cluster, contents)
	detail.Findings, errs[2] = r.openFindings(ctx, id)
	detail.Upgrades, errs[3] = r.upgrades(ctx, []uuid.UUID{id})
	// After one fails, the others only say that the transaction has.
	if err := cmp.Or(errs[:]...); err != nil {
		return detail, fmt.Errorf("read cluster %s: %w", id, err)
	}
	return detail, nil
}

// ClusterName returns that of a tenant's cluster, live or deleted.
func (r *Reader) ClusterName(ctx context.Context, id uuid.UUID) (string, error) {
	found, err := r.one(ctx, id)
	return found.Name, err
}

func (r *Reader) one(ctx context.Context, id uuid.UUID) (fleetstore.ClusterState, error) {
	found, err := r.lookUp(ctx, []uuid.UUID{id})
	if err != nil || len(found) == 0 {
		return fleetstore.ClusterState{}, cmp.Or(err, notFound("cluster"))
	}
	return found[0], nil
}

func (r *Reader) pools(ctx context.Context, cluster fleetstore.ClusterState, live []fleet.Pool) ([]Pool, error) {
	ids := make([]uuid.UUID, len(live))
	named := map[string]int{}
	for i, pool := range live {
		ids[i] = pool.ID
		named[pool.Worker]++
	}
	rows, err := r.queries.NodePoolSnapshotListByIDs(ctx, ids)
	snapshots := make(map[uuid.UUID]db.FleetviewNodePoolSnapshot, len(rows))
	for _, row := range rows {
		snapshots[row.NodePoolID] = row
	}

	pools := make([]Pool, len(live))
	for i, pool := range live {
		snapshot := snapshots[pool.ID]
		pools[i] = Pool{Pool: pool, Unknown: cluster.WhyPoolUnknown(named[pool.Worker] > 1, snapshot.Observed)}
		if pools[i].Unknown == "" {
			pools[i].Nodes = &snapshot.Nodes
			pools[i].NodesReady = &snapshot.NodesReady
			pools[i].Observed = &snapshot.Observed
		}
	}
	return pools, err
}

func (r *Reader) projects(ctx context.Context, cluster fleetstore.ClusterState, contents fleet.Contents) ([]Project, error) {
	ids := make([]uuid.UUID, len(contents.Namespaces))
	for i, namespace := range contents.Namespaces {
		ids[i] = namespace.ID
	}
	rows, err := r.queries.NamespaceSnapshotListByIDs(ctx, ids)
	snapshots := make(map[uuid.UUID]db.FleetviewNamespaceSnapshot, len(rows))
	for _, row := range rows {
		snapshots[row.NamespaceID] = row
	}

	byProject := map[uuid.UUID][]Namespace{}
	for _, live := range contents.Namespaces {
		snapshot := snapshots[live.ID]
		namespace := Namespace{Namespace: live, Unknown: cluster.WhyNamespaceUnknown(live.Ambiguous, snapshot.Observed)}
		if namespace.Unknown == "" {
			namespace.Pods = &snapshot.Pods
			namespace.Observed = &snapshot.Observed
		}
		byProject[live.ProjectID] = append(byProject[live.ProjectID], namespace)
	}
	projects := make([]Project, len(contents.Projects))
	for i, project := range contents.Projects {
		projects[i] = Project{Project: project, Namespaces: byProject[project.ID]}
	}
	return projects, err
}
