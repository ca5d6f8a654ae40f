package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/fleetview-dev/fleetview/internal/fleetstore"
)

const (
	// connectionsPerTurn leaves most of the pool to all other reads.
	connectionsPerTurn = 8
	// timeoutsOfWaiting is how long a heavy read waits for its turn, as a multiple of the time that it may then run.
	timeoutsOfWaiting = 4
)

// ErrBusy means that a heavy read got no turn. Its text is meant for the caller.
var ErrBusy = errors.New("too many other reports are waiting; try again shortly")

// errNoTurn ends a read that has turned out to be heavy, so that it holds no connection while it waits.
var errNoTurn = errors.New("the read must wait for its turn")

// Database runs reads. The heavy ones take turns, so that they cannot hold up the others.
type Database struct {
	pool    *pgxpool.Pool
	timeout time.Duration
	turns   *semaphore.Weighted
}

// NewDatabase takes the time that one read may run.
func NewDatabase(pool *pgxpool.Pool, timeout time.Duration) *Database {
	turns := max(1, pool.Config().MaxConns/connectionsPerTurn)
	return &Database{pool: pool, timeout: timeout, turns: semaphore.NewWeighted(int64(turns))}
}

// LongestRead covers a first try, the wait for a turn, and a second try.
func (d *Database) LongestRead() time.Duration { return (timeoutsOfWaiting + 2) * d.timeout }

// Read calls read with a Reader that is good until read returns. If a heavy read has to wait, Read calls it again after that.
func Read[T any](ctx context.Context, d *Database, read func(context.Context, *Reader) (T, error)) (T, error) {
	own := &turn{of: d.turns}
	defer own.end()
	result, err := try(ctx, d, own, read)
	if !errors.Is(err, errNoTurn) {
		return result, err
	}
	if err := own.await(ctx, timeoutsOfWaiting*d.timeout); err != nil {
		return result, err
	}
	return try(ctx, d, own, read)
}

func try[T any](ctx context.Context, d *Database, own *turn, read func(context.Context, *Reader) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	result, err := fleetstore.Read(ctx, d.pool, func(r *fleetstore.Reader) (T, error) { return read(ctx, newReader(r, own)) })
	if err != nil && ctx.Err() != nil {
		// The caller cannot see this deadline, and the driver may report only a broken connection.
		err = fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return result, err
}

// turn is one read's claim to being heavy.
type turn struct {
	of   *semaphore.Weighted
	held bool
}

// Heavy must come before the costly part of a read. The read must return its error.
func (r *Reader) Heavy() error {
	if !r.turn.held && !r.turn.of.TryAcquire(1) {
		return errNoTurn
	}
	r.turn.held = true
	return nil
}

func (t *turn) await(ctx context.Context, patience time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, ErrBusy)
	defer cancel()
	if t.of.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	t.held = true
	return nil
}

func (t *turn) end() {
	if t.held {
		t.of.Release(1)
	}
}
