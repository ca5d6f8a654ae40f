package fleetstore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleetstore/db"
)

// Both runs two reads at once, the second on another connection that shares this one's snapshot. If none
// is free before the first has ended, the second runs after it. So no request ever waits for a second connection.
func (r *Reader) Both(ctx context.Context, first, second func(*Reader) error) error {
	// Behind a pooler, a connection that is free here may still have to wait there.
	if database.Pooled(r.pool) {
		return inSequence(r, first, second)
	}
	var snapshot string
	if err := r.Tx.QueryRow(ctx, "SELECT pg_export_snapshot()").Scan(&snapshot); err != nil {
		return fmt.Errorf("export the snapshot: %w", err)
	}
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	// It is closed without a result if the second has not run.
	result := make(chan error, 1)
	go func() {
		defer close(result)
		conn, err := r.pool.Acquire(waiting)
		if err != nil {
			return
		}
		defer conn.Release()
		// A connection that has died while idle fails here, and the second then runs on ours.
		tx, err := conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin + "; SET TRANSACTION SNAPSHOT '" + snapshot + "'"})
		if err != nil {
			return
		}
		defer tx.Rollback(ctx) //nolint:errcheck // it has only read
		defer func() {
			if cause := recover(); cause != nil {
				result <- fmt.Errorf("panic: %v", cause)
			}
		}()
		result <- second(&Reader{Freshness: r.Freshness, Tx: tx, Garden: NewGarden(tx), queries: db.New(tx), pool: r.pool})
	}()

	err := first(r)
	stopWaiting()
	if secondErr, ran := <-result; ran || err != nil {
		return cmp.Or(err, secondErr)
	}
	return second(r)
}

func inSequence(r *Reader, first, second func(*Reader) error) error {
	if err := first(r); err != nil {
		return err
	}
	return second(r)
}
