package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrNoAnswer means that a transaction could not even begin, which tells an outage from a slow query.
var ErrNoAnswer = errors.New("the database does not answer")

// Transact is pgx.BeginTxFunc. If the transaction does not begin, its error is an ErrNoAnswer too.
func Transact(ctx context.Context, pool *pgxpool.Pool, options pgx.TxOptions, do func(pgx.Tx) error) error {
	var begun bool
	err := pgx.BeginTxFunc(ctx, pool, options, func(tx pgx.Tx) error {
		begun = true
		return do(tx)
	})
	if err != nil && !begun {
		return fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	return err
}
