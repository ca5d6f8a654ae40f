package store

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// StoredShoot is what a sync must know to tell whether a Shoot has changed.
type StoredShoot struct {
	Digest, Revision int64
	Namespace        string
	LastSeen         time.Time
	// Claims means that it names a cluster.
	Claims bool
}

// StoredShoots returns those that are not deleted, by UID.
func (s *Store) StoredShoots(ctx context.Context) (map[string]StoredShoot, error) {
	rows, err := s.queries.ShootListDigests(ctx)
	stored := make(map[string]StoredShoot, len(rows))
	for _, row := range rows {
		stored[row.UID] = StoredShoot{Digest: row.Digest, Revision: row.Revision, Namespace: row.Namespace, LastSeen: row.LastSeen, Claims: row.Claims}
	}
	return stored, failed("read the Shoots", err)
}

// DeletedShoots returns the namespaces of those among these Shoots that are stored as deleted, by UID.
func (s *Store) DeletedShoots(ctx context.Context, uids []string) (map[string]string, error) {
	if len(uids) == 0 {
		return nil, nil
	}
	rows, err := s.queries.ShootListDeleted(ctx, uids)
	namespaces := make(map[string]string, len(rows))
	for _, row := range rows {
		namespaces[row.UID] = row.Namespace
	}
	return namespaces, failed("read the deleted Shoots", err)
}

// ForgetRevisions lets any revision of these Shoots count as newer than the stored one.
func (s *Store) ForgetRevisions(ctx context.Context, uids []string) error {
	return failed("forget the Shoots' revisions", s.queries.ShootForgetRevisions(ctx, uids))
}

// ShootsBefore returns the fields that events are made from, of those among these Shoots that are stored.
func (s *Store) ShootsBefore(ctx context.Context, uids []string) (map[string]fleet.Shoot, error) {
	rows, err := s.queries.ShootListByUIDs(ctx, uids)
	shoots := make(map[string]fleet.Shoot, len(rows))
	for _, row := range rows {
		shoots[row.UID] = fleet.Shoot{KubernetesVersion: row.KubernetesVersion, Seed: row.Seed, Hibernated: row.Hibernated, Report: row.Report}
	}
	return shoots, failed("read the Shoots", err)
}

// MarkShootsListed takes a complete list, which began at listedAt, and marks all other Shoots from before then deleted.
func (s *Store) MarkShootsListed(ctx context.Context, uids []string, listedAt time.Time) error {
	// After one fails, the other only says that the transaction has.
	return failed("store the Shoots", cmp.Or(
		s.queries.ShootMarkListed(ctx, db.ShootMarkListedParams{Uids: uids, ListedAt: listedAt}), s.queries.ShootMarkUnlisted(ctx, listedAt)))
}

// MarkShootsDeleted marks those that the watch no longer has.
func (s *Store) MarkShootsDeleted(ctx context.Context, uids []string) error {
	return failed("mark the deleted Shoots", s.queries.ShootMarkDeleted(ctx, uids))
}

// PutShoots adds or overwrites Shoots, as they were seen at a time.
func (s *Store) PutShoots(ctx context.Context, shoots []fleet.Shoot, listedAt time.Time, digest func(fleet.Shoot) int64) error {
	r := db.ShootUpsertListedParams{ListedAt: listedAt}
	for _, shoot := range shoots {
		var healthy string
		if shoot.Healthy != nil {
			healthy = strconv.FormatBool(*shoot.Healthy)
		}
		r.Uids, r.Names, r.Namespaces = append(r.Uids, shoot.UID), append(r.Names, shoot.Name), append(r.Namespaces, shoot.Namespace)
		r.ClusterIds, r.Contested = append(r.ClusterIds, idText(shoot.ClusterID)), append(r.Contested, shoot.Contested)
		r.Versions, r.Regions = append(r.Versions, shoot.KubernetesVersion), append(r.Regions, shoot.Region)
		r.Seeds, r.MachineTypes = append(r.Seeds, fleet.OrZero(shoot.Seed)), append(r.MachineTypes, jsonText(shoot.MachineTypes))
		r.Hibernated, r.Hibernating = append(r.Hibernated, shoot.Hibernated), append(r.Hibernating, shoot.Hibernating)
		r.Creating, r.Testing, r.Deleting = append(r.Creating, shoot.Creating), append(r.Testing, shoot.Testing), append(r.Deleting, shoot.Deleting)
		r.Healthy, r.Created = append(r.Healthy, healthy), append(r.Created, shoot.Created)
		r.UnhealthySince, r.Woke = append(r.UnhealthySince, orEpoch(shoot.UnhealthySince)), append(r.Woke, orEpoch(shoot.Woke))
		r.Upgrading, r.TroubleSince = append(r.Upgrading, shoot.Upgrading), append(r.TroubleSince, orEpoch(shoot.TroubleSince))
		r.Reports, r.FailingSince = append(r.Reports, jsonText(shoot.Report)), append(r.FailingSince, orEpoch(shoot.FailingSince))
		r.Digests, r.Revisions = append(r.Digests, digest(shoot)), append(r.Revisions, shoot.Revision)
	}
	return failed("store the Shoots", s.queries.ShootUpsertListed(ctx, r))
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

// Shoots returns those that claim a cluster, with the fields that its status, cause and coverage depend on.
// One that has nothing to report has no Report.
func (s *Store) Shoots(ctx context.Context) (fleet.Shoots, error) {
	listed, err := s.LastBeat(ctx, fleet.WorkerReconcile)
	if err != nil {
		return fleet.Shoots{}, err
	}
	noteworthy, err := s.queries.ShootListReports(ctx)
	if err != nil {
		return fleet.Shoots{}, failed("read the Shoots", err)
	}
	reports := make(map[string]*fleet.Report, len(noteworthy))
	for _, row := range noteworthy {
		reports[row.UID] = row.Report
	}
	rows, err := s.queries.ShootListClaims(ctx)
	shoots := fleet.Shoots{Listed: listed, Claims: make(map[uuid.UUID][]fleet.Shoot, len(rows))}
	for _, row := range rows {
		shoots.Claims[row.ClusterID] = append(shoots.Claims[row.ClusterID], fleet.Shoot{
			UID: row.UID, Contested: row.Contested, KubernetesVersion: row.KubernetesVersion, Region: row.Region, Seed: row.Seed,
			Hibernated: row.Hibernated, Hibernating: row.Hibernating, Creating: row.Creating, Testing: row.Testing,
			Healthy: row.Healthy, UnhealthySince: row.UnhealthySince, Woke: row.Woke, Upgrading: row.Upgrading, TroubleSince: row.TroubleSince,
			Report: reports[row.UID], FailingSince: row.FailingSince,
		})
	}
	return shoots, failed("read the Shoots", err)
}
