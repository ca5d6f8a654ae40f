package fundament

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// retryLocked repeats a read that has given way to a lock. It needs no pause: each
// attempt waits half a second, and then lets go of all the locks that it holds itself.
func retryLocked[Row any](ctx context.Context, timeout time.Duration, read func(context.Context) ([]Row, error)) ([]Row, error) {
	const lockNotAvailable = "55P03"
	deadline := time.Now().Add(timeout)
	for {
		rows, err := read(ctx)
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != lockNotAvailable {
			return rows, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("another transaction held a table for over %s; try again when it has ended: %w", timeout, err)
		}
	}
}
