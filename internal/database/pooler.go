package database

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// behindPooler reports whether the connections end at a pooler such as PgBouncer, which gives its clients process ids of its own.
func behindPooler(ctx context.Context, pool *pgxpool.Pool) (bool, error) {
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Release()
	backend, err := backendOf(ctx, conn.Conn())
	return backend != conn.Conn().PgConn().PID(), err
}

// prepares is true for the modes that prepare a statement in one round trip and run it in another.
func prepares(mode pgx.QueryExecMode) bool {
	return mode == pgx.QueryExecModeCacheStatement || mode == pgx.QueryExecModeDescribeExec
}

func backendOf(ctx context.Context, conn *pgx.Conn) (pid uint32, _ error) {
	err := conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&pid)
	return pid, err
}

var errSharedSession = errors.New("DATABASE_URL leads to a pooler in transaction mode, and this command needs a session of its own: " +
	"name PostgreSQL itself in DATABASE_URL, or set pool_mode=session in the pooler")

// RequireSession fails behind a pooler in transaction mode, where a SET ROLE or an advisory lock would stay
// with a server connection and reach its next client. There, two clients soon share a backend, or one changes its own.
func RequireSession(ctx context.Context, pool *pgxpool.Pool) error {
	backends := map[uint32]bool{}
	for client := range 2 {
		conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		for range 10 {
			backend, err := backendOf(ctx, conn)
			if err != nil {
				return err
			}
			backends[backend] = true
		}
		if len(backends) != client+1 {
			return errSharedSession
		}
	}
	return nil
}
