package fundament

import (
	"cmp"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/source/fundament/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

type clusterRow = db.FleetviewSourceClusterRow

// clusterOf decides all that the catalog says of a cluster.
func clusterOf(row clusterRow, organization fleet.Organization, shoots fleet.Shoots) fleet.Cluster {
	cluster := fleet.Cluster{
		ID: row.ID, OrganizationID: row.OrganizationID, Name: row.Name, System: organization.System,
		Live: row.Deleted == nil && organization.Live(), Created: row.Created, Deleted: row.Deleted,
		StatusMessage: row.ShootStatusMessage, Revision: row.Revision,
		Rollout: fleet.Rollout{
			Ready: fleet.OrZero(row.ShootStatus) == "ready", Updating: row.ShootUpdating,
			SyncEvent: fleet.OrZero(row.SyncEvent), SyncStatus: fleet.OrZero(row.SyncStatus),
			Changed: *fleet.Latest(&row.Created, row.Deleted, organization.Deleted, row.SyncChanged),
		},
	}
	claims := shoots.Claims[row.ID]
	shoot, found := fleet.Sole(claims)
	if found {
		cluster.ShootUID = new(shoot.UID)
		cluster.ShootVersion = new(shoot.KubernetesVersion)
		cluster.Seed = fleet.OrNil(shoot.Seed)
	}
	cluster.Region = cmp.Or(row.Region, fleet.OrNil(shoot.Region))
	cluster.RequestedVersion = cmp.Or(row.KubernetesVersion, cluster.ShootVersion)
	if cluster.Live {
		cluster.Coverage = fleet.Cover(cluster.Ready, *cmp.Or(row.LastReady, &row.Created), claims)
	}

	cluster.Reported = fleet.Reported{Sync: failedSync(row), Pool: failedPool(row)}
	if shown := shownSync(row); shown.Failed() {
		cluster.SyncError = new(text.Line(fleet.OrZero(shown.Info), fleet.MaxDescription))
	}
	cluster.Status = fleet.StatusFacts{
		Deleted: row.Deleted != nil, ShootStatus: row.ShootStatus, StatusMessage: row.ShootStatusMessage,
		ShootHealth: row.ShootHealth, ShootUpdating: row.ShootUpdating,
		LatestSyncFailed: cluster.SyncError != nil,
		AnySyncCompleted: row.EverSynced, Hibernated: shoot.Hibernated, FallingAsleep: shoot.FallingAsleep, ShootHealthy: shoot.Healthy,
	}.Status()
	if organization.Deleted != nil || (row.Deleted != nil && shootIsGone(row, shoots)) {
		cluster.Status = fleet.Deleted
	}
	cluster.NeedsAttentionSince = inTroubleSince(cluster.Status, row, shoot)
	if cluster.Status == fleet.Lost {
		cluster.Reported.Lost = fleet.Trouble{
			Cause:      fleet.CauseLost,
			Detail:     fleet.OrZero(row.ShootStatusMessage),
			CauseSince: cmp.Or(row.ShootStatusSince, cluster.NeedsAttentionSince),
		}
	}
	return cluster
}

func shownSync(row clusterRow) fleet.Sync {
	return fleet.ShownSync(fleet.Sync{Status: row.SyncStatus, Info: row.SyncInfo}, fleet.Sync{Status: row.PoolSyncStatus, Info: row.PoolSyncInfo})
}

func failedSync(row clusterRow) fleet.Trouble {
	shown := shownSync(row)
	switch {
	case !shown.Failed():
		return fleet.Trouble{}
	case fleet.Sync{Status: row.SyncStatus}.Failed():
		return fleet.Trouble{Cause: fleet.CauseSyncFailed, Detail: fleet.OrZero(shown.Info), CauseSince: row.SyncChanged}
	}
	return fleet.Trouble{Cause: fleet.CauseSyncFailed, Detail: aboutPool(row.PoolSyncName, shown.Info), CauseSince: row.PoolSyncChanged}
}

func failedPool(row clusterRow) fleet.Trouble {
	if row.FailedPool == nil {
		return fleet.Trouble{}
	}
	return fleet.Trouble{Cause: fleet.CausePoolFailed, Detail: aboutPool(row.FailedPool, row.FailedPoolMessage)}
}

func aboutPool(name, message *string) string {
	return "Pool " + text.Name(fleet.OrZero(name)) + ": " + cmp.Or(fleet.OrZero(message), "no reason is given")
}

// shootIsGone judges a deleted cluster. Fundament and our last list of the garden can both tell, and the later one wins.
func shootIsGone(row clusterRow, shoots fleet.Shoots) bool {
	listed := len(shoots.Claims[row.ID]) > 0
	if fleet.OrZero(row.ShootStatus) == "deleted" {
		return !listed || !shoots.Listed.After(*fleet.Latest(row.Deleted, row.ShootStatusUpdated))
	}
	return !listed && shoots.Listed.After(*row.Deleted)
}

func inTroubleSince(status fleet.Status, row clusterRow, shoot fleet.Shoot) *time.Time {
	switch {
	case !status.NeedsAttention():
		return nil
	case status == fleet.Unhealthy:
		return shoot.UnhealthySince
	}
	// A cluster that fails, is retried and fails again has been in trouble since the first time.
	since := row.FirstTrouble
	// With a failed sync, shoot_status is still "pending", and its start is not the trouble's.
	if fleet.OrZero(row.ShootStatus) == string(status) {
		since = fleet.Earliest(since, row.ShootStatusSince)
	}
	return cmp.Or(since, shoot.UnhealthySince)
}
