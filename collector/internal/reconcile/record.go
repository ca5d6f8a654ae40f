package reconcile

import (
	"cmp"
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/garden"
)

func record(ctx context.Context, queries *store.Queries, listing Listing) error {
	if err := queries.ShootUpsertListed(ctx, shootRows(listing)); err != nil {
		return err
	}
	if err := queries.ShootMarkUnlisted(ctx, listing.At); err != nil {
		return err
	}
	rows, err := queries.ClusterListForReconcile(ctx)
	if err != nil {
		return err
	}
	clusters := make([]Cluster, len(rows))
	for i, row := range rows {
		clusters[i] = clusterOf(row)
	}

	seen, sure := store.FindingConfirmParams{ListedAt: listing.At}, store.FindingOpenParams{ListedAt: listing.At}
	for _, f := range Findings(clusters, listing) {
		seen.Kinds, seen.Subjects = append(seen.Kinds, string(f.Kind)), append(seen.Subjects, f.Subject)
		if !f.Unsure {
			sure.Kinds, sure.Subjects = append(sure.Kinds, string(f.Kind)), append(sure.Subjects, f.Subject)
			sure.ClusterIds, sure.ShootUids = append(sure.ClusterIds, f.ClusterID), append(sure.ShootUids, f.ShootUID)
			sure.Details = append(sure.Details, f.Detail)
		}
	}
	if err := queries.FindingConfirm(ctx, seen); err != nil {
		return err
	}
	if err := queries.FindingOpen(ctx, sure); err != nil {
		return err
	}
	return queries.FindingResolveUnseen(ctx, listing.At)
}

func clusterOf(row store.ClusterListForReconcileRow) Cluster {
	cluster := Cluster{
		ID: row.ID, Version: row.KubernetesVersion, Ready: row.Ready, Updating: row.Updating, System: row.System,
		Deleted: row.Deleted != nil || row.OrganizationDeleted != nil, Changed: row.Created,
	}
	if row.SyncEvent != nil && row.SyncStatus != nil {
		cluster.SyncEvent, cluster.SyncStatus = *row.SyncEvent, *row.SyncStatus
	}
	for _, at := range []*time.Time{row.Deleted, row.OrganizationDeleted, row.SyncCreated, row.SyncProcessed} {
		if at != nil && at.After(cluster.Changed) {
			cluster.Changed = *at
		}
	}
	return cluster
}

var healthColumn = map[garden.Health]string{garden.Healthy: "true", garden.Unhealthy: "false", garden.Unjudged: ""}

func shootRows(listing Listing) store.ShootUpsertListedParams {
	rows := store.ShootUpsertListedParams{ListedAt: listing.At}
	claims := Claims(listing.Ours)
	for _, shoot := range listing.Ours {
		clusterID, contested := "", false
		if id, valid := shoot.ClusterID(); valid {
			clusterID, contested = id.String(), len(claims[id]) > 1
		}
		rows.Uids = append(rows.Uids, shoot.UID)
		rows.Names = append(rows.Names, shoot.Name)
		rows.Namespaces = append(rows.Namespaces, shoot.Namespace)
		rows.ClusterIds = append(rows.ClusterIds, clusterID)
		rows.Contested = append(rows.Contested, contested)
		rows.Versions = append(rows.Versions, shoot.KubernetesVersion)
		rows.Regions = append(rows.Regions, shoot.Region)
		rows.Seeds = append(rows.Seeds, shoot.Seed)
		rows.Hibernated = append(rows.Hibernated, shoot.Hibernated)
		rows.Healthy = append(rows.Healthy, healthColumn[shoot.Health])
		rows.UnhealthySince = append(rows.UnhealthySince, cmp.Or(shoot.UnhealthySince, time.Unix(0, 0)))
		rows.Created = append(rows.Created, shoot.Created)
	}
	return rows
}
