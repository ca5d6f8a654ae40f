package fleet

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/common/kubename"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/db"
)

// ClusterDetail is one cluster with everything in it.
type ClusterDetail struct {
	Cluster Cluster
	// Shoot is nil if reconcile saw none for the cluster, or several.
	Shoot    *Shoot
	Pools    []Pool
	Projects []Project
	Findings []Finding
}

// Shoot is a Shoot as reconcile last saw it.
type Shoot = db.ShootGetByUIDRow

// Pool is a live node pool with its last snapshot.
type Pool = db.NodePoolListByClusterRow

// Project is a live project with its live namespaces.
type Project struct {
	db.ProjectListByClusterRow
	Namespaces []Namespace
}

// Namespace has either Pods and Observed, or the reason why its pods are Unknown.
type Namespace struct {
	kubename.Namespace
	Pods     *int32
	Observed *time.Time
	Unknown  string
}

// Cluster returns a tenant's cluster, live or deleted.
func (r *Reader) Cluster(ctx context.Context, id uuid.UUID) (ClusterDetail, error) {
	found, err := r.lookUp(ctx, []uuid.UUID{id})
	if err != nil {
		return ClusterDetail{}, fmt.Errorf("read cluster %s: %w", id, err)
	}
	if len(found) == 0 {
		return ClusterDetail{}, notFound("cluster")
	}
	detail := ClusterDetail{Cluster: found[0]}
	if uid := detail.Cluster.ShootUid; uid != nil {
		shoot, err := r.queries.ShootGetByUID(ctx, *uid)
		if err != nil {
			return detail, fmt.Errorf("read the Shoot of cluster %s: %w", id, err)
		}
		detail.Shoot = &shoot
	}
	if detail.Pools, err = r.queries.NodePoolListByCluster(ctx, id); err != nil {
		return detail, fmt.Errorf("list the pools of cluster %s: %w", id, err)
	}
	if detail.Findings, err = r.queries.DriftFindingList(ctx, db.DriftFindingListParams{ClusterID: &id}); err != nil {
		return detail, fmt.Errorf("list the findings of cluster %s: %w", id, err)
	}
	if detail.Projects, err = r.projects(ctx, detail.Cluster); err != nil {
		return detail, fmt.Errorf("list the projects of cluster %s: %w", id, err)
	}
	return detail, nil
}

func (r *Reader) projects(ctx context.Context, cluster Cluster) ([]Project, error) {
	projectRows, err := r.queries.ProjectListByCluster(ctx, cluster.ID)
	if err != nil {
		return nil, err
	}
	rows, err := r.queries.NamespaceListByCluster(ctx, cluster.ID)
	if err != nil {
		return nil, err
	}
	names := make([]kubename.Namespace, len(rows))
	for i, row := range rows {
		names[i] = kubename.Namespace{ID: row.ID, Name: row.Name, ProjectID: row.ProjectID, Project: row.ProjectName}
	}
	ambiguous, byProject := kubename.Ambiguous(names), map[uuid.UUID][]Namespace{}
	for i, row := range rows {
		namespace := Namespace{Namespace: names[i], Unknown: whyUnknown(cluster, row.Observed, ambiguous[row.ID])}
		if namespace.Unknown == "" {
			namespace.Pods, namespace.Observed = row.Pods, row.Observed
		}
		byProject[row.ProjectID] = append(byProject[row.ProjectID], namespace)
	}
	projects := make([]Project, len(projectRows))
	for i, row := range projectRows {
		projects[i] = Project{ProjectListByClusterRow: row, Namespaces: byProject[row.ID]}
	}
	return projects, nil
}

// whyUnknown is empty if a namespace's row belongs to its cluster's snapshot.
func whyUnknown(cluster Cluster, observed *time.Time, ambiguous bool) string {
	switch {
	case cluster.Observed == nil:
		return "The cluster has never been collected."
	case ambiguous:
		return "Two namespaces have the same name on the cluster, so their pods cannot be told apart. Rename one of them."
	case observed != nil && !observed.Before(*cluster.Observed):
		return ""
	case cluster.PodsSource == nil || *cluster.PodsSource == "kubelet":
		return "This shoot's Prometheus does not see tenant namespaces. Enable the tenant-metrics extension on the shoot."
	}
	return "The namespace was not part of the last collection. The next one will count it."
}
