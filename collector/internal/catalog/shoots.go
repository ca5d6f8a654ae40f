package catalog

import (
	"context"
	"errors"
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

// labelled returns what is stored of Shoots that name their clusters by Fundament's label.
func labelled(shoots []garden.Shoot) []fleet.Shoot {
	kept, claims := make([]fleet.Shoot, len(shoots)), make(map[uuid.UUID]int, len(shoots))
	for i, shoot := range shoots {
		k := ShootOf(shoot)
		k.MachineTypes, k.UnhealthySince = map[string]string{}, fleet.OrNil(shoot.UnhealthySince.UTC())
		if id, valid := shoot.ClusterID(); valid {
			k.ClusterID = &id
			claims[id]++
		}
		if shoot.Health != garden.Unjudged {
			k.Healthy = new(shoot.Health == garden.Healthy)
		}
		for _, worker := range shoot.Workers() {
			k.MachineTypes[worker.Name] = text.Name(worker.MachineType)
		}
		kept[i] = k
	}
	for i, k := range kept {
		kept[i].Contested = k.ClusterID != nil && claims[*k.ClusterID] > 1
	}
	return kept
}

func (t *syncTx) putListed(ctx context.Context, listing Listing) error {
	stored, err := t.tx.StoredShoots(ctx)
	if err != nil {
		return err
	}
	shoots := labelled(listing.Shoots)
	uids := uidsOf(shoots)
	// The watch may have brought something newer while the list ran.
	shoots = slices.DeleteFunc(shoots, func(shoot fleet.Shoot) bool { return stored[shoot.UID].LastSeen.After(listing.At) })
	if err := t.putChanged(ctx, shoots, stored, listing.At); err != nil {
		return err
	}
	return t.tx.MarkShootsListed(ctx, uids, listing.At)
}

// putWatched leaves a sudden loss to reconcile, which confirms it with lists.
func (t *syncTx) putWatched(ctx context.Context, watched []garden.Shoot) error {
	stored, err := t.tx.StoredShoots(ctx)
	if err != nil {
		return err
	}
	known := len(stored)
	if err := t.putFromWatch(ctx, labelled(watched), stored); err != nil {
		return err
	}
	for _, shoot := range watched {
		delete(stored, shoot.UID)
	}
	var gone []string
	for uid, shoot := range stored {
		if shoot.Claims {
			gone = append(gone, uid)
		}
	}
	if len(gone) == 0 || fleet.SuddenLoss(int64(len(gone)), int64(known)) {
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
	if len(shoots) == 0 {
		return nil
	}
	stored, err := t.tx.StoredShoots(ctx)
	if err != nil {
		return err
	}
	return t.putFromWatch(ctx, shoots, stored)
}

var errBehind = errors.New("this process's watch is behind what a list or another replica has seen")

// maxLag is longer than a dead watch can seem open. A lower revision after that means that the garden was restored.
const maxLag = 15 * time.Minute

// putFromWatch refuses a watch that lags, which would undo changes and record each of them twice more.
func (t *syncTx) putFromWatch(ctx context.Context, shoots []fleet.Shoot, stored map[string]store.StoredShoot) error {
	for _, shoot := range shoots {
		if s := stored[shoot.UID]; shoot.Revision != 0 && shoot.Revision < s.Revision && t.now.Sub(s.LastSeen) < maxLag {
			return errBehind
		}
	}
	return t.putChanged(ctx, shoots, stored, t.now)
}

// putChanged writes those that differ from what is stored, each with its events. It uses the slice up.
func (t *syncTx) putChanged(ctx context.Context, shoots []fleet.Shoot, stored map[string]store.StoredShoot, seen time.Time) error {
	changed := slices.DeleteFunc(shoots, func(shoot fleet.Shoot) bool { return stored[shoot.UID].Digest == digest(shoot) })
	for batch := range slices.Chunk(changed, batchSize) {
		before, err := t.tx.ShootsBefore(ctx, uidsOf(batch))
		if err != nil {
			return err
		}
		var events []fleet.Event
		for _, shoot := range batch {
			if old, known := before[shoot.UID]; known {
				events = append(events, fleet.ShootEvents(old, shoot)...)
			}
		}
		if err := t.tx.PutShoots(ctx, batch, seen, digest); err != nil {
			return err
		}
		if err := t.tx.AddEvents(ctx, events...); err != nil {
			return err
		}
	}
	return nil
}

func uidsOf(shoots []fleet.Shoot) []string {
	uids := make([]string, len(shoots))
	for i, shoot := range shoots {
		uids[i] = shoot.UID
	}
	return uids
}
