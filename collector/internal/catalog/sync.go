// Package catalog keeps our own copy of what exists up to date, from a Source.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/forecast"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

const (
	// batchSize bounds how many clusters have their contents in memory at once.
	batchSize = 1000
	// syncTimeout is for the first sync of a large fleet. One that finds little takes a moment.
	syncTimeout = 10 * time.Minute
)

// Source is where the fleet comes from. Each method returns a whole answer or an error, never a part.
type Source interface {
	// Await returns when Read would not have to wait for a first list. Read holds up every other process's sync.
	Await(context.Context) error
	// Read returns the organizations and clusters that exist now, and the deleted ones that it still knows.
	Read(context.Context, fleet.Shoots) ([]fleet.Organization, []fleet.Cluster, error)
	// Contents returns what is in these clusters. It is asked only for those that have changed.
	Contents(ctx context.Context, shoots fleet.Shoots, clusters []uuid.UUID) (map[uuid.UUID]fleet.Contents, error)
	// Events returns events of its own, up to an age, that are not stored yet. It may leave older ones for the next call.
	Events(ctx context.Context, within time.Duration) ([]fleet.Event, error)
}

// Syncer makes syncs. Those of all processes take turns, and each reads the source during its turn.
type Syncer struct {
	Store  *store.Store
	Source Source
	// Garden is nil where there is none. What earlier syncs have kept of it then stays.
	Garden *gardenconn.Facts
	// Labelled means that Shoots name their clusters by Fundament's label. Otherwise each Shoot is a cluster.
	Labelled bool
	// Command is empty for a one-off command, which deletes nothing.
	Command store.Command
	// Scope describes our part of the garden. It is empty where there is no garden.
	Scope string
	// Retention is how long events are kept. With zero, none is deleted, and none is copied from the source.
	Retention      time.Duration
	ChecksDisabled []fleet.CheckName
	// Interval is how often Worker syncs. It is written into the heartbeat, which keeps the one that it has if this is zero.
	Interval time.Duration

	hasSynced atomic.Bool
	profiles  forecast.Profiles
}

// syncOptions is what the syncs of a Worker and of reconcile add to one that a person has asked for.
type syncOptions struct {
	// minimumAge leaves the sync out if the last one is younger.
	minimumAge time.Duration
	listing    *Listing
}

// Summary describes a sync.
type Summary struct {
	// Organizations and Clusters count the live ones.
	Organizations, Clusters int
	// Changed counts the organizations and clusters that were written. A cluster changes with its contents.
	Changed int
}

// Sync writes what differs between the source and the catalog, and the heartbeat, in one transaction.
func (s *Syncer) Sync(ctx context.Context) (Summary, error) {
	summary, err := s.syncWith(ctx, syncOptions{})
	return fleet.OrZero(summary), err
}

// SyncIn is Sync as part of a transaction of the caller's. It stores a list of the Shoots first.
func (s *Syncer) SyncIn(ctx context.Context, tx *store.Store, listing Listing) error {
	_, err := s.claimAndCopy(ctx, tx, syncOptions{listing: &listing})
	return explain(err)
}

// syncWith returns nil if the sync was left out.
func (s *Syncer) syncWith(ctx context.Context, r syncOptions) (summary *Summary, err error) {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	if s.Garden != nil {
		s.Garden.Await(ctx)
	}
	if err := s.Source.Await(ctx); err != nil {
		return nil, explain(err)
	}
	err = s.Store.Transact(ctx, func(tx *store.Store) (err error) {
		summary, err = s.claimAndCopy(ctx, tx, r)
		return err
	})
	if errors.Is(err, errUnconfirmed) {
		err = errors.Join(err, s.Store.NoteLoss(ctx))
	}
	if err != nil {
		return nil, explain(err)
	}
	if summary != nil {
		s.hasSynced.Store(true)
	}
	return summary, nil
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sync the catalog: %w", err)
}

// syncTx is one sync, within its transaction.
type syncTx struct {
	*Syncer
	syncOptions
	authority
	tx     *store.Store
	keeper store.Keeper
	stored map[string]store.StoredShoot
	// watched is nil unless the watch's Shoots are confirmed and stored. shoots has those, and the other stored ones.
	watched []fleet.Shoot
	shoots  fleet.Shoots
	seeds   map[string]fleet.Seed
	// last is when the sync before began, or zero.
	last, now time.Time
	// watchedBefore means that an earlier sync had the garden too, as that of migrate on Fundament has not.
	watchedBefore bool
}

