package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
)

// Listing is a complete list of the Shoots in our namespaces, which began At.
type Listing struct {
	Shoots []fleet.ShootFacts
	At     time.Time
}

// UIDs returns the UID of each Shoot.
func UIDs(shoots []fleet.ShootFacts) []string {
	uids := make([]string, len(shoots))
	for i, shoot := range shoots {
		uids[i] = shoot.UID
	}
	return uids
}

// withClaims says which cluster each Shoot claims. The result has no memory yet.
func (s *Syncer) withClaims(seen []fleet.ShootFacts) []fleet.Shoot {
	shoots := make([]fleet.Shoot, len(seen))
	claims := make(map[uuid.UUID]int, len(seen))
	for i, facts := range seen {
		id, valid := facts.LabelledCluster()
		if !s.Labelled {
			var err error
			id, err = uuid.Parse(facts.UID)
			valid = err == nil
			facts = facts.JudgedByConditions()
		}
		shoots[i].ShootFacts = facts
		if valid {
			shoots[i].ClusterID = &id
			claims[id]++
		}
	}
	for i, shoot := range shoots {
		shoots[i].Contested = shoot.ClusterID != nil && claims[*shoot.ClusterID] > 1
	}
	return shoots
}

// shootDigest leaves out the memory, which changes only when the rest does.
func shootDigest(shoot fleet.Shoot) int64 {
	shoot.ShootMemory = fleet.ShootMemory{}
	return digest(shoot)
}

func (t *syncTx) putListed(ctx context.Context, listing Listing) error {
	if t.Garden != nil {
		t.Garden.AddProjects(listing.Shoots)
	}
	// The watch may have brought something newer while the list ran.
	outdated := func(shoot fleet.Shoot) bool { return t.stored[shoot.UID].LastSeen.After(listing.At) }
	if err := t.putShoots(ctx, slices.DeleteFunc(t.withClaims(listing.Shoots), outdated), listing.At); err != nil {
		return err
	}
	if err := t.tx.MarkShootsListed(ctx, UIDs(listing.Shoots), listing.At); err != nil {
		return err
	}
	var err error
	t.stored, err = t.tx.StoredShoots(ctx)
	return err
}

func (t *syncTx) putWatched(ctx context.Context, seen []fleet.ShootFacts) error {
	gone, err := t.confirmShoots(ctx, seen)
	if err != nil {
		return err
	}
	t.watched = t.withClaims(seen)
	if err := t.putShoots(ctx, t.watched, t.now); err != nil {
		return err
	}
	// With Fundament, reconcile confirms a sudden loss with two lists. Without, confirmLoss does for the clusters.
	if len(gone) == 0 || t.Labelled && fleet.SuddenLoss(int64(len(gone)), int64(len(t.stored))) {
		return nil
	}
	for _, uid := range gone {
		delete(t.stored, uid)
	}
	return t.tx.MarkShootsDeleted(ctx, gone)
}

// putShoots gives each its memory, and writes those that have changed.
func (t *syncTx) putShoots(ctx context.Context, shoots []fleet.Shoot, seen time.Time) error {
	var changed []*fleet.Shoot
	for i, shoot := range shoots {
		if stored := t.stored[shoot.UID]; stored.Digest == shootDigest(shoot) {
			shoots[i].ShootMemory = stored.Memory
		} else {
			changed = append(changed, &shoots[i])
		}
	}
	for batch := range slices.Chunk(changed, batchSize) {
		if err := t.putChanged(ctx, batch, seen); err != nil {
			return err
		}
	}
	return nil
}

// putChanged writes each with its events and its tags.
func (t *syncTx) putChanged(ctx context.Context, shoots []*fleet.Shoot, seen time.Time) error {
	var known []string
	for _, shoot := range shoots {
		if _, found := t.stored[shoot.UID]; found {
			known = append(known, shoot.UID)
		}
	}
	before, err := t.tx.Shoots(ctx, known)
	if err != nil {
		return err
	}
	var events []fleet.Event
	rows := make([]fleet.Shoot, len(shoots))
	speaking := map[uuid.UUID]*fleet.Shoot{}
	for i, shoot := range shoots {
		old, found := before[shoot.UID]
		shoot.Remember(old, seen)
		rows[i] = *shoot
		if shoot.ClusterID != nil && !shoot.Contested && shoot.Undecodable == "" {
			speaking[*shoot.ClusterID] = shoot
		}
		if found {
			events = append(events, fleet.ShootEvents(old, *shoot)...)
		}
	}
	if err := t.tx.KeepForHistory(ctx, speaking); err != nil {
		return err
	}
	if err := t.tx.PutShoots(ctx, rows, seen, shootDigest); err != nil {
		return err
	}
	return t.tx.AddEvents(ctx, events...)
}

// allShoots returns those that claim a cluster. It takes from the database only what the watch does not have at hand.
func allShoots(ctx context.Context, from *store.Store, stored map[string]store.StoredShoot, watched []fleet.Shoot) (fleet.Shoots, error) {
	listed, err := from.LastBeat(ctx, fleet.WorkerReconcile)
	if err != nil {
		return fleet.Shoots{}, err
	}
	all := fleet.Shoots{Listed: listed, Claims: make(map[uuid.UUID][]*fleet.Shoot, len(stored))}
	atHand := make(map[string]bool, len(watched))
	for i, shoot := range watched {
		atHand[shoot.UID] = true
		all.Add(&watched[i])
	}
	var others []string
	for uid, shoot := range stored {
		if shoot.Claims && !atHand[uid] {
			others = append(others, uid)
		}
	}
	for batch := range slices.Chunk(others, batchSize) {
		loaded, err := from.Shoots(ctx, batch)
		if err != nil {
			return all, err
		}
		for _, shoot := range loaded {
			all.Add(&shoot)
		}
	}
	return all, nil
}
