// Package store reads an organization's rows on behalf of a caller, and decides
// what that caller may see.
package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/internal/budget"
	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store/db"
)

// transactionTimeout also holds for streams, which have no deadline of their own.
const transactionTimeout = 10 * time.Second

// Store is the database, as the tenant role sees it.
type Store struct {
	pool *pgxpool.Pool
	// connections gives each organization up to a quarter of the pool, so that its calls queue behind its own.
	connections *budget.Budget[uuid.UUID]
	// reports leaves most of the pool to other calls, and gives each organization one report at a time.
	reports *budget.Budget[uuid.UUID]
}

// New returns a Store.
func New(pool *pgxpool.Pool) *Store {
	quarter := int64(max(1, pool.Config().MaxConns/4))
	return &Store{pool: pool, connections: budget.Each[uuid.UUID](quarter), reports: budget.New[uuid.UUID](quarter, 1)}
}

// member is a transaction of an accepted member of the organization.
type member struct {
	caller.Caller
	*db.Queries
	tx    pgx.Tx
	admin bool
}

// asMember is the only way to the database. The settings that row security reads
// end with the transaction, so a pooled connection carries nothing over.
func (s *Store) asMember(ctx context.Context, who caller.Caller, work func(context.Context, member) error) error {
	return s.asMemberWith(ctx, who, pgx.TxOptions{}, work)
}

func (s *Store) asMemberWith(ctx context.Context, who caller.Caller, options pgx.TxOptions, work func(context.Context, member) error) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	release, err := s.connections.Take(ctx, who.Organization, 1)
	if err != nil {
		return fmt.Errorf("wait for the organization's other calls: %w", err)
	}
	defer release()
	return pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error {
		q := db.New(tx)
		if err := q.CallerSet(ctx, db.CallerSetParams{OrganizationID: who.Organization, UserID: who.User}); err != nil {
			return fmt.Errorf("name the caller: %w", err)
		}
		// A token outlives a membership, so its claim is not enough.
		permissions, err := q.MemberListPermissions(ctx, db.MemberListPermissionsParams{OrganizationID: who.Organization, UserID: who.User})
		if err != nil {
			return fmt.Errorf("read the caller's membership: %w", err)
		}
		admin := slices.Contains(permissions, "admin")
		if !admin && !slices.Contains(permissions, "viewer") {
			return DeniedError("you are not a member of this organization")
		}
		return work(ctx, member{Caller: who, Queries: q, tx: tx, admin: admin})
	})
}

// DeniedError says why the caller may not see or do something. Its text is meant for them.
type DeniedError string

func (e DeniedError) Error() string { return string(e) }

// hidden is the one answer for what is somebody else's and for what does not exist.
func hidden(kind string) error {
	return DeniedError("this " + kind + " does not exist, or you may not view it")
}