func (s *Syncer) claimAndCopy(ctx context.Context, tx *store.Store, r syncOptions) (_ *Summary, err error) {
	t := &syncTx{Syncer: s, syncOptions: r, tx: tx}
	t.last, err = tx.LastBeat(ctx, fleet.WorkerCatalog)
	if err != nil {
		return nil, err
	}
	claimed, err := tx.Claim(ctx, fleet.Heartbeat{Worker: fleet.WorkerCatalog, Interval: s.Interval}, r.minimumAge)
	if !claimed || err != nil {
		return nil, err
	}
	t.now, err = tx.LastBeat(ctx, fleet.WorkerCatalog)
	if err != nil {
		return nil, err
	}
	t.keeper, err = tx.Keeper(ctx)
	if err != nil {
		return nil, err
	}
	t.authority, err = s.authorityOver(t.keeper, t.now)
	if err != nil {
		return nil, err
	}
	view, err := t.copyGarden(ctx)
	if err != nil {
		return nil, err
	}
	if !t.Labelled && t.watched == nil {
		return nil, fmt.Errorf("read the garden: %s", view.Readings[fleet.ResourceShoots].Error)
	}
	organizations, clusters, err := t.read(ctx)
	if err != nil {
		return nil, err
	}
	summary := &Summary{
		Organizations: count(organizations, fleet.Organization.Live),
		Clusters:      count(clusters, func(c fleet.Cluster) bool { return c.Live }),
	}
	if t.watched != nil {
		if err := t.putSleeps(ctx, clusters); err != nil {
			return nil, err
		}
	}
	if view.Readings.AllowForecast() {
		if err := t.putUpgrades(ctx, view, clusters); err != nil {
			return nil, err
		}
	}
	if err := t.putChecks(ctx, clusters); err != nil {
		return nil, err
	}
	summary.Changed, err = t.writeDifferences(ctx, organizations, clusters)
	if err != nil {
		return nil, err
	}
	if err := t.putKeeper(ctx); err != nil {
		return nil, err
	}
	return summary, t.keepEvents(ctx)
}

// copyGarden stores what the clusters' statuses and causes are decided from.
func (t *syncTx) copyGarden(ctx context.Context) (view gardenconn.View, err error) {
	if t.Garden != nil {
		view = t.Garden.View(ctx)
	}
	err = t.copyShoots(ctx, view)
	if t.Labelled && errors.Is(err, errBehind) {
		return gardenconn.View{}, nil // Fundament's own rows can still be synced
	}
	if err == nil && view.Seeds != nil {
		err = t.putSeeds(ctx, view)
	}
	if err == nil && t.Garden != nil {
		t.watchedBefore, err = t.tx.PutReadings(ctx, view.Readings)
	}
	return view, err
}

func (t *syncTx) copyShoots(ctx context.Context, view gardenconn.View) (err error) {
	if t.Garden != nil && view.Identity == nil && t.listing != nil {
		return fmt.Errorf("read the garden: %s", view.Readings[fleet.ResourceShoots].Error)
	}
	t.stored, err = t.tx.StoredShoots(ctx)
	if err != nil {
		return err
	}
	if view.Identity != nil {
		if err := t.checkGarden(ctx, view); err != nil {
			return err
		}
	}
	if t.listing != nil {
		if err := t.putListed(ctx, *t.listing); err != nil {
			return err
		}
	}
	if view.Shoots == nil {
		return nil
	}
	return t.putWatched(ctx, view.Shoots)
}

// read returns the source's organizations and clusters, each cluster with its cause.
func (t *syncTx) read(ctx context.Context) ([]fleet.Organization, []fleet.Cluster, error) {
	var err error
	t.shoots, err = allShoots(ctx, t.tx, t.stored, t.watched)
	if err != nil {
		return nil, nil, err
	}
	t.seeds, err = t.tx.Seeds(ctx)
	if err != nil {
		return nil, nil, err
	}
	organizations, clusters, err := t.Source.Read(ctx, t.shoots)
	for i, cluster := range clusters {
		shoot, _ := fleet.Sole(t.shoots.Claims[cluster.ID])
		clusters[i].Diagnose(shoot, t.seeds[fleet.OrZero(cluster.Seed)], t.now)
	}
	return organizations, clusters, err
}

func (t *syncTx) keepEvents(ctx context.Context) error {
	if t.Retention == 0 {
		return nil
	}
	events, err := t.Source.Events(ctx, t.Retention)
	if err != nil {
		return err
	}
	if err := t.tx.AddEvents(ctx, events...); err != nil || !t.keeps {
		return err
	}
	return t.tx.DeleteEventsBefore(ctx, t.now.Add(-t.Retention))
}

func count[Row any](rows []Row, matches func(Row) bool) (n int) {
	for _, row := range rows {
		if matches(row) {
			n++
		}
	}
	return n
}
