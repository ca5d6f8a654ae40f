package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/fleetview-dev/fleetview/collector/internal/catalog"
	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/common/garden"
	"github.com/fleetview-dev/fleetview/common/promresolver"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
)

// Runner makes passes. Its summary is nil if it has nothing to compare.
type Runner interface {
	Pass(context.Context) (*Summary, error)
}

// None is the Runner where there is no garden, or nothing but the garden.
type None struct{}

// Pass implements Runner.
func (None) Pass(context.Context) (*Summary, error) { return nil, nil }

// Namespaces knows which garden namespaces are ours. gardenconn.Projects does.
type Namespaces interface {
	promresolver.Namespaces
	All(context.Context) ([]gardenconn.Project, error)
}

// Reconciler is the Runner for a garden, which it only reads.
type Reconciler struct {
	Store      *store.Store
	Catalog    *catalog.Syncer
	Garden     *garden.Client
	Namespaces Namespaces
	// Interval is written into the heartbeat.
	Interval time.Duration
}

// Summary describes a pass.
type Summary struct {
	Shoots       int   `json:"shoots"`
	OpenFindings int64 `json:"open_findings"`
	Unjudged     int64 `json:"unjudged_differences,omitempty"`
	// Unconfirmed, if not 0, is how many known Shoots the list lacked. The pass then recorded nothing.
	Unconfirmed int64 `json:"unconfirmed_missing_shoots,omitempty"`
	// Hint is set if the garden looks like one that Fundament does not run.
	Hint string `json:"hint,omitempty"`
}

// SourceHint returns advice if there are Shoots, and none has Fundament's label.
func SourceHint(lists ...[]fleet.ShootFacts) string {
	shoots := 0
	for _, list := range lists {
		if slices.ContainsFunc(list, func(shoot fleet.ShootFacts) bool { return shoot.ClusterLabel != nil }) {
			return ""
		}
		shoots += len(list)
	}
	if shoots == 0 {
		return ""
	}
	return fmt.Sprintf("None of the garden's %d Shoots has the label %s. If Fundament does not run this garden, set FLEET_SOURCE=gardener, with a new database.",
		shoots, garden.ClusterIDLabel)
}

// Timeout bounds one pass. Listing 5,000 Shoots takes seconds.
func Timeout(interval time.Duration) time.Duration { return max(interval, time.Minute) }

// Pass lists the Shoots. One transaction then stores them, syncs the catalog, and stores the findings
// and the heartbeat. It records nothing if the list or the sync fails, if a newer pass came first,
// or if the list is the first to lack most Shoots.
func (r *Reconciler) Pass(ctx context.Context) (*Summary, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout(r.Interval))
	defer cancel()
	listing, err := r.list(ctx)
	if err != nil {
		return nil, err
	}

	summary := &Summary{Shoots: len(listing.Ours), Hint: SourceHint(listing.Ours, listing.Foreign)}
	summary.Unconfirmed, err = r.suddenLoss(ctx, listing)
	if err == nil && summary.Unconfirmed == 0 {
		err = r.Store.Transact(ctx, func(tx *store.Store) error { return r.record(ctx, tx, listing) })
	}
	if err == nil {
		summary.OpenFindings, err = r.Store.CountOpenFindings(ctx)
	}
	if err == nil {
		summary.Unjudged, err = r.Store.CountUnjudged(ctx)
	}
	if err != nil {
		return nil, err
	}
	return summary, nil
}

func (r *Reconciler) list(ctx context.Context) (Listing, error) {
	if err := r.Namespaces.WaitForSync(ctx); err != nil {
		return Listing{}, err
	}
	projects, err := r.Namespaces.All(ctx)
	if err != nil {
		return Listing{}, err
	}
	started, err := r.Store.Now(ctx)
	if err != nil {
		return Listing{}, err
	}
	// Without a selector, since a Shoot of ours that lacks the label is a finding too.
	shoots, err := gardenconn.ListShoots(ctx, r.Garden)
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{At: started, Owners: ownersOf(projects)}
	// Nearly all are ours, and a second copy of those is dear in a large fleet.
	listing.Ours = slices.DeleteFunc(shoots, func(shoot fleet.ShootFacts) bool {
		foreign := !r.Namespaces.Contains(shoot.Namespace)
		if foreign {
			listing.Foreign = append(listing.Foreign, shoot)
		}
		return foreign
	})
	return listing, nil
}

func ownersOf(projects []gardenconn.Project) map[string]uuid.UUID {
	owners := make(map[string]uuid.UUID, len(projects))
	for namespace, project := range gardenconn.ByNamespace(projects) {
		owners[namespace], _ = uuid.Parse(project.OrganizationLabel) // what is no UUID names nobody
	}
	return owners
}

// suddenLoss returns how many known Shoots the list lacks, if that is most of them and no earlier list has lacked them.
func (r *Reconciler) suddenLoss(ctx context.Context, listing Listing) (int64, error) {
	listed := catalog.UIDs(listing.Ours)
	known, lost, err := r.Store.CountLostShoots(ctx, listed, listing.At)
	if err != nil || !fleet.SuddenLoss(lost, known) {
		return 0, err
	}
	return lost, r.Store.MarkShootsMissed(ctx, listed, listing.At)
}

func (r *Reconciler) record(ctx context.Context, tx *store.Store, listing Listing) error {
	if newest, err := tx.Beat(ctx, fleet.Heartbeat{Worker: fleet.WorkerReconcile, Interval: r.Interval}, listing.At); !newest || err != nil {
		return err
	}
	// This brings the statuses in line with the Shoots, and makes the catalog newer than the list.
	if err := r.Catalog.SyncIn(ctx, tx, catalog.Listing{Shoots: listing.Ours, At: listing.At}); err != nil {
		return err
	}
	clusters, err := tx.AllClusters(ctx)
	if err != nil {
		return err
	}
	return tx.PutFindings(ctx, Findings(clusters, listing), listing.At)
}
