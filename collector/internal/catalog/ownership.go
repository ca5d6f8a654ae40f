package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/store"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// ErrOtherScope ends a sync that would change which clusters the catalog has, and may not.
var ErrOtherScope = errors.New("the catalog has another scope, which only `collector run` or `collector sync` may change")

// ErrNobodySyncs comes with ErrOtherScope where no such command runs, so that the catalog falls behind.
var ErrNobodySyncs = errors.New("to change the scope for good, run `collector sync` with these settings for a moment")

// takeOverAfter is how long a replica leaves the catalog to a newer one with another scope, once that has stopped syncing.
const takeOverAfter = 3 * time.Minute

// authority is what one sync may do.
type authority struct {
	// keeps means that this process owns the scope and the retention.
	keeps        bool
	scopeChanged bool
	// narrowingForbidden means that no scope is on record, and it may sync only if it lets go of no cluster that is merely outside of its scope.
	narrowingForbidden bool
}

// authorityOver fails with ErrOtherScope if this process may not sync at all.
func (s *Syncer) authorityOver(keeper store.Keeper, now time.Time) (authority, error) {
	// `collector sync` stands in only where no `collector run` is about.
	keeps := s.Command == store.CommandRun || s.Command == store.CommandSync && keeper.Command != store.CommandRun
	if s.Scope == "" || s.Scope == keeper.Scope {
		return authority{keeps: keeps}, nil
	}
	// During a rolling update, the replica that started last has the settings that are meant.
	superseded := s.hasSynced.Load() && now.Sub(keeper.Seen).Abs() < takeOverAfter
	switch {
	case keeper.Scope == "":
		return authority{keeps: keeps, narrowingForbidden: !keeps}, nil
	case keeper.Command == "" && !keeps:
		return authority{}, fmt.Errorf("%w: it has %s, and this process has %s; %w", ErrOtherScope, keeper.Scope, s.Scope, ErrNobodySyncs)
	case keeper.Command != "" && (!keeps || superseded):
		return authority{}, fmt.Errorf("%w: `collector %s` has %s, and this process has %s", ErrOtherScope, keeper.Command, keeper.Scope, s.Scope)
	}
	return authority{keeps: true, scopeChanged: true}, nil
}

// putKeeper records who has synced, and the time in which clusters may have come and gone unseen.
func (t *syncTx) putKeeper(ctx context.Context) error {
	keeper := t.keeper
	keeper.LossSeen = nil
	keeper.ChecksDisabled = t.disabledChecks()
	if t.keeps {
		keeper.Command = t.Command
		keeper.Seen = t.now
	}
	if t.keeps || keeper.Command == "" {
		keeper.Scope = cmp.Or(t.Scope, keeper.Scope)
	}
	if err := t.tx.PutKeeper(ctx, keeper); err != nil {
		return err
	}

	if t.scopeChanged {
		if err := t.tx.AddUnwatched(ctx, history.Span{Start: history.Month.Floor(t.now), End: t.now}); err != nil {
			return err
		}
	}
	since := cmp.Or(t.last, t.keeper.Installed)
	if t.now.Sub(since) <= history.ShortestLife {
		return nil
	}
	return t.tx.AddUnwatched(ctx, history.Span{Start: since, End: t.now})
}

// checkGarden refuses another garden than the database's. The first sync that reads one binds the database to it.
func (t *syncTx) checkGarden(ctx context.Context, view gardenconn.View) error {
	bound, err := t.tx.GardenIdentity(ctx)
	if err != nil {
		return err
	}
	if bound != "" || *view.Identity == "" {
		return gardenconn.CompareIdentity(bound, *view.Identity)
	}
	if view.Shoots == nil {
		return nil
	}
	// A database from before identities were recorded knows its garden by the Shoots.
	known := func(shoot fleet.ShootFacts) bool {
		_, found := t.stored[shoot.UID]
		return found
	}
	claims := func(shoot store.StoredShoot) bool { return shoot.Claims }
	if slices.ContainsFunc(slices.Collect(maps.Values(t.stored)), claims) && !slices.ContainsFunc(view.Shoots, known) {
		return &gardenconn.OtherGardenError{Process: *view.Identity}
	}
	return t.tx.BindGarden(ctx, *view.Identity)
}
