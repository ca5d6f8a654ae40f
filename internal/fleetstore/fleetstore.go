// Package fleetstore holds the reads of our schema that the staff API and the
// collector share, so that pages, gauges and commands show the same numbers.
package fleetstore

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/database"
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore/db"
)

// The planner would spend longer on compiling and on starting workers than on these queries.
// A generic plan could not drop the conditions of filters that are not in use.
// These tables are read all the time and so stay in memory, where a page is best
// looked up by index, and a summary of 50,000 clusters fits in work_mem.
const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL jit = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL plan_cache_mode = force_custom_plan;
SET LOCAL random_page_cost = 1.1;
SET LOCAL work_mem = '32MB'`

// Reader sees the database at one instant, so all that it returns fits together.
type Reader struct {
	Freshness
	// Tx is for a store that adds reads of its own.
	Tx     pgx.Tx
	Synced Catalog

	queries *db.Queries
}

// Read calls read with a Reader that is good until read returns.
func Read[T any](ctx context.Context, pool *pgxpool.Pool, read func(*Reader) (T, error)) (result T, err error) {
	err = database.Transact(ctx, pool, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error {
		r := &Reader{Tx: tx, Synced: NewCatalog(tx), queries: db.New(tx)}
		if err := r.readHeartbeats(ctx); err != nil {
			return fmt.Errorf("read the heartbeats: %w", err)
		}
		r.Readings, err = r.Synced.Readings(ctx)
		if err != nil {
			return err
		}
		result, err = read(r)
		return err
	})
	return result, err
}

func (r *Reader) readHeartbeats(ctx context.Context) error {
	rows, err := r.queries.WorkerList(ctx)
	for _, row := range rows {
		heartbeat := fleet.Heartbeat{
			Worker: fleet.Worker(row.Name), Beat: row.Beat, Interval: time.Duration(row.IntervalSeconds) * time.Second,
			Cutoff: row.Cutoff, Mock: row.Mock, Central: row.Central, Overdue: row.Overdue, Fault: fleet.OrZero(row.Fault),
		}
		r.Now = row.Now
		switch heartbeat.Worker {
		case fleet.WorkerCatalog:
			r.Catalog = heartbeat
		case fleet.WorkerInventory:
			r.Inventory = heartbeat
		case fleet.WorkerReconcile:
			r.Reconcile = heartbeat
		}
	}
	return err
}
