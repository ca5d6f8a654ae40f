package catalog

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

// Listing is a complete list of the Shoots in our namespaces, which began At.
type Listing struct {
	Shoots []garden.Shoot
	At     time.Time
}

// ShootOf returns what is stored of a Shoot with either source.
func ShootOf(shoot garden.Shoot) fleet.Shoot {
	kept := fleet.Shoot{
		UID: shoot.UID, Name: shoot.Name, Namespace: shoot.Namespace,
		KubernetesVersion: shoot.KubernetesVersion, Region: text.Name(shoot.Region), Seed: fleet.OrNil(shoot.Seed),
		Hibernated: shoot.Hibernated, Hibernating: shoot.Hibernating, Creating: shoot.Creating, Testing: shoot.Testing,
		Deleting: !shoot.Deleting.IsZero(), Created: shoot.Created.UTC(), Report: shoot.Report(), Revision: shoot.Revision,
	}
	if shoot.Operation.Failing {
		kept.FailingSince = fleet.OrNil(shoot.Operation.FailedAt.UTC())
	}
	return kept
}

// claim is a Shoot that names its cluster by Fundament's label.
type claim struct {
	garden.Shoot
	// contested means that another names the same cluster.
	contested bool
}

// stored returns what is stored of it.
func (c claim) stored() fleet.Shoot {
	kept := ShootOf(c.Shoot)
	kept.Contested, kept.MachineTypes, kept.UnhealthySince = c.contested, map[string]string{}, fleet.OrNil(c.UnhealthySince.UTC())
	if id, valid := c.ClusterID(); valid {
		kept.ClusterID = &id
	}
	if c.Health != garden.Unjudged {
		kept.Healthy = new(c.Health == garden.Healthy)
	}
	for _, worker := range c.Workers() {
		kept.MachineTypes[worker.Name] = text.Name(worker.MachineType)
	}
	return kept
}

// changedClaims yields what is to be stored of the Shoots, without those that are known to be stored so.
func (t *syncTx) changedClaims(shoots []garden.Shoot, stored map[string]store.StoredShoot) iter.Seq[fleet.Shoot] {
	claims := make(map[uuid.UUID]int, len(shoots))
	for _, shoot := range shoots {
		if id, valid := shoot.ClusterID(); valid {
			claims[id]++
		}
	}
	return func(yield func(fleet.Shoot) bool) {
		for _, shoot := range shoots {
			id, valid := shoot.ClusterID()
			input := claim{withoutRevision(shoot), valid && claims[id] > 1}
			if t.claims.confirms(input, stored[shoot.UID].Digest, t.now) {
				continue
			}
			kept := claim{shoot, input.contested}.stored()
			if t.claims.put(input, digest(kept), time.Time{}); !yield(kept) {
				return
			}
		}
	}
}

// withoutRevision is for a memo, because the revision also grows with changes that we do not read.
func withoutRevision(shoot garden.Shoot) garden.Shoot {
	shoot.Revision = 0
	return shoot
}

func (t *syncTx) putListed(ctx context.Context, listing Listing, stored map[string]store.StoredShoot) error {
	// The watch may have brought something newer while the list ran.
	current := func(yield func(fleet.Shoot) bool) {
		for shoot := range t.changedClaims(listing.Shoots, stored) {
			if !stored[shoot.UID].LastSeen.After(listing.At) && !yield(shoot) {
				return
			}
		}
	}
	if err := t.putChanged(ctx, current, stored, listing.At); err != nil {
		return err
	}
	return t.tx.MarkShootsListed(ctx, UIDs(listing.Shoots), listing.At)
}

// UIDs returns those of the Shoots.
func UIDs(shoots []garden.Shoot) []string {
	uids := make([]string, len(shoots))
	for i, shoot := range shoots {
		uids[i] = shoot.UID
	}
	return uids
}

// putWatched leaves a sudden loss to reconcile, which confirms it with two lists.
func (t *syncTx) putWatched(ctx context.Context, watched []garden.Shoot, stored map[string]store.StoredShoot, gone []string) error {
	if err := t.putChanged(ctx, t.changedClaims(watched, stored), stored, t.now); err != nil {
		return err
	}
	if len(gone) == 0 || fleet.SuddenLoss(int64(len(gone)), int64(len(stored))) {
		return nil
	}
	return t.tx.MarkShootsDeleted(ctx, gone)
}

// putOwn stores the Shoots that a source has read with its clusters.
func (t *syncTx) putOwn(ctx context.Context, clusters []fleet.Cluster) error {
	var shoots []fleet.Shoot
	for _, cluster := range clusters {
		if cluster.Shoot != nil {
			shoots = append(shoots, *cluster.Shoot)
		}
	}
	return t.putChanged(ctx, slices.Values(shoots), t.stored, t.now)
}

// putChanged writes those that differ from what is stored.
func (t *syncTx) putChanged(ctx context.Context, shoots iter.Seq[fleet.Shoot], stored map[string]store.StoredShoot, seen time.Time) error {
	var batch []fleet.Shoot
	for shoot := range shoots {
		if stored[shoot.UID].Digest == digest(shoot) {
			continue
		}
		if batch = append(batch, shoot); len(batch) == batchSize {
			if err := t.putShoots(ctx, batch, seen); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return t.putShoots(ctx, batch, seen)
}

// putShoots writes each with its events.
func (t *syncTx) putShoots(ctx context.Context, shoots []fleet.Shoot, seen time.Time) error {
	if len(shoots) == 0 {
		return nil
	}
	uids := make([]string, len(shoots))
	for i, shoot := range shoots {
		uids[i] = shoot.UID
	}
	before, err := t.tx.ShootsBefore(ctx, uids)
	if err != nil {
		return err
	}
	var events []fleet.Event
	for _, shoot := range shoots {
		if old, known := before[shoot.UID]; known {
			events = append(events, fleet.ShootEvents(old, shoot)...)
		}
	}
	if err := t.tx.PutShoots(ctx, shoots, seen, digest); err != nil {
		return err
	}
	return t.tx.AddEvents(ctx, events...)
}
