// Package store reads an organization's rows on behalf of a caller, and decides
// what that caller may see. Its refusals are Connect errors, fit to be passed on.
package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"connectrpc.com/connect"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/fleetview-dev/fleetview/organization-api/internal/caller"
	"github.com/fleetview-dev/fleetview/organization-api/internal/store/queries"
)

// transactionTimeout also holds for streams, which have no deadline of their own.
const transactionTimeout = 10 * time.Second

// Store is the database, as the tenant role sees it.
type Store struct {
	pool *pgxpool.Pool
	mock bool
}

// New returns a Store. With mock, clusters come with the rows that their numbers are invented from.
func New(pool *pgxpool.Pool, mock bool) *Store { return &Store{pool: pool, mock: mock} }

// member is a transaction of an accepted member of the organization.
type member struct {
	caller.Caller
	*queries.Queries
	admin bool
}

// asMember is the only way to the database. The settings that row security reads
// end with the transaction, so a pooled connection carries nothing over.
func (s *Store) asMember(ctx context.Context, who caller.Caller, work func(context.Context, member) error) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		q := queries.New(tx)
		if err := q.CallerSet(ctx, queries.CallerSetParams{OrganizationID: who.Organization, UserID: who.User}); err != nil {
			return fmt.Errorf("name the caller: %w", err)
		}
		// A token outlives a membership, so its claim is not enough.
		permissions, err := q.MemberListPermissions(ctx, queries.MemberListPermissionsParams{OrganizationID: who.Organization, UserID: who.User})
		if err != nil {
			return fmt.Errorf("read the caller's membership: %w", err)
		}
		admin := slices.Contains(permissions, "admin")
		if !admin && !slices.Contains(permissions, "viewer") {
			return denied("you are not a member of this organization")
		}
		return work(ctx, member{Caller: who, Queries: q, admin: admin})
	})
}

func denied(reason string) error {
	return connect.NewError(connect.CodePermissionDenied, errors.New(reason))
}

// hidden is the one answer for what is somebody else's and for what does not exist.
func hidden(kind string) error {
	return denied("this " + kind + " does not exist, or you may not view it")
}
