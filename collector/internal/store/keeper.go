package store

import (
	"context"
	"time"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/gardenconn"
	"github.com/fleetview-dev/fleetview/internal/history"
)

// Command is one that keeps running. It is empty for a one-off command.
type Command string

// The commands, spelled as on the command line.
const (
	CommandRun  Command = "run"
	CommandSync Command = "sync"
)

// Keeper is the command that owns the catalog's scope, the retention and the choice of checks.
type Keeper struct {
	// Command is empty if none has synced for a week. Seen is when it last did.
	Command Command
	Seen    time.Time
	// Scope is empty until a sync has recorded one.
	Scope string
	// LossSeen is since when the source suddenly lacks most clusters, or nil.
	LossSeen       *time.Time
	ChecksDisabled []fleet.CheckName
	// Installed is when history began. PutKeeper ignores it.
	Installed time.Time
}

// Keeper returns it.
func (s *Store) Keeper(ctx context.Context) (Keeper, error) {
	row, err := s.queries.KeeperGet(ctx)
	return Keeper{Command(row.Command), row.Seen, row.Scope, row.LossSeen, row.ChecksDisabled, row.Installed}, failed("read who keeps the catalog", err)
}

// PutKeeper belongs in a sync's transaction.
func (s *Store) PutKeeper(ctx context.Context, k Keeper) error {
	row := db.KeeperUpdateParams{Command: string(k.Command), Seen: k.Seen, Scope: k.Scope, LossSeen: k.LossSeen, ChecksDisabled: k.ChecksDisabled}
	return failed("record who keeps the catalog", s.queries.KeeperUpdate(ctx, row))
}

// NoteLoss sets Keeper.LossSeen, unless it is set.
func (s *Store) NoteLoss(ctx context.Context) error {
	return failed("note that clusters are missing", s.queries.KeeperNoteLoss(ctx))
}

// AddUnwatched records a time in which clusters may have slept, or come and gone, unseen.
func (s *Store) AddUnwatched(ctx context.Context, span history.Span) error {
	return failed("record a time without syncs", s.queries.UnwatchedSpanAdd(ctx, db.UnwatchedSpanAddParams{Began: span.Start, Ended: span.End}))
}

// GardenIdentity returns that of the database's garden, or "".
func (s *Store) GardenIdentity(ctx context.Context) (string, error) {
	return gardenconn.StoredIdentity(ctx, s.db)
}

// BindGarden records the identity of a database's first garden.
func (s *Store) BindGarden(ctx context.Context, identity string) error {
	return failed("record the garden's identity", s.queries.GardenAdd(ctx, identity))
}

// RebindGarden replaces the identity. Only the owner's role may.
func (s *Store) RebindGarden(ctx context.Context, identity string) error {
	return failed("record the garden's identity", s.queries.GardenUpsert(ctx, identity))
}
