package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// PutShoots stores a complete list, which began at listedAt, and marks all other Shoots deleted.
func (s *Store) PutShoots(ctx context.Context, shoots []fleet.Shoot, listedAt time.Time) error {
	// After one fails, the other only says that the transaction has.
	return failed("store the Shoots", cmp.Or(s.upsertShoots(ctx, shoots, listedAt), s.queries.ShootMarkUnlisted(ctx, listedAt)))
}

func (s *Store) upsertShoots(ctx context.Context, shoots []fleet.Shoot, listedAt time.Time) error {
	orEpoch := func(t *time.Time) time.Time { return cmp.Or(fleet.OrZero(t), time.Unix(0, 0)) }
	r := db.ShootUpsertListedParams{ListedAt: listedAt}
	for _, shoot := range shoots {
		var clusterID, healthy string
		if shoot.ClusterID != nil {
			clusterID = shoot.ClusterID.String()
		}
		if shoot.Healthy != nil {
			healthy = strconv.FormatBool(*shoot.Healthy)
		}
		machineTypes, _ := json.Marshal(shoot.MachineTypes) // a map of strings cannot fail
		r.Uids, r.Names, r.Namespaces = append(r.Uids, shoot.UID), append(r.Names, shoot.Name), append(r.Namespaces, shoot.Namespace)
		r.ClusterIds, r.Contested = append(r.ClusterIds, clusterID), append(r.Contested, shoot.Contested)
		r.Versions, r.Regions = append(r.Versions, shoot.KubernetesVersion), append(r.Regions, shoot.Region)
		r.Seeds, r.MachineTypes = append(r.Seeds, fleet.OrZero(shoot.Seed)), append(r.MachineTypes, string(machineTypes))
		r.Hibernated, r.Hibernating = append(r.Hibernated, shoot.Hibernated), append(r.Hibernating, shoot.Hibernating)
		r.Creating, r.Testing = append(r.Creating, shoot.Creating), append(r.Testing, shoot.Testing)
		r.Healthy, r.Created = append(r.Healthy, healthy), append(r.Created, shoot.Created)
		r.UnhealthySince, r.Woke = append(r.UnhealthySince, orEpoch(shoot.UnhealthySince)), append(r.Woke, orEpoch(shoot.Woke))
		r.Upgrading, r.TroubleSince = append(r.Upgrading, shoot.Upgrading), append(r.TroubleSince, orEpoch(shoot.TroubleSince))
	}
	return s.queries.ShootUpsertListed(ctx, r)
}

// CountLostShoots counts the stored Shoots, and those of them that a list is the first to lack.
func (s *Store) CountLostShoots(ctx context.Context, listedUIDs []string, listedAt time.Time) (known, lost int64, _ error) {
	row, err := s.queries.ShootCountLost(ctx, db.ShootCountLostParams{Uids: listedUIDs, ListedAt: listedAt})
	return row.Known, row.Lost, failed("compare the list with the stored Shoots", err)
}

// MarkShootsMissed remembers which Shoots a list lacked, for whichever process makes the next.
func (s *Store) MarkShootsMissed(ctx context.Context, listedUIDs []string, listedAt time.Time) error {
	return failed("mark the missing Shoots", s.queries.ShootMarkMissed(ctx, db.ShootMarkMissedParams{Uids: listedUIDs, ListedAt: listedAt}))
}

// Shoots returns those that claim a cluster, with the fields that its status and coverage depend on.
func (s *Store) Shoots(ctx context.Context) (fleet.Shoots, error) {
	listed, err := s.queries.HeartbeatGet(ctx, string(fleet.WorkerReconcile))
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return fleet.Shoots{}, failed("read when the Shoots were listed", err)
	}
	rows, err := s.queries.ShootListClaims(ctx)
	shoots := fleet.Shoots{Listed: listed, Claims: make(map[uuid.UUID][]fleet.Shoot, len(rows))}
	for _, row := range rows {
		shoots.Claims[row.ClusterID] = append(shoots.Claims[row.ClusterID], fleet.Shoot{
			UID: row.UID, Contested: row.Contested, KubernetesVersion: row.KubernetesVersion, Region: row.Region, Seed: row.Seed,
			Hibernated: row.Hibernated, Hibernating: row.Hibernating, Creating: row.Creating, Testing: row.Testing,
			Healthy: row.Healthy, UnhealthySince: row.UnhealthySince, Woke: row.Woke, Upgrading: row.Upgrading, TroubleSince: row.TroubleSince,
		})
	}
	return shoots, failed("read the Shoots", err)
}

// ClustersToCompare returns every cluster that the catalog has ever had, with the fields that drift depends on.
func (s *Store) ClustersToCompare(ctx context.Context) ([]fleet.Cluster, error) {
	rows, err := s.queries.ClusterListForReconcile(ctx)
	clusters := make([]fleet.Cluster, len(rows))
	for i, row := range rows {
		clusters[i] = fleet.Cluster{ID: row.ID, RequestedVersion: row.RequestedVersion, System: row.System, Live: row.Live, Rollout: fleet.Rollout{
			Ready: row.Ready, Updating: row.Updating, SyncEvent: fleet.OrZero(row.SyncEvent), SyncStatus: fleet.OrZero(row.SyncStatus), Changed: row.Changed,
		}}
	}
	return clusters, failed("list the clusters", err)
}

// PutFindings brings the open findings up to date, opens one for each sure disagreement
// that has none, and resolves those that are not among them. The rest become the unjudged differences.
func (s *Store) PutFindings(ctx context.Context, disagreements []fleet.Disagreement, listedAt time.Time) error {
	r := db.FindingReplaceParams{ListedAt: listedAt, VersionKind: string(fleet.VersionMismatch)}
	for _, d := range disagreements {
		var owner string
		if d.NamespaceOwner != nil {
			owner = d.NamespaceOwner.String()
		}
		r.Kinds, r.Subjects, r.Details = append(r.Kinds, string(d.Kind)), append(r.Subjects, d.Subject), append(r.Details, d.Detail)
		r.ClusterIds, r.ShootUids, r.Owners = append(r.ClusterIds, d.ClusterID), append(r.ShootUids, d.ShootUID), append(r.Owners, owner)
		r.Judged, r.Sure = append(r.Judged, d.Certainty == fleet.Sure || d.Certainty == fleet.Unsure), append(r.Sure, d.Certainty == fleet.Sure)
		r.Moot = append(r.Moot, d.Certainty == fleet.Moot)
	}
	return failed("store the findings", s.queries.FindingReplace(ctx, r))
}

// CountOpenFindings counts those of all kinds.
func (s *Store) CountOpenFindings(ctx context.Context) (int64, error) {
	count, err := s.queries.FindingCountOpen(ctx)
	return count, failed("count the open findings", err)
}

// CountUnjudged counts the differences that the latest pass could not judge.
func (s *Store) CountUnjudged(ctx context.Context) (int64, error) {
	count, err := s.queries.UnjudgedCount(ctx)
	return count, failed("count the unjudged differences", err)
}
