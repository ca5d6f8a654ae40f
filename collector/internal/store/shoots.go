package store

import (
	"cmp"
	"context"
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
	Memory fleet.ShootMemory
}

// StoredShoots returns those that are not deleted, by UID.
func (s *Store) StoredShoots(ctx context.Context) (map[string]StoredShoot, error) {
	rows, err := s.queries.ShootListDigests(ctx)
	stored := make(map[string]StoredShoot, len(rows))
	for _, row := range rows {
		stored[row.UID] = StoredShoot{Digest: row.Digest, Revision: row.Revision, Namespace: row.Namespace, LastSeen: row.LastSeen, Claims: row.Claims, Memory: row.Memory}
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

// Shoots returns these whole, by UID.
func (s *Store) Shoots(ctx context.Context, uids []string) (map[string]fleet.Shoot, error) {
	return s.shared.Shoots(ctx, uids)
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
func (s *Store) PutShoots(ctx context.Context, shoots []fleet.Shoot, seen time.Time, digest func(fleet.Shoot) int64) error {
	rows := make([]db.ShootUpsertParams, len(shoots))
	for i, shoot := range shoots {
		rows[i] = db.ShootUpsertParams{
			UID:       shoot.UID,
			Name:      shoot.Name,
			Namespace: shoot.Namespace,
			ClusterID: shoot.ClusterID,
			Contested: shoot.Contested,
			Facts:     jsonText(shoot.ShootFacts),
			Memory:    jsonText(shoot.ShootMemory),
			Digest:    digest(shoot),
			Revision:  shoot.Revision,
			Seen:      seen,
		}
	}
	return failed("store the Shoots", s.queries.ShootUpsert(ctx, rows).Close())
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

// KeepForHistory records the tags and the seed that some clusters have now. It comes before PutShoots, which forgets their old seeds.
func (s *Store) KeepForHistory(ctx context.Context, byCluster map[uuid.UUID]*fleet.Shoot) error {
	var ids []uuid.UUID
	var tags, seeds []string
	var moved []time.Time
	for id, shoot := range byCluster {
		ids = append(ids, id)
		tags = append(tags, jsonText(shoot.Tags()))
		seeds = append(seeds, shoot.Seed)
		var movedBy time.Time
		if operation := shoot.Operation(); operation.IsMove() && operation.State == "Succeeded" {
			movedBy = operation.Updated
		}
		moved = append(moved, movedBy)
	}
	// After one fails, the other only says that the transaction has.
	return failed("store the clusters' tags and seeds", cmp.Or(
		s.queries.TagsPut(ctx, db.TagsPutParams{ClusterIds: ids, Tags: tags}),
		s.queries.PlacementsAdd(ctx, db.PlacementsAddParams{ClusterIds: ids, Seeds: seeds, Moved: moved})))
}
