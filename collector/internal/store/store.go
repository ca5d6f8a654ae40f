// Package store reads and writes the collector's part of the schema fleetview.
package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/collector/internal/store/db"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

// Store is the database, or one transaction on it.
type Store struct {
	pool    *pgxpool.Pool
	db      db.DBTX
	queries *db.Queries
	// shared has the reads that the staff API makes too.
	shared fleetstore.Catalog
}

// New returns a Store whose calls each commit by themselves.
func New(pool *pgxpool.Pool) *Store {
	return &Store{pool: pool, db: pool, queries: db.New(pool), shared: fleetstore.NewCatalog(pool)}
}

// Transact calls do with a Store whose writes commit together, or not at all.
func (s *Store) Transact(ctx context.Context, do func(tx *Store) error) error {
	return s.transact(ctx, func(tx pgx.Tx) error {
		return do(&Store{pool: s.pool, db: tx, queries: db.New(tx), shared: fleetstore.NewCatalog(tx)})
	})
}

func (s *Store) transact(ctx context.Context, do func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.pool, do)
}

// Beat writes a heartbeat at a time, and reports whether it is the newest. In a
// transaction, the others who write that heartbeat then wait for its end.
func (s *Store) Beat(ctx context.Context, heartbeat fleet.Heartbeat, at time.Time) (newest bool, err error) {
	written, err := s.queries.HeartbeatWrite(ctx, db.HeartbeatWriteParams{
		Name: string(heartbeat.Worker), Beat: at, IntervalSeconds: heartbeat.Interval.Seconds(), Mock: heartbeat.Mock, Central: heartbeat.Central,
		Fault: fleet.OrNil(heartbeat.Fault),
	})
	return written > 0, failed("write the heartbeat", err)
}

// SetFault writes a heartbeat's fault, and leaves its last beat as it is. The next Beat replaces the fault.
func (s *Store) SetFault(ctx context.Context, heartbeat fleet.Heartbeat) error {
	return failed("write the heartbeat", s.queries.HeartbeatSetFault(ctx, db.HeartbeatSetFaultParams{
		Name: string(heartbeat.Worker), IntervalSeconds: heartbeat.Interval.Seconds(), Fault: heartbeat.Fault,
	}))
}

// DefaultCatalogInterval is what the first sync announces if it has no interval, as in `collector migrate`.
const DefaultCatalogInterval = 10 * time.Second

// Claim waits for the transactions that have written the heartbeat, and then writes
// it with the time of that moment, unless the last beat is younger than minimumAge.
func (s *Store) Claim(ctx context.Context, heartbeat fleet.Heartbeat, minimumAge time.Duration) (claimed bool, err error) {
	written, err := s.queries.HeartbeatClaim(ctx, db.HeartbeatClaimParams{
		Name: string(heartbeat.Worker), IntervalSeconds: fleet.OrNil(heartbeat.Interval.Seconds()),
		FirstIntervalSeconds: DefaultCatalogInterval.Seconds(), UnlessWithinSeconds: minimumAge.Seconds(),
	})
	return written > 0, failed("write the heartbeat", err)
}

// LastBeat returns zero if the worker has never reported.
func (s *Store) LastBeat(ctx context.Context, worker fleet.Worker) (time.Time, error) {
	beat, err := s.queries.HeartbeatGet(ctx, string(worker))
	if errors.Is(err, pgx.ErrNoRows) {
		return time.Time{}, nil
	}
	return beat, failed("read the heartbeat", err)
}

// An array cannot carry NULL, so the queries take what these give for it.

func idText(id *uuid.UUID) string {
	if id == nil {
		return ""
	}
	return id.String()
}

func orEpoch(t *time.Time) time.Time { return cmp.Or(fleet.OrZero(t), time.Unix(0, 0)) }

func jsonText[T any](value T) string {
	encoded, _ := json.Marshal(value) // only a year past 9999 fails, and PostgreSQL then refuses the empty text
	return string(encoded)
}

// failed says what was being done, if that failed.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", doing, err)
}
