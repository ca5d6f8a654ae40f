// Package fleet reads the staff view from the database. The API and the pages
// both stand on it. Errors that a caller may read are *connect.Error.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"connectrpc.com/connect"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/db"
)

// The views' subqueries seldom run, but the planner prices them for every row
// and would spend longer on compiling and starting workers than on the query.
// A generic plan could not drop the conditions of filters that are not in use.
// These tables are rewritten every interval and so stay in memory, where a page
// is best looked up by index, and a summary of 50,000 clusters fits in work_mem.
const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL jit = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL plan_cache_mode = force_custom_plan;
SET LOCAL random_page_cost = 1.1;
SET LOCAL work_mem = '32MB'`

// Reader sees the database at one instant, so all that it returns fits together.
type Reader struct {
	Freshness

	tx      pgx.Tx
	queries *db.Queries
}

// Freshness says how far the numbers can be trusted.
type Freshness struct {
	// Now is the database's clock, from which every age is measured.
	Now                  time.Time
	Inventory, Reconcile Heartbeat
}

// Heartbeat is a worker's last sign of life. Beat is nil if it never gave one.
type Heartbeat = db.HeartbeatListRow

// Read calls read with a Reader that is good until read returns.
func Read[T any](ctx context.Context, pool *pgxpool.Pool, read func(*Reader) (T, error)) (result T, err error) {
	err = pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error {
		r := &Reader{tx: tx, queries: db.New(tx)}
		heartbeats, err := r.queries.HeartbeatList(ctx)
		if err != nil {
			return fmt.Errorf("read the heartbeats: %w", err)
		}
		for _, heartbeat := range heartbeats {
			r.Now = heartbeat.Now
			switch heartbeat.Name {
			case "inventory":
				r.Inventory = heartbeat
			case "reconcile":
				r.Reconcile = heartbeat
			}
		}
		result, err = read(r)
		return err
	})
	return result, err
}

// with runs one query under another planner setting, and then restores ours.
func with[T any](ctx context.Context, r *Reader, setting, restore string, query func() (T, error)) (result T, err error) {
	if _, err = r.tx.Exec(ctx, "SET LOCAL "+setting); err != nil {
		return result, err
	}
	if result, err = query(); err != nil {
		return result, err
	}
	_, err = r.tx.Exec(ctx, "SET LOCAL "+restore)
	return result, err
}

// Invalid returns the error for a field of a request that the caller must mend.
func Invalid(field string, cause error) error {
	return connect.NewError(connect.CodeInvalidArgument, fmt.Errorf("%s: %w", field, cause))
}

func notFound(what string) error {
	return connect.NewError(connect.CodeNotFound, errors.New("there is no "+what+" with that id"))
}
