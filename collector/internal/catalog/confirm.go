package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// A watch's silence is no evidence. So wherever a sync would undo what is stored, it asks the garden first.

var errBehind = errors.New("this process's watch is behind what the garden has")

// doubts has the namespaces of the Shoots on which a watch and the catalog disagree, by UID.
type doubts struct {
	// The watch lacks these, has these though they are stored as deleted, and has an older revision of these.
	gone, back, older map[string]string
}

func (d doubts) namespaces() []string {
	all := slices.Collect(maps.Values(d.gone))
	all = slices.AppendSeq(all, maps.Values(d.back))
	all = slices.AppendSeq(all, maps.Values(d.older))
	slices.Sort(all)
	return slices.Compact(all)
}

func (t *syncTx) doubts(ctx context.Context, watched []fleet.ShootFacts) (doubts, error) {
	d := doubts{gone: map[string]string{}, older: map[string]string{}}
	for uid, shoot := range t.stored {
		if shoot.Claims {
			d.gone[uid] = shoot.Namespace
		}
	}
	var unknown []string
	for _, shoot := range watched {
		delete(d.gone, shoot.UID)
		kept, found := t.stored[shoot.UID]
		if !found {
			unknown = append(unknown, shoot.UID)
		} else if shoot.Revision != 0 && shoot.Revision < kept.Revision {
			d.older[shoot.UID] = shoot.Namespace
		}
	}
	var err error
	d.back, err = t.tx.DeletedShoots(ctx, unknown)
	return d, err
}

// confirmShoots returns the stored Shoots that are gone. It fails with errBehind unless the garden agrees with the watch.
func (t *syncTx) confirmShoots(ctx context.Context, watched []fleet.ShootFacts) (gone []string, _ error) {
	d, err := t.doubts(ctx, watched)
	if err != nil {
		return nil, err
	}
	namespaces := d.namespaces()
	if len(namespaces) == 0 {
		return nil, nil
	}
	listed, err := t.Garden.ListShoots(ctx, namespaces)
	if err != nil {
		return nil, fmt.Errorf("%w, or that cannot be told: %w", errBehind, err)
	}
	if d.refutedBy(listed, t.stored) {
		return nil, errBehind
	}
	for uid, namespace := range d.gone {
		if t.narrowingForbidden && listed.Outside(uid, namespace) {
			err = fmt.Errorf("%w: it has clusters in %s, which this command does not follow", ErrOtherScope, namespace)
			if t.keeper.Command == "" {
				err = fmt.Errorf("%w; %w", err, ErrNobodySyncs)
			}
			return nil, err
		}
	}
	// The garden itself has older revisions, so it was restored.
	return slices.Collect(maps.Keys(d.gone)), t.tx.ForgetRevisions(ctx, slices.Collect(maps.Keys(d.older)))
}

func (d doubts) refutedBy(listed gardenconn.Listed, stored map[string]store.StoredShoot) bool {
	for uid := range d.gone {
		if _, exists := listed.Ours(uid); exists {
			return true
		}
	}
	for uid := range d.back {
		if _, exists := listed.Ours(uid); !exists {
			return true
		}
	}
	for uid := range d.older {
		if shoot, exists := listed.Ours(uid); !exists || shoot.Revision >= stored[uid].Revision {
			return true
		}
	}
	return false
}

// confirmProjects is for a source whose organizations come from a watch.
func (t *syncTx) confirmProjects(ctx context.Context, changed []fleet.Organization, gone []uuid.UUID) error {
	if t.Labelled || len(changed)+len(gone) == 0 {
		return nil
	}
	exists, err := t.Garden.ListProjects(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(changed, func(o fleet.Organization) bool { return !exists[o.ID.String()] }) ||
		slices.ContainsFunc(gone, func(id uuid.UUID) bool { return exists[id.String()] }) {
		return errBehind
	}
	return nil
}

// putSeeds takes the watch only as a sign that something has changed, and stores what a list says.
func (t *syncTx) putSeeds(ctx context.Context, view gardenconn.View) error {
	stored, err := t.tx.HasSeeds(ctx, view.Seeds)
	if stored || err != nil {
		return err
	}
	if view.Readings[fleet.ResourceSeeds].Denied {
		return t.tx.PutSeeds(ctx, nil)
	}
	seeds, err := t.Garden.ListSeeds(ctx)
	if err != nil {
		view.Readings[fleet.ResourceSeeds] = gardenconn.ReadingOf(err)
		return nil
	}
	before, err := t.tx.Seeds(ctx)
	if err != nil {
		return err
	}
	var events []fleet.Event
	for name, seed := range seeds {
		seed.Remember(before[name])
		seeds[name] = seed
		events = append(events, fleet.SeedEvents(before[name], seed)...)
	}
	if err := t.tx.PutSeeds(ctx, seeds); err != nil {
		return err
	}
	return t.tx.AddEvents(ctx, events...)
}

// lossLasts is how long most clusters must be missing until that is believed, unless their deletion was announced.
const lossLasts = 2 * time.Minute

// errUnconfirmed stops a sync until then.
var errUnconfirmed = fmt.Errorf("that is believed only if it lasts for %.0f minutes", lossLasts.Minutes())

func (t *syncTx) confirmLoss(ctx context.Context, gone []uuid.UUID, known int) error {
	if t.scopeChanged || !fleet.SuddenLoss(int64(len(gone)), int64(known)) {
		return nil
	}
	before, err := t.tx.Clusters(ctx, gone)
	if err != nil {
		return err
	}
	maps.DeleteFunc(before, func(_ uuid.UUID, c fleet.Cluster) bool { return !c.Live || c.Status == fleet.Deleting })
	lasted := t.keeper.LossSeen != nil && t.now.Sub(*t.keeper.LossSeen).Abs() >= lossLasts
	if lasted || !fleet.SuddenLoss(int64(len(before)), int64(known)) {
		return nil
	}
	return fmt.Errorf("the source suddenly lacks %d of %d clusters: %w", len(gone), known, errUnconfirmed)
}
