package database

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// OwnerPool returns a pool of an administrator's connections that act as the owner of all that is ours,
// and have run the given statements. It connects at first use, so that role need not exist yet.
func OwnerPool(ctx context.Context, admin *pgxpool.Pool, statements string) (*pgxpool.Pool, error) {
	config := admin.Config()
	config.MinConns = 0
	config.MinIdleConns = 0
	config.MaxConns = 2
	config.PrepareConn = func(ctx context.Context, conn *pgx.Conn) (bool, error) {
		_, err := conn.Exec(ctx, "SET ROLE "+RoleOwner+"; "+statements)
		return true, err
	}
	return pgxpool.NewWithConfig(ctx, config)
}
