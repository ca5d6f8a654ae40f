package partsecrets

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const invalidPassword = "28P01"

// otherDatabasesQuery finds those in which a role has a grant.
const otherDatabasesQuery = `
SELECT ARRAY(SELECT DISTINCT datname::text FROM pg_shdepend JOIN pg_database d ON d.oid = dbid
             WHERE refobjid = $1::text::regrole AND datname <> current_database() ORDER BY 1)`

const inUseQuery = "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE usename = $1)"

// isRefused reports whether the login needs the Secret's password. Logins belong to the server, so it fails if another installation may use this one.
func (s pendingSecret) isRefused(ctx context.Context, admin *pgxpool.Pool) (bool, error) {
	if s.login == "" {
		return false, nil
	}
	connection, err := pgx.Connect(ctx, string(s.Data[urlKey]))
	if err == nil {
		return false, connection.Close(ctx)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != invalidPassword {
		return false, fmt.Errorf("log in as %s: %w", s.login, err)
	}
	var others []string
	if err := admin.QueryRow(ctx, otherDatabasesQuery, s.login).Scan(&others); err != nil {
		return false, err
	}
	if len(others) > 0 {
		return false, fmt.Errorf("the login %s also serves the database %s on this server, and a new password would shut that installation out: "+
			"write the Secret %s yourself with the present password, or use another server", s.login, strings.Join(others, " and "), s.Name)
	}
	if exists(s.Secret) {
		return true, nil
	}
	var inUse bool
	if err := admin.QueryRow(ctx, inUseQuery, s.login).Scan(&inUse); err != nil || !inUse {
		return true, err
	}
	return false, fmt.Errorf("the login %s is in use, and a new password would shut that installation out: "+
		"stop it first, or write the Secret %s yourself with the present password", s.login, s.Name)
}
